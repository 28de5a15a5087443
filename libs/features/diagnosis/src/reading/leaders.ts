// Finds the components that stand out among many, from one statistic of each of a few metrics.
import { uniq } from 'es-toolkit';
import { metricEnum } from '#core/query';
import { ceilTo, floorTo, Statistic, visibleSpan, type ComponentLocation, type Span } from '#core/storage';
import { groupBy } from '#platform/common';
import { HOUR_MS } from '#platform/config';
import type { MetricName } from '../scoring/metrics.js';
import { statisticOf, type DiagnosisWindow } from './diagnosis-window.js';

const LEADERS_PER_METRIC = 2;
/** A part of a sealed hour takes a block of each shard. Of more shards than this, only a shortlist's are read. */
const MAX_BLOCK_SHARDS = 64;
const SHORTLISTED_PER_MEASURE = 6;

interface Measure {
  metric: MetricName;
  statistic: Statistic;
}

/** Returns 0 for an unknown value, which can then never lead. */
type ValueOf = (component: ComponentLocation) => number;

const measuresOf = (metrics: readonly MetricName[]): Measure[] =>
  metrics.map((metric) => ({ metric, statistic: statisticOf(metric) }));

export class Leaders {
  constructor(private readonly window: DiagnosisWindow) {}

  /** Returns the components with a metric that reaches `least` in the range. */
  async reaching(
    all: readonly ComponentLocation[],
    metrics: readonly MetricName[],
    least: number,
  ): Promise<ComponentLocation[]> {
    const values = await this.read(all, measuresOf(metrics), this.window.range);
    return all.filter((component) => values.some((valueOf) => valueOf(component) >= least));
  }

  /** Returns the leaders of each metric, by their value in the range or by its rise since an earlier hour. */
  async of(
    all: readonly ComponentLocation[],
    metrics: readonly MetricName[],
    by: 'value' | 'rise',
  ): Promise<ComponentLocation[]> {
    const { range } = this.window;
    // A whole hour is read from its rollup.
    const hour = floorTo(range.start - HOUR_MS / 2, HOUR_MS) - HOUR_MS;
    const earlier = by === 'rise' ? { start: hour, end: hour + HOUR_MS } : undefined;
    const measures = measuresOf(metrics);
    if (!(await this.needsManyBlocks(all, metrics)))
      return this.highest(all, measures, range, earlier, LEADERS_PER_METRIC);

    // A short burst barely moves the average of its hour, but it shows in the peak.
    const peaks = measures
      .filter(({ statistic }) => statistic === Statistic.AVERAGE)
      .map(({ metric }) => ({ metric, statistic: Statistic.MAX }));
    const hours = { start: floorTo(range.start, HOUR_MS), end: ceilTo(range.end, HOUR_MS) };
    const shortlist = await this.highest(
      all,
      [...measures, ...peaks],
      hours,
      earlier,
      SHORTLISTED_PER_MEASURE,
    );
    return this.highest(shortlist, measures, range, earlier, LEADERS_PER_METRIC);
  }

  private async needsManyBlocks(
    all: readonly ComponentLocation[],
    metrics: readonly MetricName[],
  ): Promise<boolean> {
    const { history, range } = this.window;
    const during = await history.inWindow({ range });
    return uniq(metrics.map((metric) => metricEnum.of(metric).resource)).some(
      (resource) =>
        history.services.totals.blockShardCount(during.source(resource), visibleSpan(during.window), all) >
        MAX_BLOCK_SHARDS,
    );
  }

  private async highest(
    all: readonly ComponentLocation[],
    measures: readonly Measure[],
    span: Span,
    earlier: Span | undefined,
    count: number,
  ): Promise<ComponentLocation[]> {
    const [during, before] = await Promise.all([
      this.read(all, measures, span),
      earlier && this.read(all, measures, earlier),
    ]);
    return uniq(
      during.flatMap((valueOf, index) =>
        all
          .map((component) => ({ component, rise: valueOf(component) - (before?.[index]?.(component) ?? 0) }))
          .filter(({ rise }) => rise > 0)
          .sort((a, b) => b.rise - a.rise)
          .slice(0, count)
          .map(({ component }) => component),
      ),
    );
  }

  /** Returns the values of each measure, from one scan for each resource. */
  private async read(
    all: readonly ComponentLocation[],
    measures: readonly Measure[],
    range: Span,
  ): Promise<ValueOf[]> {
    const { history } = this.window;
    const during = await history.inWindow({ range });
    const wanted = measures.map(({ metric, statistic }, position) => ({
      ...metricEnum.of(metric),
      statistic,
      position,
    }));
    const values: ValueOf[] = [];
    const reads = [...groupBy(wanted, ({ resource }) => resource)].map(async ([resource, some]) => {
      const totals = await history.services.totals.readEach(
        during.source(resource),
        visibleSpan(during.window),
        all,
        some,
      );
      for (const [index, { statistic, position }] of some.entries())
        values[position] = ({ id }) => totals[index]?.of(id)?.get(statistic) ?? 0;
    });
    await Promise.all(reads);
    return values;
  }
}
