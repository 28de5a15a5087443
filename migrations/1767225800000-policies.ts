import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Policies1767225800000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE workload_spec DROP pod_labels, ADD quota_scope jsonb');
    await runner.query(`
      CREATE TABLE namespace_policy (
        cluster_id integer NOT NULL,
        namespace text COLLATE "C" NOT NULL,
        kind text COLLATE "C" NOT NULL,
        rules jsonb NOT NULL,
        PRIMARY KEY (cluster_id, namespace, kind)
      );

      CREATE TABLE cluster_policy (
        cluster_id integer PRIMARY KEY,
        unreadable text[] NOT NULL,
        node_sizes jsonb
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE namespace_policy');
    await runner.query('DROP TABLE cluster_policy');
    await runner.query(
      `ALTER TABLE workload_spec DROP quota_scope, ADD pod_labels jsonb NOT NULL DEFAULT '{}'`,
    );
    await runner.query('ALTER TABLE workload_spec ALTER pod_labels DROP DEFAULT');
  }
}
