import type { MigrationInterface, QueryRunner } from 'typeorm';

const RESOURCES = ['cpu', 'memory', 'network', 'storage'];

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

      CREATE TABLE hour (
        cluster_id integer NOT NULL,
        start timestamptz NOT NULL,
        state text NOT NULL,
        has_frames boolean NOT NULL,
        covered_seconds double precision NOT NULL,
        PRIMARY KEY (cluster_id, start)
      );
      CREATE INDEX hour_with_frames ON hour (cluster_id, start) WHERE has_frames;

      CREATE TABLE day (
        cluster_id integer NOT NULL,
        start timestamptz NOT NULL,
        intervals integer[] NOT NULL,
        holds_data boolean NOT NULL,
        rolled_up boolean NOT NULL,
        has_samples boolean NOT NULL,
        PRIMARY KEY (cluster_id, start)
      );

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
        shard integer NOT NULL,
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
        shard integer NOT NULL,
        last_slot timestamptz NOT NULL,
        seconds integer NOT NULL,
        PRIMARY KEY (cluster_id, shard)
      ) WITH (fillfactor = 50);
    `);
    for (const resource of RESOURCES) {
      await runner.query(`
        CREATE TABLE ${resource}_frame (
          cluster_id integer NOT NULL,
          shard integer NOT NULL,
          start timestamptz NOT NULL,
          collected_at timestamptz NOT NULL,
          seconds integer NOT NULL,
          data bytea NOT NULL,
          PRIMARY KEY (cluster_id, shard, start)
        ) PARTITION BY RANGE (start);

        CREATE TABLE ${resource}_block (
          cluster_id integer NOT NULL,
          shard integer NOT NULL,
          start timestamptz NOT NULL,
          offsets integer[] NOT NULL,
          data bytea NOT NULL,
          PRIMARY KEY (cluster_id, shard, start)
        ) PARTITION BY RANGE (start);

        CREATE TABLE ${resource}_rollup (
          cluster_id integer NOT NULL,
          shard integer NOT NULL,
          start timestamptz NOT NULL,
          seconds integer NOT NULL,
          lasting boolean NOT NULL,
          offsets integer[] NOT NULL,
          data bytea NOT NULL,
          PRIMARY KEY (cluster_id, shard, seconds, start, lasting)
        ) PARTITION BY RANGE (lasting, start);

        -- The blobs are packed already, and a part can be cut only from one that is stored as it is.
        ALTER TABLE ${resource}_frame ALTER data SET STORAGE EXTERNAL;
        ALTER TABLE ${resource}_block ALTER data SET STORAGE EXTERNAL;
        ALTER TABLE ${resource}_rollup ALTER data SET STORAGE EXTERNAL;
      `);
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const resource of RESOURCES) {
      await runner.query(`DROP TABLE ${resource}_frame, ${resource}_block, ${resource}_rollup`);
    }
    await runner.query('DROP TABLE round, hour, day, component, component_absence, shard');
    await runner.query('DROP SEQUENCE component_id');
  }
}
