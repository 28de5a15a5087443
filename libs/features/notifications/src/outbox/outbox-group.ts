import { partition } from 'es-toolkit';
import type { EntityManager } from 'typeorm';
import { Severity } from '../alert-notification.js';
import type { ReceiverKind } from '../receivers/receiver-kind.js';
import { OutboxGroupEntity, type OutboxEntry, type OutboxEntryEntity } from './entities.js';
import { entryChanges, type OpenEntry, type ReceiverAlerts } from './entry-changes.js';
import { nextDue, historyAfterMessage, type PendingWork, type SendHistory } from './schedule.js';

export interface GroupKey {
  clusterId: number;
  receiverId: number;
}

type EntryId = Pick<OutboxEntryEntity, 'alertId' | 'variant'>;
export type StoredEntry = OutboxEntry & EntryId;

const IN_GROUP = 'cluster_id = $1 AND receiver_id = $2';
/** Matches the entries whose `idColumns` are the next two parameters. */
const IS_LISTED = `${IN_GROUP} AND (alert_id, variant) IN (SELECT * FROM unnest($3::bigint[], $4::integer[]))`;
const COLUMNS = 'alert_id AS "alertId", variant, notice AS notification, told';

const idColumns = (entries: readonly EntryId[]): number[][] => [
  entries.map(({ alertId }) => alertId),
  entries.map(({ variant }) => variant),
];

/** Reads and updates the outbox entries of one receiver for one cluster. */
export class OutboxGroup {
  constructor(
    private readonly manager: EntityManager,
    private readonly key: GroupKey,
    private readonly kind: ReceiverKind,
  ) {}

  /** Returns the entries to include in a message, oldest alert first. */
  entries(): Promise<StoredEntry[]> {
    return this.query(
      `SELECT ${COLUMNS}, queued_at IS NOT NULL AS queued FROM outbox_entry
       WHERE ${IN_GROUP} AND state <> 'muted' ORDER BY alert_id, variant`,
    );
  }

  /** Queues what has changed for the receiver. With `refresh`, it also updates the summaries of firing entries. */
  async update(alerts: ReceiverAlerts, refresh: boolean, now: number): Promise<void> {
    const open = await this.query<OpenEntry[]>(
      `SELECT ${COLUMNS}, state FROM outbox_entry WHERE ${IN_GROUP} AND state <> 'ended'`,
    );
    const { added, changed, removed } = entryChanges(open, alerts, refresh, now);
    if (added.length > 0) {
      await this.query(
        `INSERT INTO outbox_entry (cluster_id, receiver_id, alert_id, variant, state, notice, told, queued_at)
         SELECT $1, $2, given.id, row_number() OVER (PARTITION BY given.id) + coalesce(last.variant, -1),
                'firing', given.value, false, $4
         FROM (SELECT (value->>'alertId')::bigint AS id, value FROM jsonb_array_elements($3)) AS given,
           LATERAL (SELECT max(variant) AS variant FROM outbox_entry WHERE ${IN_GROUP} AND alert_id = given.id) AS last`,
        JSON.stringify(added),
        new Date(now),
      );
    }
    if (changed.length > 0) {
      await this.query(
        `UPDATE outbox_entry AS entry SET state = given.state, notice = notification, queued_at = CASE
             WHEN given.state = entry.state THEN queued_at WHEN given.state <> 'muted' THEN coalesce(queued_at, $4) END
         FROM jsonb_to_recordset($3) AS given ("alertId" bigint, variant integer, state text, notification jsonb)
         WHERE ${IN_GROUP} AND (alert_id, entry.variant) = ("alertId", given.variant)
           AND (entry.state, notice) <> (given.state, notification)`,
        JSON.stringify(changed),
        new Date(now),
      );
    }
    if (removed.length > 0)
      await this.query(`DELETE FROM outbox_entry WHERE ${IS_LISTED}`, ...idColumns(removed));
  }

  /** Records that the receiver has accepted `sent`. An alert that ended meanwhile stays queued. */
  async markDelivered(sent: readonly StoredEntry[], now: number): Promise<void> {
    const history = await this.lock();
    if (!history) return;
    const queued = sent.filter((entry) => entry.queued);
    const [firing, ended] = partition(queued, ({ notification }) => notification.endsAt === null);
    if (queued.length > 0) {
      await this.query(
        `UPDATE outbox_entry SET told = true, queued_at = CASE state WHEN 'ended' THEN queued_at END
         WHERE ${IS_LISTED}`,
        ...idColumns(firing),
      );
      await this.query(
        `DELETE FROM outbox_entry WHERE ${IS_LISTED} AND state = 'ended'`,
        ...idColumns(ended),
      );
    }
    const critical = queued.some(
      ({ notification, told }) => !told && notification.severity === Severity.CRITICAL,
    );
    await this.schedule(sent.length > 0 ? historyAfterMessage(history, critical, now) : history);
  }

  /** Works out when the next message is due, after a change to the entries. */
  async reschedule(): Promise<void> {
    const history = await this.lock();
    if (history) await this.schedule(history);
  }

  async postpone(until: number): Promise<void> {
    await this.manager.update(OutboxGroupEntity, this.key, { dueAt: new Date(until) });
  }

  private lock(): Promise<SendHistory | null> {
    return this.manager.findOne(OutboxGroupEntity, { where: this.key, lock: { mode: 'pessimistic_write' } });
  }

  private async schedule(history: SendHistory): Promise<void> {
    const [pending] = await this.query<[PendingWork]>(
      `SELECT count(*) FILTER (WHERE state = 'firing') > 0 AS firing, min(queued_at) AS "oldestQueuedAt",
              min(queued_at) FILTER (WHERE NOT told AND notice->>'severity' = $3) AS "oldestCriticalQueuedAt"
       FROM outbox_entry WHERE ${IN_GROUP}`,
      Severity.CRITICAL,
    );
    const { sentAt, criticalAt, pauseMs } = history;
    const dueAt = nextDue(this.kind, history, pending);
    await this.manager.update(OutboxGroupEntity, this.key, { sentAt, criticalAt, pauseMs, dueAt });
  }

  private query<Result>(text: string, ...values: unknown[]): Promise<Result> {
    return this.manager.query<Result>(text, [this.key.clusterId, this.key.receiverId, ...values]);
  }
}
