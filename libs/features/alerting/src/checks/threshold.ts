import {
  cpu,
  gpu,
  Level,
  type Resource,
  type SeriesField,
  type ComponentInfo,
  type Unit,
} from '#core/processing';
import { formatValue, metricEnum } from '#core/query';
import type { Verdict } from '../alert-status.js';
import type { RuleDefinition } from '../rules/rule.js';
import { Comparison } from '../rules/signals.js';

/** If this fraction of a cluster's nodes was scraped, its partial total is a good enough estimate of the whole. */
const ENOUGH_COVERAGE = 0.9;

const THROTTLED = cpu.seriesField('throttledFraction');
/**
 * The kernel counts up to 10 CFS periods a second, but only those in which a container runs. One that is nearly idle
 * can be throttled in most of its few periods, and lose almost no time.
 */
const MIN_PERIODS_PER_SECOND = 1;

/** The labels of counts and rates are plural, such as "restarts", so a message needs these words before them. */
const LEAD_INS: Partial<Record<Unit, string>> = {
  count: 'the number of ',
  perSecond: 'the rate of ',
  bytesPerSecond: 'the rate of ',
};

/**
 * Returns the fraction of its members that a partial total is known to include. Only a cluster's members are counted,
 * so other levels get 0.
 */
export const coverageOf = ({ level }: ComponentInfo, nodesRead: number, nodesUnread: number): number =>
  level === Level.CLUSTER ? nodesRead / (nodesRead + nodesUnread) : 0;

/** The condition of a METRIC rule. Evaluation and preview both use it. */
export class Threshold {
  readonly resource: Resource;
  readonly field: SeriesField;
  /** The usage field, if the metric is usage divided by a request or limit. For throttling, it is the periods. */
  readonly use: SeriesField | null;
  readonly above: boolean;
  private readonly limit: number;

  constructor({ metric, comparison, threshold }: RuleDefinition) {
    const { resource, field } = metricEnum.of(metric ?? '');
    this.resource = resource;
    this.field = field;
    const isRatioToSetting = field.kind === 'ratio' && resource.storedField(field.to).kind === 'setting';
    const use = field === THROTTLED ? 'periodsPerSecond' : isRatioToSetting && field.of;
    this.use = use ? resource.seriesField(use) : null;
    this.above = comparison === Comparison.ABOVE;
    this.limit = threshold ?? NaN;
  }

  isBrokenBy(value: number): boolean {
    return this.above ? value > this.limit : value < this.limit;
  }

  /**
   * Compares a value with the threshold. NaN means unknown, but a component with known usage and no limit is fine.
   * `coverage` is below 1 for a partial total.
   */
  judge(value: number, use: number, coverage = 1): Verdict {
    if (Number.isNaN(value)) return Number.isNaN(use) || coverage < 1 ? 'unknown' : 'fine';
    if (this.field === THROTTLED && this.above && use < MIN_PERIODS_PER_SECOND) return 'fine';
    if (coverage < 1 && !this.holdsForWhole(value, coverage)) return 'unknown';
    return this.isBrokenBy(value) ? 'breached' : 'fine';
  }

  complaint(value: number, coverage: number): string {
    const { field } = this;
    const side = this.above ? 'above' : 'below';
    const caveat = coverage < 1 ? ', without the part that could not be read' : '';
    return `${LEAD_INS[field.unit] ?? ''}${field.label} is ${formatValue(field.unit, value)}, ${side} ${formatValue(field.unit, this.limit)}${caveat}`;
  }

  /** Whether the complete total can be assumed to be on the same side of the threshold as this partial one. */
  private holdsForWhole(value: number, coverage: number): boolean {
    const isBroken = this.isBrokenBy(value);
    // Missing members can only raise a sum. A ratio that is too high is a real breach for the members that were read.
    const isRatio = this.field.kind === 'ratio';
    if (isRatio ? this.above && isBroken : this.above === isBroken) return true;
    const isSum = !isRatio && !this.field.worstMember;
    // GPUs are on few nodes, so the nodes that were read say nothing about the others.
    if (isSum && this.resource === gpu) return false;
    return coverage >= ENOUGH_COVERAGE && this.isBrokenBy(isSum ? value / coverage : value) === isBroken;
  }
}
