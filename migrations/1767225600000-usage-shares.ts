import type { MigrationInterface, QueryRunner } from 'typeorm';

export class UsageShares1767225600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE round ADD pod_coverage double precision NOT NULL DEFAULT 1');
    await runner.query(
      'ALTER TABLE component ADD role text COLLATE "C", ADD run text COLLATE "C", ADD frozen_labels jsonb',
    );
    // Hours from before this migration have no usage shares. They keep the labels that they are reported under now.
    await runner.query(`
      UPDATE component SET frozen_labels = coalesce(labels, '{}') WHERE level IN ('NAMESPACE', 'WORKLOAD', 'CLAIM')
    `);
    await runner.query(`
      UPDATE component SET frozen_labels = spec.pod_labels || frozen_labels FROM workload_spec spec
      WHERE spec.cluster_id = component.cluster_id AND spec.key = component.key
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE component DROP role, DROP run, DROP frozen_labels');
    await runner.query('ALTER TABLE round DROP pod_coverage');
  }
}
