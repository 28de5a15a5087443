import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RemoteWrite1767139900000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE remote_write_cursor (
        cluster_id integer PRIMARY KEY,
        slot timestamptz NOT NULL,
        sent_until timestamptz,
        open_as text,
        failure text,
        failing_since timestamptz,
        failed_attempts integer NOT NULL DEFAULT 0,
        retry_at timestamptz,
        refused_samples bigint NOT NULL DEFAULT 0,
        last_refusal text,
        last_refusal_at timestamptz,
        lease uuid,
        leased_until timestamptz
      )
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE remote_write_cursor');
  }
}
