import type { Cluster } from '#clusters';
import { plainText } from '#kubernetes';
import type { Slot } from '#storage';
import { MAX_ALERTS_PER_RULE, type Breach, type Outcome } from '../checks/check.js';
import { advance, type Course, type Verdict } from '../course.js';
import type { AlertRule } from '../rules/rule.js';
import { describe } from '../wording.js';
import type { AlertEntity } from './alert.entity.js';
import { identityOf } from './notice.js';

const MAX_SUMMARY_LENGTH = 600;

export type NewAlert = Omit<AlertEntity, 'id'>;

const verdictOn = ({ lingering }: Breach): Verdict => (lingering ? 'lingering' : 'breached');

const evidenceOf = ({ subject, value, complaint, incidentId }: Breach) => ({
  summary: plainText(`${describe(subject)}: ${complaint}`, MAX_SUMMARY_LENGTH),
  value,
  incidentId: incidentId ?? null,
});

/** What a round makes of one rule's active alerts, and which it adds. One that ends before it has fired is left out. */
export function applyOutcome(
  { rule, cluster, slot }: { rule: AlertRule; cluster: Cluster; slot: Slot },
  active: readonly AlertEntity[],
  { breaches, isFine }: Outcome,
): { kept: AlertEntity[]; begun: NewAlert[]; leftOut: number } {
  const unclaimed = new Map(breaches.map((breach) => [breach.subject.key, breach]));
  const kept = active.flatMap((alert) => {
    const breach = unclaimed.get(alert.key);
    unclaimed.delete(alert.key);
    const course = advance(
      alert,
      breach ? verdictOn(breach) : isFine(alert) ? 'fine' : 'unknown',
      slot,
      rule.duration,
    );
    return course ? Object.assign({}, alert, course, breach && evidenceOf(breach)) : [];
  });

  const room = MAX_ALERTS_PER_RULE - kept.filter(({ resolvedAt }) => resolvedAt === null).length;
  const begun = [...unclaimed.values()].slice(0, room).map((breach) => {
    const { key, level, name, node, namespace, workloadKind, workload, pod, labels, hostNetwork } =
      breach.subject;
    return {
      ...{ key, level, name, node, namespace, workloadKind, workload, pod, labels, hostNetwork },
      ...(advance(null, verdictOn(breach), slot, rule.duration) as Course),
      ...evidenceOf(breach),
      clusterId: cluster.id,
      ruleId: rule.id,
      ruleGeneration: rule.generation,
      ruleName: rule.name,
      severity: rule.severity,
      identity: identityOf(rule, cluster, breach.subject),
    };
  });
  return { kept, begun, leftOut: unclaimed.size - begun.length };
}
