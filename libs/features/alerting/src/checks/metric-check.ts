import type { RoundReport } from '#core/collection';
import { Level, status, WHOLE, type Sample, type ComponentInfo, type Values } from '#core/processing';
import type { ComponentMatch } from '#core/storage';
import type { RuleDefinition } from '../rules/rule.js';
import { MAX_ALERTS_PER_RULE, type Breach, type Check, type Outcome } from './check.js';
import { coverageOf, Threshold } from './threshold.js';

/**
 * Checks a METRIC rule against rows on their way to storage, so the rule costs no database read. It remembers only
 * breaches and subjects that have an alert.
 */
export class MetricCheck implements Check {
  private readonly threshold: Threshold;
  private readonly valueOf: (values: Values) => number;
  private readonly useOf: (values: Values) => number;
  private readonly breaches: Breach[] = [];
  private readonly fine = new Set<string>();
  /** The keys of subjects that have an alert, and no known request or limit to compare usage with. */
  private readonly withoutRequestOrLimit = new Set<string>();
  /** The keys of subjects that have an alert and a row in this round. Null until the round has any row of the resource. */
  private withRows: Set<string> | null = null;

  constructor(
    private readonly rule: RuleDefinition,
    private readonly match: ComponentMatch,
    /** Applies `match`, with the labels that the subject inherits. */
    private readonly selects: (subject: ComponentInfo) => boolean,
    /** The keys of the subjects that have an alert. */
    private readonly alerting: ReadonlySet<string>,
  ) {
    const { resource, field, use } = (this.threshold = new Threshold(rule));
    this.valueOf = resource.reader(field);
    this.useOf = use ? resource.reader(use) : () => NaN;
  }

  sample({ rows }: Sample, coverage?: (total: ComponentInfo) => number): void {
    const { threshold, alerting } = this;
    const { level } = this.rule;
    for (const { component: subject, device, values } of rows[threshold.resource.name]) {
      this.withRows ??= new Set();
      if (device !== WHOLE || subject.level !== level) continue;
      const value = this.valueOf(values);
      const hasAlert = alerting.size > 0 && alerting.has(subject.key);
      if (hasAlert) this.withRows.add(subject.key);
      if (!(hasAlert || threshold.isBrokenBy(value)) || this.lacksFilterData(subject)) continue;

      const share = coverage?.(subject) ?? 1;
      const verdict = this.selects(subject) ? threshold.judge(value, this.useOf(values), share) : null;
      if (verdict === 'breached') {
        if (hasAlert || this.breaches.length < 2 * MAX_ALERTS_PER_RULE)
          this.breaches.push({ subject, value, complaint: threshold.complaint(value, share) });
      } else if (hasAlert && verdict !== 'unknown') {
        (verdict && Number.isNaN(value) ? this.withoutRequestOrLimit : this.fine).add(subject.key);
      }
    }
  }

  conclude({ totals, isPartial, isAlive, podsKnown, nodesCollected, problems }: RoundReport): Outcome {
    this.sample(totals, (total) =>
      isPartial(total) ? coverageOf(total, nodesCollected, problems.length) : 1,
    );
    // Status does not depend on the kubelets, so a subject without it is gone, unless the whole round has none.
    const isGone = (subject: ComponentInfo): boolean =>
      this.threshold.resource === status ? this.withRows?.has(subject.key) === false : !isAlive(subject);
    return {
      breaches: this.breaches,
      isFine: (subject) =>
        this.fine.has(subject.key) ||
        (podsKnown && this.withoutRequestOrLimit.has(subject.key)) ||
        isGone(subject),
    };
  }

  /** Whether the filter depends on a pod's labels or workload, and those are not known yet. */
  private lacksFilterData({ level, labels, workload }: ComponentInfo): boolean {
    if (level !== Level.POD && level !== Level.CONTAINER) return false;
    const { selector = [], workloadKind, workload: wanted } = this.match;
    return (
      (labels === null && selector.length > 0) ||
      (workload === null && (wanted ?? workloadKind) !== undefined)
    );
  }
}
