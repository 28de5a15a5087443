import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '#platform/config';
import type { ClusterAlerts, OutgoingAlert } from '../alert-notification.js';
import type { ReceiverKind } from '../receivers/receiver-kind.js';
import { receiverFilter, type ReceiverFilters } from '../receivers/receiver-filter.js';
import { entryKey, ruleTextOf, type ReceiverAlerts } from './entry-changes.js';
import { OutboxGroup } from './outbox-group.js';
import { SHORTEST_PAUSE_MS } from './schedule.js';

/**
 * How often stored summaries are refreshed. They quote values that change every round, which is not worth a write each
 * time.
 */
const REFRESH_MS = 10 * 60_000;

/** An enabled receiver, with its group for the cluster if it has one. */
interface ReceiverRow extends ReceiverFilters {
  receiverId: number;
  kind: ReceiverKind;
  digest: string | null;
  refreshedAt: Date | null;
}

function alertsFor(receiver: ReceiverFilters, alerts: ClusterAlerts): ReceiverAlerts {
  const notificationsOf = receiverFilter(receiver, alerts.cluster);
  const byKey = (list: readonly OutgoingAlert[]) =>
    new Map(list.flatMap(notificationsOf).map((notification) => [entryKey(notification), notification]));
  return {
    firing: byKey(alerts.firing),
    silenced: byKey(alerts.silenced),
    resolved: byKey(alerts.resolved),
    endings: new Map(
      alerts.resolved.map(({ alertId, endsAt, resolution }) => [alertId, { endsAt, resolution }]),
    ),
  };
}

function digestOf(clusterName: string, { firing, silenced }: ReceiverAlerts): string {
  const lines = [...firing].map(([key, notification]) => key + ruleTextOf(notification));
  return createHash('sha256')
    .update([clusterName, ...lines.sort(), 'silenced', ...[...silenced.keys()].sort()].join('\0'))
    .digest('base64');
}

/** Queues the notifications that each receiver has not had yet. `NotificationSender` sends them. */
@Injectable()
export class Outbox {
  constructor(private readonly clock: Clock) {}

  /**
   * Queues a cluster's changes. Call it in the transaction that saves the alerts. Without changes, it costs one
   * statement.
   */
  async post(transaction: EntityManager, alerts: ClusterAlerts): Promise<void> {
    // The lock blocks edits and deletions of receivers, but does not block the sender.
    const receivers = await transaction.query<ReceiverRow[]>(
      `SELECT id AS "receiverId", kind, minimum_severity AS "minimumSeverity", cluster_selector AS "clusterSelector",
              filter, scope, digest, refreshed_at AS "refreshedAt"
       FROM receiver LEFT JOIN outbox_group ON cluster_id = $1 AND receiver_id = id
       WHERE enabled ORDER BY id FOR KEY SHARE OF receiver`,
      [alerts.cluster.id],
    );
    for (const receiver of receivers) await this.postTo(receiver, transaction, alerts);
  }

  private async postTo(
    receiver: ReceiverRow,
    transaction: EntityManager,
    alerts: ClusterAlerts,
  ): Promise<void> {
    const { cluster } = alerts;
    const { receiverId, refreshedAt } = receiver;
    const own = alertsFor(receiver, alerts);
    if (!refreshedAt && own.firing.size === 0) return;
    const now = this.clock.now();
    const digest = digestOf(cluster.name, own);
    const refresh = !refreshedAt || now - refreshedAt.getTime() >= REFRESH_MS;
    // An alert that resolves drops out of the digest.
    if (digest === receiver.digest && !refresh) return;

    await transaction.query(
      `INSERT INTO outbox_group (cluster_id, receiver_id, cluster_name, digest, refreshed_at, pause_ms)
       VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (cluster_id, receiver_id) DO UPDATE
       SET cluster_name = excluded.cluster_name, digest = excluded.digest, refreshed_at = excluded.refreshed_at`,
      [
        cluster.id,
        receiverId,
        cluster.name,
        digest,
        refresh ? new Date(now) : refreshedAt,
        SHORTEST_PAUSE_MS,
      ],
    );
    const group = new OutboxGroup(transaction, { clusterId: cluster.id, receiverId }, receiver.kind);
    await group.update(own, refresh, now);
    await group.reschedule();
  }
}
