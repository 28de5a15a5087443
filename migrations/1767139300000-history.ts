import type { MigrationInterface, QueryRunner } from 'typeorm';

const FRAME_TABLES = ['cpu_frame', 'memory_frame', 'network_frame', 'storage_frame'];

// No foreign keys: they would make deleting a cluster one long statement, with partition upkeep queued behind it.
export class History1767139300000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE round (
        cluster_id integer NOT NULL,
        slot timestamptz NOT NULL,
        seconds integer NOT NULL,
        started_at timestamptz NOT NULL,
        finished_at timestamptz,
        nodes_expected integer NOT NULL,
        nodes_collected integer NOT NULL,
        problems jsonb NOT NULL,
        warnings text[] NOT NULL,
        PRIMARY KEY (cluster_id, slot)
      );
      CREATE INDEX round_unfinished ON round (cluster_id) WHERE finished_at IS NULL;

      CREATE SEQUENCE component_id;
      CREATE TABLE component (
        cluster_id integer NOT NULL,
        id bigint NOT NULL,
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
        shard bigint NOT NULL,
        first_seen_at timestamptz NOT NULL,
        last_seen_at timestamptz,
        gone_at timestamptz,
        PRIMARY KEY (cluster_id, id)
      );
      CREATE UNIQUE INDEX component_key ON component (cluster_id, key);
      CREATE INDEX component_name ON component (cluster_id, level, name);
      CREATE INDEX component_gone ON component (cluster_id, level, gone_at);

      CREATE TABLE component_absence (
        cluster_id integer NOT NULL,
        component_id bigint NOT NULL,
        ends_at timestamptz NOT NULL,
        starts_at timestamptz NOT NULL,
        PRIMARY KEY (cluster_id, component_id, ends_at)
      );

      -- Every row is updated every round; the room left in each page keeps that out of the index.
      CREATE TABLE shard (
        cluster_id integer NOT NULL,
        shard bigint NOT NULL,
        last_slot timestamptz NOT NULL,
        last_slot_end timestamptz NOT NULL,
        PRIMARY KEY (cluster_id, shard)
      ) WITH (fillfactor = 50);
    `);
    for (const table of FRAME_TABLES) {
      await runner.query(`
        CREATE TABLE ${table} (
          cluster_id integer NOT NULL,
          shard bigint NOT NULL,
          slot timestamptz NOT NULL,
          data bytea NOT NULL,
          PRIMARY KEY (cluster_id, shard, slot)
        ) PARTITION BY RANGE (slot)
      `);
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE round, component, component_absence, shard, ${FRAME_TABLES.join(', ')}`);
    await runner.query('DROP SEQUENCE component_id');
  }
}
