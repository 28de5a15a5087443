import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Relay1767572500005 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      'ALTER TABLE cluster ADD relay_token_hash text, ADD relay_first_connected_at timestamptz',
    );
    await runner.query(
      'CREATE UNIQUE INDEX cluster_relay_token_key ON cluster (relay_token_hash) WHERE deleted_at IS NULL',
    );
    await runner.query('DROP INDEX cluster_server_key');
    await runner.query(
      "CREATE UNIQUE INDEX cluster_server_key ON cluster (server) WHERE deleted_at IS NULL AND authentication <> 'RELAY'",
    );
    await runner.query("ALTER TABLE replica ADD relayed_clusters integer[] NOT NULL DEFAULT '{}'");
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE replica DROP relayed_clusters');
    await runner.query('DROP INDEX cluster_server_key');
    await runner.query('CREATE UNIQUE INDEX cluster_server_key ON cluster (server) WHERE deleted_at IS NULL');
    await runner.query('ALTER TABLE cluster DROP relay_token_hash, DROP relay_first_connected_at');
  }
}
