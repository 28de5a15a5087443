import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ObjectStates1767572700000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE object_state (
        cluster_id integer NOT NULL,
        kind text COLLATE "C" NOT NULL,
        ends_at timestamptz NOT NULL,
        path text COLLATE "C" NOT NULL,
        starts_at timestamptz NOT NULL,
        own text NOT NULL,
        common text NOT NULL,
        PRIMARY KEY (cluster_id, kind, ends_at, path)
      )
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE object_state');
  }
}
