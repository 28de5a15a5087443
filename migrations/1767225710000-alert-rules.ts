import type { MigrationInterface, QueryRunner } from 'typeorm';

const MINUTE = 60_000;

/** Every column that a user can edit, apart from `enabled`. */
const COLUMNS = `name, name_key, description, severity, signal, level, metric, comparison, threshold, within_ms,
  duration_ms, filter, cluster_selector`;

const rule = (name: string, severity: string, level: string, minutes: number, description: string) => ({
  ...{ name, name_key: name.toLowerCase(), severity, level, description },
  ...{ duration_ms: minutes * MINUTE, filter: {} },
});
const above = (metric: string, threshold: number) => ({
  signal: 'METRIC',
  metric,
  comparison: 'ABOVE',
  threshold,
});

const claimFull = rule('Claim nearly full', 'CRITICAL', 'CLAIM', 1, 'Writes fail once it is full.');

/** Each is a built-in rule as it was, and as it is to be. */
const CHANGED: [object, object][] = [
  [
    {
      ...rule('Node disk nearly full', 'WARNING', 'NODE', 15, 'The kubelet evicts pods at 90%, by default.'),
      ...above('STORAGE_USAGE_OF_CAPACITY', 0.85),
    },
    {
      ...rule(
        'Node disk nearly full',
        'WARNING',
        'NODE',
        2,
        'By default, the kubelet evicts pods when the image filesystem is 85% full, or the root filesystem 90%.',
      ),
      ...above('STORAGE_USED_FRACTION', 0.8),
    },
  ],
  [
    { ...claimFull, ...above('STORAGE_USAGE_OF_CAPACITY', 0.9) },
    { ...claimFull, ...above('STORAGE_USED_FRACTION', 0.9) },
  ],
];

const ADDED = [
  {
    ...rule('Node short of inodes', 'WARNING', 'NODE', 2, 'By default, the kubelet evicts pods at 95%.'),
    ...above('STORAGE_INODES_USED_FRACTION', 0.9),
  },
  {
    ...rule(
      'Rounds not stored',
      'CRITICAL',
      'CLUSTER',
      2,
      'History has a gap, and no other rule is evaluated.',
    ),
    signal: 'ROUNDS_NOT_STORED',
  },
];

const given = (parameter: string): string =>
  `SELECT ${COLUMNS} FROM jsonb_populate_record(NULL::alert_rule, ${parameter})`;
const UNEDITED = `EXISTS (SELECT alert_rule.${COLUMNS.split(/,\s+/).join(', alert_rule.')} INTERSECT ${given('$1')})`;

/** The generation stays as it is, so the rule's alerts go on. */
async function replaceUnedited(runner: QueryRunner, from: object, to: object): Promise<void> {
  await runner.query(`UPDATE alert_rule SET (${COLUMNS}) = (${given('$2')}) WHERE ${UNEDITED}`, [from, to]);
}

export class AlertRules1767225710000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      'ALTER TABLE alert ADD COLUMN unknown_ms double precision NOT NULL DEFAULT 0, ADD COLUMN shared jsonb',
    );
    for (const [before, after] of CHANGED) await replaceUnedited(runner, before, after);
    for (const added of ADDED) {
      // A user's own rule may have the name already.
      await runner.query(
        `INSERT INTO alert_rule (${COLUMNS}, enabled, generation)
         SELECT *, true, 1 FROM (${given('$1')}) AS added ON CONFLICT (name_key) DO NOTHING`,
        [added],
      );
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      `DELETE FROM alert_rule WHERE signal = 'ROUNDS_NOT_STORED' OR metric = 'STORAGE_INODES_USED_FRACTION'`,
    );
    for (const [before, after] of CHANGED) await replaceUnedited(runner, after, before);
    await runner.query('ALTER TABLE alert DROP COLUMN unknown_ms, DROP COLUMN shared');
  }
}
