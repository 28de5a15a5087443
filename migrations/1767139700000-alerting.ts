import type { MigrationInterface, QueryRunner } from 'typeorm';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

type BuiltIn = [
  name: string,
  severity: string,
  level: string,
  minutes: number,
  watches: object,
  description: string,
];

const signal = (name: string, withinMs?: number) => ({ signal: name, within_ms: withinMs });
const above = (metric: string, threshold: number) => ({
  signal: 'METRIC',
  metric,
  comparison: 'ABOVE',
  threshold,
});

// They are ordinary rules from here on, so an edit or a deletion lasts.
// prettier-ignore
const BUILT_IN: BuiltIn[] = [
  ['Cluster unreachable', 'CRITICAL', 'CLUSTER', 5, signal('CLUSTER_UNREACHABLE'), 'Nothing is being collected, so no other rule can warn of trouble there.'],
  ['Credentials expiring', 'WARNING', 'CLUSTER', 0, signal('CREDENTIALS_EXPIRING', 14 * DAY), 'Collection stops when they do.'],
  ['Node not ready', 'CRITICAL', 'NODE', 5, signal('NODE_NOT_READY'), 'Its pods are evicted after five minutes, by default.'],
  ['Node under pressure', 'WARNING', 'NODE', 2, signal('NODE_PRESSURE'), 'The kubelet evicts pods until the pressure is gone.'],
  ['Node memory nearly full', 'WARNING', 'NODE', 15, above('MEMORY_USAGE_OF_ALLOCATABLE', 0.9), 'Evictions and OOM kills come next.'],
  ['Node disk nearly full', 'WARNING', 'NODE', 15, above('STORAGE_USAGE_OF_CAPACITY', 0.85), 'The kubelet evicts pods at 90%, by default.'],
  ['Node disk filling up', 'WARNING', 'NODE', 60, signal('FILLING_UP', 4 * DAY), 'By the trend of the last six hours.'],
  ['Crash loop', 'WARNING', 'CONTAINER', 10, signal('CRASH_LOOP'), "Its incidents hold each run's last log lines."],
  ['OOM kill', 'WARNING', 'CONTAINER', 0, signal('OOM_KILL', 15 * MINUTE), 'Its incident shows the use that led up to the kill.'],
  ['Pod not ready', 'WARNING', 'POD', 15, signal('POD_NOT_READY'), 'It is Pending, or runs and fails its readiness checks.'],
  ['Replicas missing', 'WARNING', 'WORKLOAD', 15, signal('REPLICAS_MISSING'), 'Fewer are available than are wanted.'],
  ['Container near its memory limit', 'WARNING', 'CONTAINER', 5, above('MEMORY_USAGE_OF_LIMIT', 0.9), 'It is killed at the limit.'],
  ['Pod near its ephemeral-storage limit', 'WARNING', 'POD', 1, above('STORAGE_USAGE_OF_LIMIT', 0.9), 'It is evicted at the limit.'],
  ['Claim nearly full', 'CRITICAL', 'CLAIM', 1, above('STORAGE_USAGE_OF_CAPACITY', 0.9), 'Writes fail once it is full.'],
  ['Claim short of inodes', 'CRITICAL', 'CLAIM', 1, above('STORAGE_USAGE_OF_INODES', 0.9), 'No file can be created once they run out.'],
  ['Claim filling up', 'WARNING', 'CLAIM', 60, signal('FILLING_UP', 4 * DAY), 'By the trend of the last six hours.'],
];

export class Alerting1767139700000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE alert_rule (
        id serial CONSTRAINT alert_rule_pkey PRIMARY KEY,
        name text NOT NULL,
        name_key text NOT NULL,
        description text,
        enabled boolean NOT NULL,
        severity text NOT NULL,
        signal text NOT NULL,
        level text NOT NULL,
        metric text,
        comparison text,
        threshold double precision,
        within_ms double precision,
        duration_ms double precision,
        filter jsonb NOT NULL,
        cluster_selector text,
        generation integer NOT NULL
      );
      CREATE UNIQUE INDEX alert_rule_name_key ON alert_rule (name_key);

      CREATE SEQUENCE alert_id;
      CREATE TABLE alert (
        cluster_id integer NOT NULL,
        id bigint NOT NULL,
        rule_id integer NOT NULL,
        rule_generation integer NOT NULL,
        rule_name text NOT NULL,
        severity text NOT NULL,
        identity jsonb NOT NULL,
        state text NOT NULL,
        since timestamptz NOT NULL,
        pending_ms double precision NOT NULL,
        fired_at timestamptz,
        resolved_at timestamptz,
        summary text NOT NULL,
        value double precision,
        incident_id bigint,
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
      CREATE UNIQUE INDEX alert_active ON alert (cluster_id, rule_id, key) WHERE resolved_at IS NULL;
      CREATE INDEX alert_resolved ON alert (cluster_id, resolved_at);

      CREATE TABLE silence (
        id serial CONSTRAINT silence_pkey PRIMARY KEY,
        rule_id integer,
        cluster_id integer,
        filter jsonb NOT NULL,
        comment text,
        created_at timestamptz NOT NULL,
        ends_at timestamptz NOT NULL
      );
    `);
    const rules = BUILT_IN.map(([name, severity, level, minutes, watches, description]) => ({
      ...{
        name,
        name_key: name.toLowerCase(),
        description,
        severity,
        level,
        duration_ms: minutes * MINUTE || null,
      },
      ...watches,
    }));
    const columns =
      'name, name_key, description, severity, signal, level, metric, comparison, threshold, within_ms, duration_ms';
    await runner.query(
      `INSERT INTO alert_rule (${columns}, enabled, filter, generation)
       SELECT ${columns}, true, '{}', 1 FROM json_populate_recordset(NULL::alert_rule, $1)`,
      [JSON.stringify(rules)],
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE alert_rule, alert, silence; DROP SEQUENCE alert_id');
  }
}
