import type { ResultOf } from '../api/graphql.js';
import { MOST_LINES, partLines } from '../charts/line.js';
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
    csv: (subject) => ({ level, ...filterWithin(subject), metric, rankBy: metric, first: MOST_LINES }),
    draw({ cluster }, { subject, linkTo }) {
      if (!cluster?.metrics) return null;
      const { window, items, totalCount } = cluster.metrics;
      const parts = items.flatMap(({ component, resource }) => {
        if (!resource) return [];
        const href = linkTo(subjectOf(subject.clusterId, component), distinguishingId(component));
        return [{ ...resource.series, id: component.id, label: labelWithin(subject, component), href }];
      });
      return { window, lines: partLines(parts), partCount: totalCount };
    },
  };
  return view;
}
