// The questions, as kubetide is asked them.
import type { Timed } from '../harness/http.js';
import { rangeOf, type Span } from '../harness/time.js';
import type { Api } from '../systems/api.js';
import { componentKey, type Entry } from './answer.js';
import type { Level, Place } from './components.js';
import { CPU, type Figure } from './figures.js';

export type AskKubetide = (api: Api) => Promise<Timed<Entry[]>>;

type Statistics = { values?: (number | null)[]; average?: number | null } | undefined;
type Item = Partial<Record<Figure['resource'], Record<string, Statistics> | null>> & {
  component?: { name: string; namespace: string | null };
};

const select = (figures: Figure[], statistic: string) =>
  figures.map(({ resource, field }) => `${resource} { ${field} { ${statistic} } }`).join(' ');

function entriesOf(item: Item, figures: Figure[]): Entry[] {
  const component = componentKey(item.component?.namespace, item.component?.name);
  return figures.flatMap((figure) => {
    const { values: steps, average = null } = item[figure.resource]?.[figure.field] ?? {};
    const values = (steps ?? [average]).filter((value) => value !== null);
    return values.length > 0 ? { figure, component, values } : [];
  });
}

/** `field` may use $range, and $filter if one is given. */
function asking(cluster: string, span: Span, figures: Figure[], field: string, filter?: object): AskKubetide {
  const parameters = `$cluster: String, $range: TimeRange${filter ? ', $filter: ComponentFilter' : ''}`;
  return async (api) => {
    const { body, ms } = await api.ask<{ cluster: { result: Item & { items?: Item[] } } }>(
      `query (${parameters}) { cluster(name: $cluster) { result: ${field} } }`,
      { cluster, range: rangeOf(span), filter },
    );
    const { result } = body.cluster;
    return { body: (result.items ?? [result]).flatMap((item) => entriesOf(item, figures)), ms };
  };
}

/** One component, at steps of a minute. */
export function history(level: Level, place: Place, span: Span, figures: Figure[]): AskKubetide {
  const { cluster, node, namespace, pod, container } = place;
  const values = select(figures, 'values');
  if (level === 'cluster') {
    return asking(cluster, span, figures, `totals(range: $range, step: "1m") { window { start } ${values} }`);
  }
  const filters = {
    node: { name: node },
    pod: { namespace, name: pod },
    container: { namespace, pod, name: container },
  };
  const field = `metrics(level: ${level.toUpperCase()}, filter: $filter, range: $range, step: "1m")`;
  return asking(cluster, span, figures, `${field} { window { start } items { ${values} } }`, filters[level]);
}

/** At the default step. */
export function workloadHistory(cluster: string, filter: object, span: Span, figures: Figure[]): AskKubetide {
  const selection = `window { start stepSeconds } items { ${select(figures, 'values')} }`;
  const field = `metrics(level: WORKLOAD, filter: $filter, range: $range) { ${selection} }`;
  return asking(cluster, span, figures, field, filter);
}

const averages = (figures: Figure[]) =>
  `items { component { name namespace } ${select(figures, 'average')} }`;

export function topTen(cluster: string, level: 'POD' | 'WORKLOAD', span: Span, figure: Figure): AskKubetide {
  const metric = figure === CPU ? 'CPU_USAGE_CORES' : 'MEMORY_WORKING_SET_BYTES';
  const field = `metrics(level: ${level}, range: $range, rankBy: { metric: ${metric} }, first: 10)`;
  return asking(cluster, span, [figure], `${field} { ${averages([figure])} }`);
}

export function byNamespace(cluster: string, span: Span, figures: Figure[]): AskKubetide {
  const field = `metrics(level: NAMESPACE, range: $range, first: 1000) { ${averages(figures)} }`;
  return asking(cluster, span, figures, field);
}
