import { toComponentMatch } from '#core/query';
import { matchesSelector, parseLabelSelector } from '#platform/kubernetes';
import type { AlertNotification, ClusterAlerts, OutgoingAlert } from '../alert-notification.js';
import { severityRank } from '../severity-rank.js';
import type { ReceiverEntity } from './receiver.entity.js';
import { confineMatch } from '../confinement.js';

export type ReceiverFilters = Pick<
  ReceiverEntity,
  'clusterSelector' | 'minimumSeverity' | 'filter' | 'scope'
>;

/** Returns a function that gives what a receiver is told of one of this cluster's alerts, which may be nothing. */
export function receiverFilter(
  { clusterSelector, minimumSeverity, filter, scope }: ReceiverFilters,
  cluster: ClusterAlerts['cluster'],
): (alert: OutgoingAlert) => readonly AlertNotification[] {
  const isSelected = matchesSelector(parseLabelSelector(clusterSelector ?? ''), cluster.labelMap);
  const match = confineMatch(toComponentMatch(filter), scope, cluster);
  return (alert) =>
    isSelected && severityRank(alert.severity) >= severityRank(minimumSeverity)
      ? alert.notificationsFor(match)
      : [];
}
