import { filterFor, filterWithin, type ComponentFilter } from '../history/filters.js';
import type { Subject } from '../navigation/paths.js';
import { rangeParams, type Range } from '../navigation/range.js';
import { changedSearch } from '../navigation/search.js';

export const RECENT = { last: '7d' };
export const RECENT_INCIDENTS = `/incidents?last=${RECENT.last}`;

/** The parts of a filter that the list's address may hold, under their own names. */
export const NAME_PARAMS = ['node', 'namespace', 'workloadKind', 'workload', 'pod', 'name'] as const;
export const FILTER_PARAMS = [...NAME_PARAMS, 'podId', 'id'] as const;

export const incidentPath = (id: string): string => `/incidents/${id}`;

/** Matches the incidents of a subject, and of what is in it. */
export const incidentFilter = (subject: Subject): ComponentFilter =>
  subject.level === 'CONTAINER' ? filterFor(subject) : filterWithin(subject);

export function incidentsOf(subject: Subject, range: Range): string {
  const filter = incidentFilter(subject);
  const params = Object.fromEntries(FILTER_PARAMS.map((name) => [name, filter[name] ?? null]));
  return `/incidents${changedSearch('', { cluster: subject.clusterId, ...params, ...rangeParams(range) })}`;
}
