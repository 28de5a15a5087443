import type { Level } from '../navigation/paths.js';
import { chosen, offsetIn, type ParamChanges } from '../navigation/search.js';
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
  /** Until a column is chosen, averages are ordered by the range's total, so that a short, busy Job does not lead. */
  byShare: boolean;
  statistic: Statistic;
  selection: (typeof podSelections)[number];
  /** A cursor, for the pods that are not ready. */
  after: string | null;
  /** The rows to skip, for usage. */
  offset: number;
}

/** Clears every choice that was made for another table. */
export const FRESH_TABLE: ParamChanges = {
  search: null,
  stat: null,
  sort: null,
  order: null,
  show: null,
  after: null,
};

export function tableState(level: Level, params: URLSearchParams): TableState {
  const byName = params.get('sort') === 'name';
  const statistic = chosen(statisticsOf(level), params.get('stat'));
  return {
    level,
    search: params.get('search')?.trim() ?? '',
    sort: byName ? null : chosen(measuresOf(level), params.get('sort')),
    ascending: byName ? params.get('order') !== 'desc' : params.get('order') === 'asc',
    byShare: level !== 'CLAIM' && statistic === AVERAGE && !params.get('sort') && !params.get('order'),
    statistic,
    selection: chosen(podSelections, level === 'POD' ? params.get('show') : null),
    after: params.get('after'),
    offset: offsetIn(params),
  };
}

/** The highest figures or the first names come first, until the same column is chosen again. */
export function sortedBy({ sort, ascending, byShare }: TableState, id: string): ParamChanges {
  const reversed =
    id === 'name' ? !sort && ascending && 'desc' : sort?.id === id && !byShare && !ascending && 'asc';
  return { sort: id, order: reversed || null, after: null };
}
