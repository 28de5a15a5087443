// Finds the components that stand out among many, from one statistic of each of a few metrics.
import { uniq } from 'es-toolkit';
import { metricEnum } from '#core/query';
import { floorTo, visibleSpan, type ComponentLocation, type Span } from '#core/storage';
import { groupBy } from '#platform/common';
import { HOUR_MS } from '#platform/config';
import type { MetricName } from '../scoring/metrics.js';
import { statisticOf, type DiagnosisWindow } from './diagnosis-window.js';

const LEADERS_PER_METRIC = 2;

/** Returns 0 for an unknown value, which can then never lead. */
type ValueOf = (component: ComponentLocation) => number;

export class Leaders {
  constructor(private readonly window: DiagnosisWindow) {}

  /** Returns the components with a metric that reaches `least` in the range. */
  async reaching(
    all: readonly ComponentLocation[],
    metrics: readonly MetricName[],
    least: number,
  ): Promise<ComponentLocation[]> {
    const values = await this.read(all, metrics, this.window.range);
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
    const [during, before] = await Promise.all([
      this.read(all, metrics, range),
      earlier && this.read(all, metrics, earlier),
    ]);
    return uniq(
      during.flatMap((valueOf, index) =>
        all
          .map((component) => ({ component, rise: valueOf(component) - (before?.[index]?.(component) ?? 0) }))
          .filter(({ rise }) => rise > 0)
          .sort((a, b) => b.rise - a.rise)
          .slice(0, LEADERS_PER_METRIC)
          .map(({ component }) => component),
      ),
    );
  }

  /** Returns the values of each metric, from one scan for each resource. */
  private async read(
    all: readonly ComponentLocation[],
    metrics: readonly MetricName[],
    range: Span,
  ): Promise<ValueOf[]> {
    const { history } = this.window;
    const during = await history.inWindow({ range });
    const wanted = metrics.map((metric, position) => ({
      ...metricEnum.of(metric),
      statistic: statisticOf(metric),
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
