import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Delivery1767139600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE receiver (
        id                    serial      CONSTRAINT receiver_pkey PRIMARY KEY,
        name                  text        NOT NULL,
        name_key              text        NOT NULL,
        kind                  text        NOT NULL,
        origin                text        NOT NULL,
        sealed_address        bytea       NOT NULL,
        has_token             boolean     NOT NULL,
        certificate_authority text,
        enabled               boolean     NOT NULL,
        minimum_severity      text        NOT NULL,
        cluster_selector      text,
        last_success_at       timestamptz,
        failure               text,
        failing_since         timestamptz,
        failed_attempts       integer     NOT NULL,
        retry_at              timestamptz,
        dropped               integer     NOT NULL,
        lease                 uuid,
        leased_until          timestamptz
      );
      CREATE UNIQUE INDEX receiver_name_key ON receiver (name_key);

      CREATE TABLE outbox_group (
        cluster_id   integer     NOT NULL,
        receiver_id  integer     NOT NULL,
        cluster_name text        NOT NULL,
        digest       text        NOT NULL,
        refreshed_at timestamptz NOT NULL,
        sent_at      timestamptz,
        critical_at  timestamptz,
        pause_ms     integer     NOT NULL,
        due_at       timestamptz,
        CONSTRAINT outbox_group_pkey PRIMARY KEY (cluster_id, receiver_id)
      );

      CREATE TABLE outbox_entry (
        cluster_id  integer NOT NULL,
        receiver_id integer NOT NULL,
        alert_id    bigint  NOT NULL,
        state       text    NOT NULL,
        notice      jsonb   NOT NULL,
        told        boolean NOT NULL,
        queued_at   timestamptz,
        CONSTRAINT outbox_entry_pkey PRIMARY KEY (cluster_id, receiver_id, alert_id)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE outbox_entry, outbox_group, receiver');
  }
}
