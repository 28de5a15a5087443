import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Access1767140000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE api_key (
        id serial CONSTRAINT api_key_pkey PRIMARY KEY,
        name text NOT NULL,
        name_key text NOT NULL,
        digest bytea NOT NULL,
        hint text NOT NULL,
        role text NOT NULL,
        cluster_ids integer[],
        namespaces text[],
        logs boolean NOT NULL,
        created_at timestamptz NOT NULL,
        expires_at timestamptz,
        revoked_at timestamptz,
        last_used_at timestamptz
      );
      CREATE UNIQUE INDEX api_key_digest ON api_key (digest);
      CREATE UNIQUE INDEX api_key_name_key ON api_key (name_key) WHERE revoked_at IS NULL;

      CREATE TABLE audit_entry (
        id bigserial CONSTRAINT audit_entry_pkey PRIMARY KEY,
        at timestamptz NOT NULL,
        key_id integer,
        key_name text NOT NULL,
        mutation text NOT NULL,
        arguments jsonb NOT NULL,
        outcome text NOT NULL,
        subject_id text
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE api_key, audit_entry');
  }
}
