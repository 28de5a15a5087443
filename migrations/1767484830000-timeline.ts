import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Timeline1767484830000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE SEQUENCE timeline_change_id;
      CREATE TABLE timeline_change (
        cluster_id integer NOT NULL,
        id bigint NOT NULL,
        kind text COLLATE "C" NOT NULL,
        at timestamptz NOT NULL,
        last_at timestamptz NOT NULL,
        count integer NOT NULL,
        summary text NOT NULL,
        details jsonb NOT NULL,
        group_key text COLLATE "C" NOT NULL,
        topic text COLLATE "C",
        key text COLLATE "C" NOT NULL,
        level text COLLATE "C" NOT NULL,
        name text COLLATE "C" NOT NULL,
        node text COLLATE "C",
        namespace text COLLATE "C",
        workload_kind text COLLATE "C",
        workload text COLLATE "C",
        pod text COLLATE "C",
        labels jsonb,
        host_network boolean NOT NULL,
        PRIMARY KEY (cluster_id, id)
      );

      CREATE TABLE timeline_state (
        cluster_id integer NOT NULL,
        key text COLLATE "C" NOT NULL,
        state jsonb NOT NULL,
        PRIMARY KEY (cluster_id, key)
      );
    `);
    await runner.query('CREATE INDEX timeline_change_at ON timeline_change (cluster_id, at)');
    await runner.query('CREATE INDEX timeline_change_last_at ON timeline_change (cluster_id, last_at)');
    await runner.query(`ALTER TABLE rollout ADD other_fields jsonb NOT NULL DEFAULT '[]'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DELETE FROM rollout WHERE changes = '[]'`);
    await runner.query('ALTER TABLE rollout DROP other_fields');
    await runner.query('DROP TABLE timeline_change, timeline_state; DROP SEQUENCE timeline_change_id');
  }
}
