import { Injectable } from '@nestjs/common';
import { DataSource, LessThanOrEqual, type EntityManager } from 'typeorm';
import { Clock, Log } from '#platform/config';
import { ExpiringLease, LEASE_IS_FREE } from '#platform/replicas';
import { trimBacklog } from '../outbox/backlog.js';
import { OutboxGroupEntity } from '../outbox/entities.js';
import { OutboxGroup, type GroupKey, type StoredEntry } from '../outbox/outbox-group.js';
import { retryDelayMs, SHORTEST_PAUSE_MS } from '../outbox/schedule.js';
import { NOT_FAILING, ReceiverEntity } from '../receivers/receiver.entity.js';
import type { SendFailure } from './failure.js';
import { REQUEST_LIMIT_MS } from './post-json.js';

/** If a replica dies while it is sending, the receiver's messages wait for this long. */
const LEASE_MS = 3 * REQUEST_LIMIT_MS;

const IS_DUE = `enabled AND (retry_at IS NULL OR retry_at <= $1)
  AND id IN (SELECT receiver_id FROM outbox_group WHERE due_at <= $1)`;

/** One attempt to send a group's message. Its lease keeps other replicas from sending to the same receiver. */
export interface DeliveryAttempt {
  receiver: ReceiverEntity;
  lease: ExpiringLease<ReceiverEntity>;
  /** A time on the monotonic clock that is no later than the start of the lease. */
  takenAt: number;
  key: GroupKey;
  clusterName: string;
  entries: StoredEntry[];
}

/**
 * Starts delivery attempts and records their results. They use a lease, so a slow receiver holds no database
 * connection or lock.
 */
@Injectable()
export class DeliveryAttempts {
  constructor(
    private readonly dataSource: DataSource,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async dueReceivers(): Promise<number[]> {
    const rows = await this.dataSource.query<{ id: number }[]>(`SELECT id FROM receiver WHERE ${IS_DUE}`, [
      new Date(this.clock.now()),
    ]);
    return rows.map(({ id }) => id);
  }

  /**
   * Starts an attempt for the group that has been due longest. Returns null if none is due, or if another replica
   * holds the lease.
   */
  take(receiverId: number): Promise<DeliveryAttempt | null> {
    const [now, takenAt] = [new Date(this.clock.now()), performance.now()];
    return this.dataSource.transaction('READ COMMITTED', async (manager) => {
      const free = await manager.query<unknown[]>(
        `SELECT FROM receiver WHERE ${IS_DUE} AND id = $2 AND ${LEASE_IS_FREE} FOR NO KEY UPDATE SKIP LOCKED`,
        [now, receiverId],
      );
      if (free.length === 0) return null;
      const group = await manager.findOne(OutboxGroupEntity, {
        where: { receiverId, dueAt: LessThanOrEqual(now) },
        order: { dueAt: 'ASC', clusterId: 'ASC' },
      });
      if (!group) return null;
      const lease = await ExpiringLease.take(manager, ReceiverEntity, { id: receiverId }, LEASE_MS);
      if (!lease) return null;
      const receiver = await manager.findOneByOrFail(ReceiverEntity, { id: receiverId });
      const key = { clusterId: group.clusterId, receiverId };
      const entries = await new OutboxGroup(manager, key, receiver.kind).entries();
      return { receiver, lease, takenAt, key, clusterName: group.clusterName, entries };
    });
  }

  /** Extends the lease. Returns false if it was lost, because the receiver was edited or another replica took it. */
  extend({ lease }: DeliveryAttempt): Promise<boolean> {
    return lease.extend(this.dataSource.manager);
  }

  async abandon(attempt: DeliveryAttempt): Promise<void> {
    await this.finish(attempt, () => Promise.resolve({}));
  }

  async succeed(attempt: DeliveryAttempt): Promise<void> {
    const { receiver, entries } = attempt;
    const now = this.clock.now();
    await this.finish(attempt, async (group) => {
      await group.markDelivered(entries, now);
      if (entries.length === 0) return {};
      if (receiver.failure) this.log.info({ receiver: receiver.name }, 'A receiver accepts messages again');
      return { ...NOT_FAILING, lastSuccessAt: new Date(now) };
    });
  }

  async fail(
    attempt: DeliveryAttempt,
    { message, retryAfterMs, rejectsOnlyThisMessage }: SendFailure,
  ): Promise<void> {
    const { id, name, kind, ...before } = attempt.receiver;
    const now = this.clock.now();
    const failedAttempts = before.failedAttempts + 1;
    const retryAt = now + retryDelayMs(kind, failedAttempts, retryAfterMs ?? null);
    await this.finish(attempt, async (group, manager) => {
      // Otherwise one message that is never accepted would hold up those of all other clusters.
      if (rejectsOnlyThisMessage) await group.postpone(now + SHORTEST_PAUSE_MS);
      const dropped = await trimBacklog(manager, id, now);
      if (message !== before.failure)
        this.log.warn({ receiver: name, cause: message }, 'Cannot deliver alerts');
      if (dropped > 0) this.log.warn({ receiver: name, dropped }, 'Gave up on delivering resolved alerts');
      return {
        failure: message,
        failingSince: before.failingSince ?? new Date(now),
        failedAttempts,
        retryAt: new Date(retryAt),
        dropped: before.dropped + dropped,
      };
    });
  }

  /** Releases the lease. `record` runs only if the lease was still held, and returns the receiver's new status. */
  private finish(
    { receiver: { id, kind }, lease, key }: DeliveryAttempt,
    record: (group: OutboxGroup, manager: EntityManager) => Promise<Partial<ReceiverEntity>>,
  ): Promise<void> {
    return this.dataSource.transaction('READ COMMITTED', async (manager) => {
      if (!(await lease.release(manager))) return;
      const status = await record(new OutboxGroup(manager, key, kind), manager);
      if (Object.keys(status).length > 0) await manager.update(ReceiverEntity, id, status);
    });
  }
}
