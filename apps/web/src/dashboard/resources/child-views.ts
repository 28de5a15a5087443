import type { ResultOf } from '../api/graphql.js';
import { METRICS } from '../api/schema-metrics.js';
import { breakdownLines, MAX_CHART_LINES, othersLabel, sumOfKnown, type ChartLine } from '../charts/line.js';
import { formatDay, formatTime } from '../format/time.js';
import {
  addressOf,
  distinguishingId,
  levelNames,
  type ComponentIdentity,
} from '../history/component-identity.js';
import { filterWithin } from '../history/filters.js';
import type { ComponentAddress, Level } from '../navigation/paths.js';
import type { ChartView } from './chart-view.js';
import { TopRestarts, type TopQuery } from './child-queries.js';

/** A component's label, with as many of its parents' names as are needed to identify it within `address`. */
function labelWithin(address: ComponentAddress, { level, name, namespace, pod }: ComponentIdentity): string {
  if (level === 'CONTAINER' && address.level !== 'POD') return `${pod ?? ''}/${name}`;
  const acrossNamespaces = address.level === 'CLUSTER' || address.level === 'NODE';
  return acrossNamespaces && namespace && level !== 'NAMESPACE' ? `${namespace}/${name}` : name;
}

/**
 * Makes a label unique. Pods and containers with the same name get the time they were first measured, and workloads
 * get their kind.
 */
function labelAmong(
  address: ComponentAddress,
  component: ComponentIdentity,
  all: ComponentIdentity[],
): string {
  const label = labelWithin(address, component);
  const sameName = all.filter((other) => labelWithin(address, other) === label);
  if (sameName.length === 1) return label;
  const { level, workloadKind, firstSeenAt } = component;
  if (level === 'WORKLOAD') return `${label} (${workloadKind ?? ''})`;
  return `${label} (from ${formatDay(firstSeenAt)}, ${formatTime(firstSeenAt)})`;
}

export function byChild(level: Level, { metric, query }: TopQuery, direction?: string): ChartView {
  const child = levelNames[level].one;
  const addsUp = METRICS[metric].unit !== 'fraction';
  const by = addsUp ? 'TOTAL' : 'AVERAGE';
  const view: ChartView<ResultOf<typeof query>> = {
    id: direction ? `${direction.toLowerCase()}-${child}` : child,
    label: direction ? `${direction} by ${child}` : `By ${child}`,
    metrics: [metric],
    query,
    variables: ({ address, input }) => ({
      clusterId: address.clusterId,
      level,
      filter: filterWithin(address),
      range: input,
      metric,
      by,
      addsUp,
      first: MAX_CHART_LINES,
    }),
    csv: (address) => ({
      level,
      ...filterWithin(address),
      metric,
      rankBy: metric,
      rankStatistic: by,
      first: MAX_CHART_LINES,
      others: addsUp,
    }),
    draw({ cluster }, { address, linkTo }) {
      if (!cluster?.metrics) return null;
      const { window, items, totalCount, others } = cluster.metrics;
      const components = items.map(({ component }) => component);
      const parts = items.flatMap(({ component, resource }) => {
        if (!resource) return [];
        const href = linkTo(addressOf(address.clusterId, component), distinguishingId(component));
        return [
          { ...resource.series, id: component.id, label: labelAmong(address, component, components), href },
        ];
      });
      if (!addsUp)
        return { window, lines: breakdownLines(parts.map((part) => ({ ...part, total: part.average }))) };

      const otherCount = (totalCount ?? 0) - items.length;
      const rest = others && otherCount > 0 ? [{ ...others, label: othersLabel(otherCount) }] : [];
      const whole = sumOfKnown([...parts, ...rest].map(({ total }) => total));
      const withShare = <Part extends { total: number | null }>(part: Part) => ({
        ...part,
        share: whole ? (part.total ?? 0) / whole : undefined,
      });
      return { window, lines: breakdownLines(parts.map(withShare), rest.map(withShare)[0]) };
    },
  };
  return view;
}

/** Returns a view that draws other lines in place of its own. */
export function withLines(view: ChartView, change: (lines: ChartLine[]) => ChartLine[]): ChartView {
  return {
    ...view,
    draw(data, context) {
      const chart = view.draw(data, context);
      return chart && { ...chart, lines: change(chart.lines) };
    },
  };
}

/** Draws restarts as bars, and leaves out the components that had none. */
export const restartsByChild = (level: Level): ChartView =>
  withLines(
    { ...byChild(level, TopRestarts, 'Restarts'), emptyText: 'Nothing restarted in this range.' },
    (lines) => lines.filter(({ average }) => average).map((line) => ({ ...line, style: 'bars' })),
  );
