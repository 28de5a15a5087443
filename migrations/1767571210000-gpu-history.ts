import type { MigrationInterface } from 'typeorm';

export class GpuHistory1767571210000 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
