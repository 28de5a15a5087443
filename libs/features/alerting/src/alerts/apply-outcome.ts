import type { Cluster } from '#core/clusters';
import type { RoundReport } from '#core/collection';
import type { Slot } from '#core/storage';
import { MAX_ALERTS_PER_RULE, type Breach, type Outcome } from '../checks/check.js';
import { nextStatus, AlertState, type AlertStatus, type Verdict } from '../alert-status.js';
import type { AlertRule } from '../rules/rule.js';
import { summarize } from '../summary.js';
import type { AlertEntity } from './alert.entity.js';
import { identityLabels } from './notification.js';
import { ResolvedReason } from './resolved-reason.js';
import { conditionOf, reasonForNoBreach } from './why-resolved.js';

export type NewAlert = Omit<AlertEntity, 'id'>;

const verdictOn = ({ maybeOver }: Breach): Verdict => (maybeOver ? 'maybeOver' : 'breached');

const evidenceOf = ({ subject, value, complaint, incidentId, shared }: Breach, rule: AlertRule) => ({
  ruleCondition: conditionOf(rule),
  summary: summarize(subject, complaint, shared?.claims),
  value,
  incidentId: incidentId ?? null,
  shared: shared ?? null,
});

/** The context in which one rule's outcome is applied. */
export interface Evaluation {
  rule: AlertRule;
  /** The rule that produced the outcome, as it was when the round began. `rule` is the current version. */
  evaluatedRule: AlertRule;
  cluster: Cluster;
  slot: Slot;
  /** The round's report, or null if the outcome does not come from a round. */
  report: RoundReport | null;
}

/** Returns an alert's new fields, or null if the alert ends without having fired. */
function nextFields(
  alert: AlertEntity,
  breach: Breach | undefined,
  { isFine, unselected }: Outcome,
  { rule, evaluatedRule, slot, report }: Evaluation,
): Partial<AlertEntity> | null {
  if (breach) {
    if (breach.expected && alert.state === AlertState.PENDING) return null;
    // Several replicas may report the same period, so only the part that is not yet counted is added.
    const seconds =
      breach.lastedMs === undefined ? slot.seconds : Math.max(0, breach.lastedMs - alert.pendingMs) / 1000;
    return {
      ...nextStatus(alert, verdictOn(breach), { ...slot, seconds }, rule.duration),
      ...evidenceOf(breach, evaluatedRule),
      // Another PVC may be continuing the alert.
      labels: breach.subject.key === alert.key ? breach.subject.labels : alert.labels,
    };
  }
  if (isFine(alert)) {
    const status = nextStatus(alert, 'fine', slot, rule.duration);
    return (
      status && { ...status, resolvedReason: reasonForNoBreach(alert, evaluatedRule, report, unselected) }
    );
  }
  // While no node can be scraped, the cluster has an alert of its own, and other alerts stay as they are.
  const status = report?.nodesCollected ? nextStatus(alert, 'unknown', slot, rule.duration) : alert;
  return status?.resolvedAt
    ? {
        ...status,
        summary: `${alert.summary} (no longer measured)`,
        resolvedReason: ResolvedReason.NOT_MEASURED,
      }
    : status;
}

/**
 * Applies an outcome to one rule's active alerts. Returns the updated alerts, the new ones, and how many were left out
 * because of the limit per rule.
 */
export function applyOutcome(
  evaluation: Evaluation,
  active: readonly AlertEntity[],
  outcome: Outcome,
): { kept: AlertEntity[]; created: NewAlert[]; leftOut: number } {
  const { rule, evaluatedRule, cluster, slot } = evaluation;
  const unmatched = new Map(
    outcome.breaches.map((breach) => [breach.alertKey ?? breach.subject.key, breach]),
  );
  const kept = active.flatMap((alert) => {
    const next = nextFields(alert, unmatched.get(alert.key), outcome, evaluation);
    unmatched.delete(alert.key);
    return next ? Object.assign({}, alert, next) : [];
  });

  const unexpected = [...unmatched.values()].filter(({ expected }) => !expected);
  const room = MAX_ALERTS_PER_RULE - kept.filter(({ resolvedAt }) => resolvedAt === null).length;
  const created = unexpected.slice(0, room).map((breach) => {
    const { key, level, name, node, namespace, workloadKind, workload, pod, labels, hostNetwork } =
      breach.subject;
    return {
      ...{ key, level, name, node, namespace, workloadKind, workload, pod, labels, hostNetwork },
      ...(nextStatus(null, verdictOn(breach), slot, rule.duration) as AlertStatus),
      ...evidenceOf(breach, evaluatedRule),
      resolvedReason: null,
      clusterId: cluster.id,
      ruleId: rule.id,
      ruleGeneration: rule.generation,
      ruleName: rule.name,
      ruleLabels: rule.labelMap,
      severity: rule.severity,
      identity: identityLabels(rule, cluster, breach.subject),
    };
  });
  return { kept, created, leftOut: unexpected.length - created.length };
}
