import type { MigrationInterface, QueryRunner } from 'typeorm';

export class NewestPod1767571225000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      `CREATE INDEX component_newest_pod ON component (cluster_id, namespace, workload, id) WHERE level = 'POD'`,
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX component_newest_pod');
  }
}
