import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = [
  ['frame', 'start'],
  ['block', 'start'],
  ['rollup', 'lasting, start'],
];

export class GpuHistory1767571210000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [form, partitionKey] of TABLES) {
      await runner.query(
        `CREATE TABLE gpu_${form} (LIKE cpu_${form} INCLUDING ALL) PARTITION BY RANGE (${partitionKey})`,
      );
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE gpu_frame, gpu_block, gpu_rollup');
  }
}
