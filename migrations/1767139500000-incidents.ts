import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Incidents1767139500000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE cluster ADD COLUMN capture_logs boolean NOT NULL DEFAULT true;

      CREATE SEQUENCE incident_id;
      CREATE TABLE incident (
        cluster_id integer NOT NULL,
        id bigint NOT NULL,
        fingerprint bigint NOT NULL,
        merged bigint[] NOT NULL,
        kind text COLLATE "C" NOT NULL,
        at timestamptz NOT NULL,
        first_at timestamptz NOT NULL,
        ended_at timestamptz,
        component_id bigint NOT NULL,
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
        group_key text COLLATE "C" NOT NULL,
        details jsonb NOT NULL,
        details_text text NOT NULL,
        why_no_logs text,
        evidence jsonb,
        evidence_text text,
        PRIMARY KEY (cluster_id, id)
      );
      CREATE UNIQUE INDEX incident_fingerprint ON incident (cluster_id, fingerprint);
      CREATE INDEX incident_at ON incident (cluster_id, at);
      CREATE INDEX incident_kind ON incident (cluster_id, kind, at);
      CREATE INDEX incident_with_evidence ON incident (cluster_id, id) WHERE evidence IS NOT NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE incident;
      DROP SEQUENCE incident_id;
      ALTER TABLE cluster DROP COLUMN capture_logs;
    `);
  }
}
