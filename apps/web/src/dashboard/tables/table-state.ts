import type { Level } from '../navigation/paths.js';
import { findChoice, offsetIn, type ParamChanges } from '../navigation/query-string.js';
import { metricColumnsOf, type MetricColumn } from './metric-columns.js';

const AVERAGE = { id: 'average', label: 'Average', by: 'AVERAGE' } as const;
const PEAK = { id: 'max', label: 'Peak', by: 'MAX' } as const;
const LATEST = { id: 'latest', label: 'Latest', by: 'LATEST' } as const;

export type Statistic = typeof AVERAGE | typeof PEAK | typeof LATEST;

/** The statistics that a table can show. The first is the default: for a PVC, how full it is now matters most. */
export function statisticsOf(level: Level): [Statistic, ...Statistic[]] {
  return level === 'CLAIM' ? [LATEST, AVERAGE, PEAK] : [AVERAGE, PEAK, LATEST];
}

export const podSelections = [
  { id: 'all', label: 'All pods', alive: undefined },
  { id: 'running', label: 'Running or waiting', alive: true },
  { id: 'ended', label: 'No longer running', alive: false },
  { id: 'troubled', label: 'Not ready', alive: undefined },
] as const;

export interface TableState {
  level: Level;
  search: string;
  /** The column to sort by, or null to sort by name. */
  sort: MetricColumn | null;
  ascending: boolean;
  /**
   * Until the user picks a column, averages are sorted by their total over the range, so that a short, busy Job does
   * not come first.
   */
  byShare: boolean;
  statistic: Statistic;
  selection: (typeof podSelections)[number];
  /** The page cursor of the table of pods that are not ready. */
  after: string | null;
  /** The row offset of the usage table. */
  offset: number;
}

/** The parameter changes that clear every choice made for another table. */
export const RESET_TABLE_PARAMS: ParamChanges = {
  search: null,
  stat: null,
  sort: null,
  order: null,
  show: null,
  after: null,
};

export function tableState(level: Level, params: URLSearchParams): TableState {
  const byName = params.get('sort') === 'name';
  const statistic = findChoice(statisticsOf(level), params.get('stat'));
  return {
    level,
    search: params.get('search')?.trim() ?? '',
    sort: byName ? null : findChoice(metricColumnsOf(level), params.get('sort')),
    ascending: byName ? params.get('order') !== 'desc' : params.get('order') === 'asc',
    byShare: level !== 'CLAIM' && statistic === AVERAGE && !params.get('sort') && !params.get('order'),
    statistic,
    selection: findChoice(podSelections, level === 'POD' ? params.get('show') : null),
    after: params.get('after'),
    offset: offsetIn(params),
  };
}

/**
 * The parameter changes for a click on a column header. Values sort descending and names ascending; a second click
 * reverses that.
 */
export function sortedBy({ sort, ascending, byShare }: TableState, id: string): ParamChanges {
  const reversed =
    id === 'name' ? !sort && ascending && 'desc' : sort?.id === id && !byShare && !ascending && 'asc';
  return { sort: id, order: reversed || null, after: null };
}
