import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AlertsByTeam1767571240000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE receiver ADD filter jsonb NOT NULL DEFAULT '{}';
      ALTER TABLE alert_rule ADD labels jsonb NOT NULL DEFAULT '{}', ADD runbook_url text;
      ALTER TABLE alert ADD rule_labels jsonb NOT NULL DEFAULT '{}';
      ALTER TABLE outbox_entry ADD variant integer NOT NULL DEFAULT 0, DROP CONSTRAINT outbox_entry_pkey,
        ADD CONSTRAINT outbox_entry_pkey PRIMARY KEY (cluster_id, receiver_id, alert_id, variant)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DELETE FROM outbox_entry AS older USING outbox_entry AS newer
      WHERE (older.cluster_id, older.receiver_id, older.alert_id) = (newer.cluster_id, newer.receiver_id, newer.alert_id)
        AND older.variant < newer.variant;
      ALTER TABLE outbox_entry DROP CONSTRAINT outbox_entry_pkey, DROP variant,
        ADD CONSTRAINT outbox_entry_pkey PRIMARY KEY (cluster_id, receiver_id, alert_id);
      ALTER TABLE alert DROP rule_labels;
      ALTER TABLE alert_rule DROP labels, DROP runbook_url;
      ALTER TABLE receiver DROP filter`);
  }
}
