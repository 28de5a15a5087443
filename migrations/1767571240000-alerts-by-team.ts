import type { MigrationInterface } from 'typeorm';

export class AlertsByTeam1767571240000 implements MigrationInterface {
  async up(): Promise<void> {}

  async down(): Promise<void> {}
}
