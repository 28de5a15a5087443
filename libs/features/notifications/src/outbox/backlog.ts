import { IsNull, Not, type EntityManager } from 'typeorm';
import { DAY_MS } from '#platform/config';
import { OutboxEntryEntity, OutboxGroupEntity } from './entities.js';
import { MAX_RETRY_AFTER_MS, REMINDER_MS } from './schedule.js';

const MAX_ENDED_ENTRIES = 10_000;
const MAX_ENDED_AGE_MS = 3 * DAY_MS;
const MAX_IDLE_GROUP_MS = 7 * DAY_MS;

export function countWaiting(manager: EntityManager, receiverId: number): Promise<number> {
  return manager.countBy(OutboxEntryEntity, { receiverId, queuedAt: Not(IsNull()) });
}

export async function discardBacklog(manager: EntityManager, receiverId: number): Promise<void> {
  await manager.delete(OutboxGroupEntity, { receiverId });
  await manager.delete(OutboxEntryEntity, { receiverId });
}

/** Queues a receiver's alerts again. Call it when its address changes, since the new address has received nothing. */
export async function resetBacklog(manager: EntityManager, receiverId: number, now: number): Promise<void> {
  const dueAt = new Date(now);
  await manager.update(OutboxGroupEntity, { receiverId }, { sentAt: null, criticalAt: null, dueAt });
  await manager.query(
    `UPDATE outbox_entry SET told = false, queued_at = CASE WHEN state <> 'muted' THEN coalesce(queued_at, $2) END
     WHERE receiver_id = $1`,
    [receiverId, dueAt],
  );
}

/**
 * Call this when a receiver's filter changes, since the alerts that it has not been sent may be another team's now. The
 * next round queues those that still fire and match.
 */
export async function holdBackUntold(manager: EntityManager, receiverId: number): Promise<void> {
  await manager.update(OutboxGroupEntity, { receiverId }, { digest: '' });
  await manager.delete(OutboxEntryEntity, { receiverId, told: false, state: 'ended' });
  await manager.update(OutboxEntryEntity, { receiverId, told: false }, { state: 'muted', queuedAt: null });
}

/** Drops the oldest resolved alerts of a failing receiver, and returns how many. Firing alerts are always kept. */
export async function trimBacklog(manager: EntityManager, receiverId: number, now: number): Promise<number> {
  const [{ dropped }] = await manager.query<[{ dropped: number }]>(
    `WITH ended AS (
       SELECT cluster_id, alert_id, variant, (notice->>'endsAt')::bigint AS ends_at,
              row_number() OVER (ORDER BY (notice->>'endsAt')::bigint DESC, alert_id DESC) AS place
       FROM outbox_entry WHERE receiver_id = $1 AND state = 'ended'
     ), gone AS (
       DELETE FROM outbox_entry AS entry USING ended
       WHERE (entry.cluster_id, entry.receiver_id, entry.alert_id) = (ended.cluster_id, $1, ended.alert_id)
         AND entry.variant = ended.variant AND (ended.place > $2 OR ended.ends_at < $3)
       RETURNING 1
     ) SELECT count(*) AS dropped FROM gone`,
    [receiverId, MAX_ENDED_ENTRIES, now - MAX_ENDED_AGE_MS],
  );
  return dropped;
}

/**
 * Call this after the clock has been set back. Otherwise messages would wait until it caught up with the stored times.
 */
export async function moveFutureTimesBack(manager: EntityManager, now: number): Promise<void> {
  const capped = (column: string): string =>
    `${column} = CASE WHEN ${column} > $1 THEN $1 ELSE ${column} END`;
  const parameters = [new Date(now)];
  await manager.query('UPDATE outbox_entry SET queued_at = $1 WHERE queued_at > $1', parameters);
  await manager.query(
    `UPDATE outbox_group SET ${['sent_at', 'critical_at', 'refreshed_at', 'due_at'].map(capped).join(', ')}
     WHERE greatest(sent_at, refreshed_at) > $1 OR due_at > $2`,
    [...parameters, new Date(now + REMINDER_MS)],
  );
  await manager.query('UPDATE receiver SET retry_at = $1 WHERE retry_at > $2', [
    ...parameters,
    new Date(now + MAX_RETRY_AFTER_MS),
  ]);
}

/**
 * Deletes the groups of clusters that have had no alert for a week, or that were deleted and have nothing left to
 * send.
 */
export async function sweepIdleGroups(manager: EntityManager, now: number): Promise<void> {
  await manager.query(
    `WITH idle AS (
       DELETE FROM outbox_group WHERE (cluster_id, receiver_id) IN (
         SELECT cluster_id, receiver_id FROM outbox_group AS own
         WHERE refreshed_at < $1 OR (
           NOT EXISTS (SELECT FROM cluster WHERE id = own.cluster_id) AND NOT EXISTS (
             SELECT FROM outbox_entry WHERE (cluster_id, receiver_id) = (own.cluster_id, own.receiver_id)))
         FOR UPDATE SKIP LOCKED)
       RETURNING cluster_id, receiver_id
     ) DELETE FROM outbox_entry WHERE (cluster_id, receiver_id) IN (SELECT * FROM idle)`,
    [new Date(now - MAX_IDLE_GROUP_MS)],
  );
}
