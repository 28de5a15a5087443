import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ComponentLookups1767139400000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX component_pod ON component (cluster_id, pod);
      CREATE INDEX component_node ON component (cluster_id, node);
      CREATE INDEX component_workload ON component (cluster_id, namespace, workload);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX component_pod, component_node, component_workload');
  }
}
