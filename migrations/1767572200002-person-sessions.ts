import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PersonSessions1767572200002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE person_session (
        id serial CONSTRAINT person_session_pkey PRIMARY KEY,
        digest bytea NOT NULL,
        issuer text NOT NULL,
        subject text NOT NULL,
        name text NOT NULL,
        email text,
        email_verified boolean NOT NULL,
        groups text[] NOT NULL,
        groups_incomplete boolean NOT NULL,
        created_at timestamptz NOT NULL,
        expires_at timestamptz NOT NULL
      )`);
    await runner.query('CREATE UNIQUE INDEX person_session_digest ON person_session (digest)');
    await runner.query('ALTER TABLE audit_entry ADD person_id text, ADD person_email text');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE audit_entry DROP person_id, DROP person_email');
    await runner.query('DROP TABLE person_session');
  }
}
