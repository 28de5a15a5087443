import { Level, type Resource, type SeriesField } from '#processing';
import { metricEnum } from '#query';
import type { Verdict } from '../course.js';
import type { RuleDefinition } from '../rules/rule.js';
import { Comparison } from '../rules/signals.js';
import { formatFigure, inWords } from '../wording.js';

/** The condition of a rule with the signal METRIC. Evaluation and preview both judge by it. */
export class Threshold {
  readonly resource: Resource;
  readonly field: SeriesField;
  /** If the metric is use over a request or limit, the use. */
  readonly use: SeriesField | null;
  readonly above: boolean;
  /** Whether its values are sums, which a node that was not read can leave short. */
  readonly isOfTotals: boolean;
  private readonly limit: number;

  constructor({ metric, comparison, threshold, level }: RuleDefinition) {
    const { resource, field } = metricEnum.of(metric ?? '');
    this.resource = resource;
    this.field = field;
    const isOfSetting = field.kind === 'ratio' && resource.storedField(field.to).kind === 'setting';
    this.use = isOfSetting ? resource.seriesField(field.of) : null;
    this.above = comparison === Comparison.ABOVE;
    this.isOfTotals = [Level.CLUSTER, Level.NAMESPACE, Level.WORKLOAD].includes(level);
    this.limit = threshold ?? NaN;
  }

  isBrokenBy(value: number): boolean {
    return this.above ? value > this.limit : value < this.limit;
  }

  /** NaN is unknown. What is in use and has no limit cannot be near it. */
  judge(value: number, use: number): Verdict {
    if (Number.isNaN(value)) return Number.isNaN(use) ? 'unknown' : 'fine';
    return this.isBrokenBy(value) ? 'breached' : 'fine';
  }

  complaint(value: number): string {
    const { resource, field } = this;
    const side = this.above ? 'above' : 'below';
    return `${inWords(resource, field)} is ${formatFigure(field, value)}, ${side} ${formatFigure(field, this.limit)}`;
  }
}
