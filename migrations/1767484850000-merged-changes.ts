import type { MigrationInterface, QueryRunner } from 'typeorm';

export class MergedChanges1767484850000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`ALTER TABLE timeline_change ADD pods jsonb NOT NULL DEFAULT '[]'`);
    await runner.query('ALTER TABLE rollout ADD count integer NOT NULL DEFAULT 1, ADD last_at timestamptz');
    await runner.query('UPDATE rollout SET last_at = at');
    await runner.query('ALTER TABLE rollout ALTER last_at SET NOT NULL');
    await runner.query('CREATE INDEX rollout_last_at ON rollout (cluster_id, last_at)');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE rollout DROP count, DROP last_at');
    await runner.query('ALTER TABLE timeline_change DROP pods');
  }
}
