import type { MigrationInterface, QueryRunner } from 'typeorm';

export class StorageProblems1767225700000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE lease ADD storage_problem jsonb');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE lease DROP storage_problem');
  }
}
