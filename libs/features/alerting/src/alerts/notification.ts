import type { Cluster } from '#core/clusters';
import { Level, type ComponentInfo } from '#core/processing';
import { componentPath } from '#core/query';
import type { AlertNotification } from '#features/notifications';
import type { AlertRule } from '../rules/rule.js';
import type { AlertEntity } from './alert.entity.js';
import { resolvedMessageOf } from './resolved-reason.js';
import { subjectsOf } from './shared-filesystem.js';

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
  });
  return Object.fromEntries([...clusterLabels, ...labels].filter(([, value]) => value)) as Record<
    string,
    string
  >;
}

/** Returns the path of the alert's page in the dashboard. */
function pathOf(alert: AlertEntity): string {
  const { clusterId, incidentId } = alert;
  return incidentId === null
    ? componentPath(clusterId, subjectsOf(alert)[0] ?? alert)
    : `/incidents/${incidentId}`;
}

export function toNotification(alert: AlertEntity): AlertNotification {
  const { id, severity, identity, summary, since, firedAt, resolvedAt } = alert;
  return {
    alertId: id,
    severity,
    labels: identity,
    summary,
    path: pathOf(alert),
    startsAt: firedAt ?? since,
    endsAt: resolvedAt,
    resolution: resolvedMessageOf(alert.resolvedReason) ?? undefined,
  };
}

/**
 * Gives an alert its rule's current name. A firing alert keeps its `alertname` label, because receivers would see a
 * change as one alert ending and another starting.
 */
export function withRuleName(alert: AlertEntity, { name }: AlertRule): AlertEntity {
  if (alert.ruleName === name) return alert;
  const identity = alert.firedAt === null ? { ...alert.identity, alertname: name } : alert.identity;
  return Object.assign({}, alert, { ruleName: name, identity });
}
