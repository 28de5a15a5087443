import type { Cluster } from '#core/clusters';
import type { RoundReport } from '#core/collection';
import { status } from '#core/processing';
import { metricEnum } from '#core/query';
import type { Outcome } from '../checks/check.js';
import type { AlertRule } from '../rules/rule.js';
import { AlertSignal } from '../rules/signals.js';
import type { AlertEntity } from './alert.entity.js';
import { ResolvedReason } from './resolved-reason.js';
import { subjectsOf } from './shared-filesystem.js';

/** Serializes the settings that decide what breaches a rule, and that can be edited without resolving its alerts. */
export const conditionOf = ({ comparison, threshold, within, filter }: AlertRule): string =>
  JSON.stringify([comparison, threshold, within, filter]);

/** Returns why an alert resolves when a round no longer finds its subject in breach of `rule`. */
export function reasonForNoBreach(
  alert: AlertEntity,
  rule: AlertRule,
  report: RoundReport | null,
  unselected: Outcome['unselected'],
): ResolvedReason {
  if (report && isSubjectDeleted(alert, rule, report)) return ResolvedReason.COMPONENT_GONE;
  const isSameRule = alert.ruleCondition === null || alert.ruleCondition === conditionOf(rule);
  if (!isSameRule) return ResolvedReason.RULE_CHANGED;
  return subjectsOf(alert).some(({ key }) => unselected?.has(key))
    ? ResolvedReason.COMPONENT_NOT_SELECTED
    : ResolvedReason.CLEARED;
}

function isSubjectDeleted(
  alert: AlertEntity,
  { signal, metric }: AlertRule,
  { isAlive, state }: RoundReport,
): boolean {
  // An OOM kill alert resolves when enough time has passed, whether or not the pod still exists.
  if (signal === AlertSignal.OOM_KILL) return false;
  const isAboutUsage = signal === AlertSignal.METRIC && metricEnum.of(metric ?? '').resource !== status;
  if (isAboutUsage || signal === AlertSignal.FILLING_UP) return !subjectsOf(alert).some(isAlive);
  // A pod that has just started may be in no kubelet's report yet, so status rules rely on the API server.
  return state?.isDeleted(alert) ?? false;
}

/** Returns why an alert resolves when no rule covers it any more. A missing rule or cluster was deleted. */
export function reasonForNoRule(
  alert: AlertEntity,
  rule: AlertRule | undefined,
  cluster: Cluster | null,
): ResolvedReason {
  if (!cluster) return ResolvedReason.CLUSTER_DELETED;
  if (!cluster.enabled) return ResolvedReason.CLUSTER_PAUSED;
  if (!rule) return ResolvedReason.RULE_DELETED;
  if (!rule.enabled) return ResolvedReason.RULE_DISABLED;
  return rule.generation === alert.ruleGeneration
    ? ResolvedReason.CLUSTER_NOT_SELECTED
    : ResolvedReason.RULE_CHANGED;
}
