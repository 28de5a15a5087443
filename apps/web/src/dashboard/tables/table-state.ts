import type { Level } from '../navigation/paths.js';
import { chosen, type ParamChanges } from '../navigation/search.js';
import { measuresOf, type Measure } from './measures.js';

const AVERAGE = { id: 'average', label: 'Average', by: 'AVERAGE' } as const;
const PEAK = { id: 'max', label: 'Peak', by: 'MAX' } as const;
const LATEST = { id: 'latest', label: 'Latest', by: 'LATEST' } as const;

export type Statistic = typeof AVERAGE | typeof PEAK | typeof LATEST;

/** The first is the default. A volume matters for how full it has become. */
export function statisticsOf(level: Level): [Statistic, ...Statistic[]] {
  return level === 'CLAIM' ? [LATEST, AVERAGE, PEAK] : [AVERAGE, PEAK, LATEST];
}

export const podSelections = [
  { id: 'all', label: 'All pods', alive: undefined },
  { id: 'running', label: 'Running', alive: true },
  { id: 'ended', label: 'No longer running', alive: false },
  { id: 'troubled', label: 'Not ready', alive: undefined },
] as const;

export interface TableState {
  level: Level;
  search: string;
  /** Null for name order. */
  sort: Measure | null;
  ascending: boolean;
  statistic: Statistic;
  selection: (typeof podSelections)[number];
  after: string | null;
}

export function tableState(level: Level, params: URLSearchParams): TableState {
  return {
    level,
    search: params.get('search')?.trim() ?? '',
    sort: params.get('sort') === 'name' ? null : chosen(measuresOf(level), params.get('sort')),
    ascending: params.get('order') === 'asc',
    statistic: chosen(statisticsOf(level), params.get('stat')),
    selection: chosen(podSelections, level === 'POD' ? params.get('show') : null),
    after: params.get('after'),
  };
}

/** The highest come first, until the same column is chosen again. */
export function sortedBy({ sort, ascending }: TableState, id: string): ParamChanges {
  return { sort: id, order: sort?.id === id && !ascending ? 'asc' : null, after: null };
}
