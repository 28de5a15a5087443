import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = [
  ['frame', 'start'],
  ['block', 'start'],
  ['rollup', 'lasting, start'],
];

export class StatusHistory1767484820000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [form, partitionKey] of TABLES) {
      await runner.query(
        `CREATE TABLE status_${form} (LIKE cpu_${form} INCLUDING ALL) PARTITION BY RANGE (${partitionKey})`,
      );
    }
    await runner.query('ALTER TABLE component ADD idle_since timestamptz, ADD status text');
    await runner.query('ALTER TABLE component_absence ADD idle boolean NOT NULL DEFAULT false');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE component_absence DROP idle');
    await runner.query('ALTER TABLE component DROP idle_since, DROP status');
    await runner.query('DROP TABLE status_frame, status_block, status_rollup');
  }
}
