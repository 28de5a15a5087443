import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = ['cluster', 'alert_rule', 'receiver', 'price'];

export class ConfigFile1767571300003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const table of TABLES)
      await runner.query(`ALTER TABLE ${table} ADD in_config_file boolean NOT NULL DEFAULT false`);
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const table of TABLES) await runner.query(`ALTER TABLE ${table} DROP in_config_file`);
  }
}
