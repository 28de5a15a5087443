import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CadvisorMode1767484810000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query("ALTER TABLE cluster ADD cadvisor text NOT NULL DEFAULT 'AUTO'");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE cluster DROP cadvisor');
  }
}
