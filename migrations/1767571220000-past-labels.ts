import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PastLabels1767571220000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE past_labels (
        cluster_id integer NOT NULL,
        component_id bigint NOT NULL,
        ends_at timestamptz NOT NULL,
        labels jsonb,
        PRIMARY KEY (cluster_id, component_id, ends_at)
      )
    `);
    await runner.query(`ALTER TABLE cluster ADD past_labels jsonb NOT NULL DEFAULT '[]'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE cluster DROP past_labels');
    await runner.query('DROP TABLE past_labels');
  }
}
