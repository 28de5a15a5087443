import type { ResultOf } from '../api/graphql.js';
import { MOST_LINES, othersLabel, partLines, sumOfKnown } from '../charts/line.js';
import { formatDay, formatTime } from '../format/time.js';
import { filterWithin } from '../history/filters.js';
import { distinguishingId, levelNames, subjectOf, type Identity } from '../history/identity.js';
import type { Level, Subject } from '../navigation/paths.js';
import type { Top } from './child-queries.js';
import type { View } from './view.js';

/** With as much of its parents' names as tells it from the others. */
function labelWithin(subject: Subject, { level, name, namespace, pod }: Identity): string {
  if (level === 'CONTAINER' && subject.level !== 'POD') return `${pod ?? ''}/${name}`;
  const acrossNamespaces = subject.level === 'CLUSTER' || subject.level === 'NODE';
  return acrossNamespaces && namespace && level !== 'NAMESPACE' ? `${namespace}/${name}` : name;
}

/** Pods of one name, and their containers, are told apart by when they were first measured; workloads, by kind. */
function labelAmong(subject: Subject, component: Identity, all: Identity[]): string {
  const label = labelWithin(subject, component);
  const namesakes = all.filter((other) => labelWithin(subject, other) === label);
  if (namesakes.length === 1) return label;
  const { level, workloadKind, firstSeenAt } = component;
  if (level === 'WORKLOAD') return `${label} (${workloadKind ?? ''})`;
  return `${label} (from ${formatDay(firstSeenAt)}, ${formatTime(firstSeenAt)})`;
}

export function byChild(level: Level, { metric, query }: Top, direction?: string): View {
  const child = levelNames[level].one;
  const view: View<ResultOf<typeof query>> = {
    id: direction ? `${direction.toLowerCase()}-${child}` : child,
    label: direction ? `${direction} by ${child}` : `By ${child}`,
    query,
    variables: ({ subject, input }) => ({
      clusterId: subject.clusterId,
      level,
      filter: filterWithin(subject),
      range: input,
      metric,
      first: MOST_LINES,
    }),
    csv: (subject) => ({
      level,
      ...filterWithin(subject),
      metric,
      rankBy: metric,
      rankStatistic: 'TOTAL',
      first: MOST_LINES,
      others: true,
    }),
    draw({ cluster }, { subject, linkTo }) {
      if (!cluster?.metrics) return null;
      const { window, items, totalCount, others } = cluster.metrics;
      const components = items.map(({ component }) => component);
      const parts = items.flatMap(({ component, resource }) => {
        if (!resource) return [];
        const href = linkTo(subjectOf(subject.clusterId, component), distinguishingId(component));
        return [
          { ...resource.series, id: component.id, label: labelAmong(subject, component, components), href },
        ];
      });
      const otherCount = (totalCount ?? 0) - items.length;
      const rest = others && otherCount > 0 ? [{ ...others, label: othersLabel(otherCount) }] : [];
      const whole = sumOfKnown([...parts, ...rest].map(({ total }) => total));
      const withShare = <Part extends { total: number | null }>(part: Part) => ({
        ...part,
        share: whole ? (part.total ?? 0) / whole : undefined,
      });
      return { window, lines: partLines(parts.map(withShare), rest.map(withShare)[0]) };
    },
  };
  return view;
}
