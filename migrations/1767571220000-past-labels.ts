import type { MigrationInterface } from 'typeorm';

export class PastLabels1767571220000 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
