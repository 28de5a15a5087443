import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Clusters1767139200000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE cluster (
        id                            serial      CONSTRAINT cluster_pkey PRIMARY KEY,
        name                          text        NOT NULL,
        name_key                      text        NOT NULL,
        labels                        jsonb       NOT NULL,
        enabled                       boolean     NOT NULL,
        source                        text        NOT NULL,
        server                        text        NOT NULL,
        certificate_authority         text,
        tls_server_name               text,
        insecure_skip_tls_verify      boolean     NOT NULL,
        kubelet_certificate_authority text,
        authentication                text        NOT NULL,
        sealed_credentials            bytea,
        credentials_expire_at         timestamptz,
        uid                           text,
        connection_version            integer     NOT NULL,
        created_at                    timestamptz NOT NULL,
        deleted_at                    timestamptz
      );
      CREATE UNIQUE INDEX cluster_name_key   ON cluster (name_key) WHERE deleted_at IS NULL;
      CREATE UNIQUE INDEX cluster_server_key ON cluster (server)   WHERE deleted_at IS NULL;
      CREATE UNIQUE INDEX cluster_uid_key    ON cluster (uid)      WHERE deleted_at IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE cluster');
  }
}
