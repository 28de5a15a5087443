import type { MigrationInterface, QueryRunner } from 'typeorm';

export class WorkloadSpecs1767139800000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE workload_spec (
        cluster_id integer NOT NULL,
        key text COLLATE "C" NOT NULL,
        containers jsonb NOT NULL,
        pod_labels jsonb NOT NULL,
        changed_at timestamptz NOT NULL,
        deleted boolean NOT NULL DEFAULT false,
        PRIMARY KEY (cluster_id, key)
      );

      CREATE SEQUENCE rollout_id;
      CREATE TABLE rollout (
        cluster_id integer NOT NULL,
        id bigint NOT NULL,
        at timestamptz NOT NULL,
        changes jsonb NOT NULL,
        key text COLLATE "C" NOT NULL,
        level text COLLATE "C" NOT NULL,
        name text COLLATE "C" NOT NULL,
        node text COLLATE "C",
        namespace text COLLATE "C",
        workload_kind text COLLATE "C",
        workload text COLLATE "C",
        pod text COLLATE "C",
        labels jsonb,
        host_network boolean NOT NULL,
        PRIMARY KEY (cluster_id, id)
      );
      CREATE INDEX rollout_workload ON rollout (cluster_id, namespace, workload, at);
      CREATE INDEX rollout_at ON rollout (cluster_id, at);

      CREATE TABLE autoscaling (
        cluster_id integer PRIMARY KEY,
        targets jsonb NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE workload_spec, rollout, autoscaling; DROP SEQUENCE rollout_id');
  }
}
