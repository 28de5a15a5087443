// Translates between the page's URL, its form and the arguments of Query.groups.
import { changeQueryString, type ParamChanges } from '../navigation/query-string.js';
import { rangeParams, spanOf, stepFor, type Range } from '../navigation/range.js';

export const NAMED_KEYS = {
  cluster: 'Cluster',
  namespace: 'Namespace',
  workload: 'Workload',
  pool: 'Node pool',
};

/** The keys that a colon and a label key follow. */
export const LABEL_KINDS = ['label', 'node-label', 'cluster-label'] as const;
export type LabelKind = (typeof LABEL_KINDS)[number];

const DEFAULT_KEY = 'label:team';
const HOUR_MS = 3_600_000;
const CHART_POINTS = 120;

export const splitList = (text: string | null): string[] => [
  ...new Set(text?.split(/[\s,]+/).filter(Boolean)),
];

export function keysIn(params: URLSearchParams): string[] {
  const keys = splitList(params.get('by'));
  return keys.length > 0 ? keys : [DEFAULT_KEY];
}

export const labelKeysOf = (keys: readonly string[], kind: LabelKind): string[] =>
  keys.filter((key) => key.startsWith(`${kind}:`)).map((key) => key.slice(kind.length + 1));

export function headingOf(key: string): string {
  const [kind = '', label] = key.split(':');
  if (label === undefined) return Object.entries(NAMED_KEYS).find(([name]) => name === key)?.[1] ?? key;
  return kind === 'label' ? label : `${label} (${kind.replace('-', ' ')})`;
}

export const valueName = (value: string | null | undefined): string => value ?? '(none)';

export function argumentsIn(params: URLSearchParams) {
  const param = (name: string): string | null => params.get(name)?.trim() || null;
  const by = keysIn(params);
  const [workload, labelSelector] = [param('workload'), param('labels')];
  const ofNodes = param('of') === 'nodes';
  // A bare pod or a one-off Job is found by name only among the workloads' own totals.
  const isOverlay = workload !== null && by.every((key) => key.startsWith('cluster'));
  return {
    by,
    ofNodes,
    level: ofNodes ? ('NODE' as const) : isOverlay ? ('WORKLOAD' as const) : ('POD' as const),
    clusterSelector: param('clusters'),
    filter: ofNodes
      ? { labelSelector }
      : { labelSelector, workload, workloadKind: param('kind'), namespaces: splitList(param('namespace')) },
  };
}

/** From a day on, steps are whole hours, which the server reads from rollups. */
export function chartStep(range: Range): string {
  const { from, to } = spanOf(range, 0);
  const hours = (to - from) / HOUR_MS;
  return hours < 24 ? stepFor(range, CHART_POINTS) : `${Math.max(1, Math.floor(hours / CHART_POINTS))}h`;
}

/** Links to one workload in every cluster that has it, with a line for each cluster. */
export const overlayLink = (
  { namespace, kind, name }: { namespace: string; kind: string; name: string },
  range: Range,
): string =>
  `/groups${changeQueryString('', { by: 'cluster', namespace, kind, workload: name, ...rangeParams(range) })}`;

/** Links to the workloads of one group, or returns null if the page's filters cannot select that group. */
export function workloadsLink(params: URLSearchParams, values: readonly (string | null)[]): string | null {
  if (params.get('of') === 'nodes') return null;
  const changes: ParamChanges = { by: 'namespace,workload', after: null };
  for (const [index, key] of keysIn(params).entries()) {
    const value = values[index] ?? null;
    if (key === 'namespace') changes.namespace = value;
    else if (key.startsWith('label:')) {
      const label = key.slice('label:'.length);
      const term = value === null ? `!${label}` : `${label}=${value}`;
      changes.labels = [changes.labels ?? params.get('labels')?.trim(), term].filter(Boolean).join(',');
    } else return null;
  }
  return `/groups${changeQueryString(params.toString(), changes)}`;
}
