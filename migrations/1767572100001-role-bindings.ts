import type { MigrationInterface, QueryRunner } from 'typeorm';

const CONFINED = ['alert_rule', 'silence', 'receiver'];

export class RoleBindings1767572100001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE role_binding (
        position integer CONSTRAINT role_binding_pkey PRIMARY KEY,
        groups text[] NOT NULL,
        emails text[] NOT NULL,
        role text NOT NULL,
        clusters text[],
        cluster_selector text,
        namespaces text[],
        logs boolean NOT NULL
      )
    `);
    for (const table of CONFINED) await runner.query(`ALTER TABLE ${table} ADD COLUMN scope jsonb`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE role_binding');
    for (const table of CONFINED) await runner.query(`ALTER TABLE ${table} DROP COLUMN scope`);
  }
}
