import type { MigrationInterface } from 'typeorm';

export class Prices1767571230000 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
