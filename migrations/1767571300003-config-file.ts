import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = ['cluster', 'alert_rule', 'receiver', 'price'];

export class ConfigFile1767571300003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const table of TABLES)
      await runner.query(`ALTER TABLE ${table} ADD in_config_file boolean NOT NULL DEFAULT false`);
    await runner.query(`
      CREATE TABLE config_file (
        id integer CONSTRAINT config_file_pkey PRIMARY KEY,
        text_digest text NOT NULL,
        digest text NOT NULL,
        earlier_digests text[] NOT NULL,
        shape jsonb NOT NULL,
        sealed_entries bytea NOT NULL,
        applied_at timestamptz NOT NULL
      );
      CREATE TABLE config_file_replica (
        name text CONSTRAINT config_file_replica_pkey PRIMARY KEY,
        path text NOT NULL,
        digest text,
        problems jsonb NOT NULL
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE config_file, config_file_replica');
    for (const table of TABLES) await runner.query(`ALTER TABLE ${table} DROP in_config_file`);
  }
}
