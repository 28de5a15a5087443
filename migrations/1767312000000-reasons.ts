import type { MigrationInterface, QueryRunner } from 'typeorm';

const TABLES = { cluster: 'cluster', alertRule: 'alert_rule', receiver: 'receiver', apiKey: 'api_key' };
const GIVEN_NAME = `nullif(trim(arguments #>> '{input,name}'), '')`;
const OBJECT_ID = `coalesce(subject_id, arguments ->> 'id')`;

export class Reasons1767312000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE alert ADD resolved_reason text, ADD rule_condition text');
    await runner.query(`
      UPDATE alert SET resolved_reason = 'NOT_MEASURED'
      WHERE resolved_at IS NOT NULL AND summary LIKE '% (no longer measured)'`);

    await runner.query('ALTER TABLE audit_entry ADD subject_name text, ADD reason text');
    for (const [prefix, table] of Object.entries(TABLES)) {
      // An entry's object has the name that the last earlier entry gave it, or else the one in this entry, or else today's.
      await runner.query(`
        WITH entry AS (
          SELECT id, ${GIVEN_NAME} AS given_name, ${OBJECT_ID} AS object_id,
            max(id) FILTER (WHERE outcome = 'DONE' AND subject_id IS NOT NULL AND ${GIVEN_NAME} IS NOT NULL) OVER (
              PARTITION BY ${OBJECT_ID} ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS named_by
          FROM audit_entry WHERE mutation LIKE '${prefix}%')
        UPDATE audit_entry SET subject_name = coalesce(earlier.given_name, entry.given_name, today.name)
        FROM entry
          LEFT JOIN entry AS earlier ON earlier.id = entry.named_by
          LEFT JOIN ${table} AS today ON today.id::text = entry.object_id
        WHERE audit_entry.id = entry.id`);
    }
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE audit_entry DROP subject_name, DROP reason');
    await runner.query('ALTER TABLE alert DROP resolved_reason, DROP rule_condition');
  }
}
