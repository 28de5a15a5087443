import type { Cluster } from '#core/clusters';
import { Level, type ComponentInfo } from '#core/processing';
import { componentPath } from '#core/query';
import { matchesComponent, type ComponentMatch } from '#core/storage';
import type { AlertNotification, IdentityLabel, ResolvedAlert } from '#features/notifications';
import { groupBy } from '#platform/common';
import { exportedLabels } from '#platform/kubernetes';
import { sentLabels } from '../rules/rule-labels.js';
import type { AlertRule } from '../rules/rule.js';
import { summarize } from '../summary.js';
import { labeledSubjectsOf, withRuleLabels } from './alert-labels.js';
import type { AlertEntity } from './alert.entity.js';
import { resolvedMessageOf } from './resolved-reason.js';

/**
 * Returns the labels that identify an alert. They have the names used by Prometheus' Kubernetes rules, so that
 * existing routes and silences apply.
 */
export function identityLabels(
  rule: AlertRule,
  cluster: Cluster,
  subject: ComponentInfo,
): Record<string, string> {
  const { level, name, node, namespace, workloadKind, workload, pod } = subject;
  const clusterLabels = Object.entries(cluster.labelMap).map(([key, value]) => [
    `cluster_label_${key.replace(/\W/g, '_')}`,
    value,
  ]);
  const labels = Object.entries({
    alertname: rule.name,
    severity: rule.severity.toLowerCase(),
    cluster: cluster.name,
    node,
    namespace,
    workload_type: workloadKind?.toLowerCase(),
    workload,
    pod,
    container: level === Level.CONTAINER ? name : null,
    persistentvolumeclaim: level === Level.CLAIM ? name : null,
  } satisfies Record<IdentityLabel, unknown>);
  return Object.fromEntries([...clusterLabels, ...labels].filter(([, value]) => value)) as Record<
    string,
    string
  >;
}

/** The parts of a notification that come from the rule as it is now. */
export const ruleFieldsOf = (rule: AlertRule | undefined) => ({
  ...(rule?.description && { description: rule.description }),
  ...(rule?.runbookUrl && { runbookUrl: rule.runbookUrl }),
});

/** Prepares an alert for the outbox. `exportedKeys` are the labels of its subject that notifications carry. */
export function toOutgoing(
  alert: AlertEntity,
  rule: AlertRule | undefined,
  exportedKeys: readonly string[],
): ResolvedAlert {
  const { id: alertId, severity, clusterId, incidentId, shared } = alert;
  const ending = {
    endsAt: alert.resolvedAt,
    resolution: resolvedMessageOf(alert.resolvedReason) ?? undefined,
  };
  const exportedOf = ({ labels }: ComponentInfo) => exportedLabels(exportedKeys, labels);
  const teamOf = (subject: ComponentInfo): string => JSON.stringify(exportedOf(subject));
  const notificationAbout = (subject: ComponentInfo): AlertNotification => ({
    alertId,
    severity,
    labels: { ...sentLabels(alert.ruleLabels), ...exportedOf(subject), ...alert.identity },
    summary: alert.summary,
    ...ruleFieldsOf(rule),
    path: incidentId === null ? componentPath(clusterId, subject) : `/incidents/${incidentId}`,
    startsAt: alert.firedAt ?? alert.since,
    ...ending,
  });
  const own = withRuleLabels(alert, alert);

  /** Each team hears of a shared filesystem under one of its own PVCs. A receiver is told only of PVCs that it matches. */
  function aboutSharedFilesystem(complaint: string, match: ComponentMatch): AlertNotification[] {
    const all = labeledSubjectsOf(alert);
    const matching = all.filter((pvc) => matchesComponent(match, pvc));
    return [...groupBy(matching, teamOf)].map(([team, [pvc = own]]) => {
      const notification = notificationAbout(pvc);
      // The labels keep naming the PVC that started the alert, even if that one is deleted.
      const keepsName = team === teamOf(own) && matchesComponent(match, own);
      const name = { namespace: pvc.namespace ?? '', persistentvolumeclaim: pvc.name };
      const isAsStored = pvc === all[0] && matching.length === all.length;
      return {
        ...notification,
        labels: { ...notification.labels, ...(!keepsName && name) },
        summary: isAsStored ? alert.summary : summarize(pvc, complaint, matching),
      };
    });
  }

  let notifications: AlertNotification[] | undefined;
  return {
    alertId,
    severity,
    ...ending,
    notificationsFor(match) {
      if (shared) return aboutSharedFilesystem(shared.complaint, match);
      return matchesComponent(match, own) ? (notifications ??= [notificationAbout(own)]) : [];
    },
  };
}

/**
 * Gives an alert its rule's current name and labels. A firing alert keeps its `alertname` label, because receivers
 * would see a change as one alert ending and another starting.
 */
export function withCurrentRule(alert: AlertEntity, { name, labelMap }: AlertRule): AlertEntity {
  const identity = alert.firedAt === null ? { ...alert.identity, alertname: name } : alert.identity;
  return Object.assign({}, alert, { ruleName: name, ruleLabels: labelMap, identity });
}
