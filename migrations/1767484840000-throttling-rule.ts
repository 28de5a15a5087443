import type { MigrationInterface, QueryRunner } from 'typeorm';

const NAME = 'Container heavily throttled';
const DESCRIPTION =
  'Its CPU limit slows it. That matters only if it must respond faster or finish sooner: if so, raise the limit.';

export class ThrottlingRule1767484840000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // A user's own rule may have the name already.
    await runner.query(
      `INSERT INTO alert_rule (name, name_key, description, severity, signal, level, metric, comparison, threshold,
         duration_ms, filter, enabled, generation)
       VALUES ($1, $2, $3, 'INFO', 'METRIC', 'CONTAINER', 'CPU_THROTTLED_FRACTION', 'ABOVE', 0.5, $4, '{}', true, 1)
       ON CONFLICT (name_key) DO NOTHING`,
      [NAME, NAME.toLowerCase(), DESCRIPTION, 30 * 60_000],
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DELETE FROM alert_rule WHERE metric = 'CPU_THROTTLED_FRACTION'`);
  }
}
