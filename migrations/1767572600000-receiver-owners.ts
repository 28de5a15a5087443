import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ReceiverOwners1767572600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE receiver ADD COLUMN owner jsonb');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE receiver DROP COLUMN owner');
  }
}
