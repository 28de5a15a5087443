import { MAX_CHART_LINES, seriesColor } from '../charts/line.js';
import type { Period, ReportRow } from './operations.js';
import { keyOf, namesOf, rowKindNames } from './wording.js';

export type ShareBasis = 'cost' | 'allocatedCoreHours' | 'allocatedGibHours' | 'gpuHours';

export interface Share {
  id: string;
  label: string;
  /** The name of a CSS color variable. */
  color: string;
  /** One for each period. */
  amounts: number[];
}

const REMAINDERS = [
  { id: 'GROUP', label: 'Others', color: '--share-others' },
  { id: 'UNLABELLED', label: rowKindNames.UNLABELLED, color: '--page-muted' },
  { id: 'IDLE', label: rowKindNames.IDLE, color: '--line' },
];

/**
 * The largest groups over all periods, followed by the remaining rows summed by kind. A negative idle amount counts
 * as 0.
 */
export function sharesOf(periods: readonly Period[], basis: ShareBasis): Share[] {
  const groups = new Map<string, { id: string; label: string; amount: number }>();
  for (const row of periods.flatMap(({ rows }) => rows).filter(({ kind }) => kind === 'GROUP')) {
    const id = keyOf(row);
    groups.set(id, {
      id,
      label: namesOf(row).join(' / '),
      amount: (groups.get(id)?.amount ?? 0) + (row[basis] ?? 0),
    });
  }
  const largest = [...groups.values()]
    .sort((a, b) => b.amount - a.amount)
    .slice(0, MAX_CHART_LINES)
    .map(({ id, label }, index) => ({ id, label, color: seriesColor(index) }));
  const named = new Set(largest.map(({ id }) => id));
  const shareOf = (row: ReportRow): string => (named.has(keyOf(row)) ? keyOf(row) : row.kind);

  const sums = periods.map(({ rows }) => {
    const sum = new Map<string, number>();
    for (const row of rows) sum.set(shareOf(row), (sum.get(shareOf(row)) ?? 0) + (row[basis] ?? 0));
    return sum;
  });
  return [...largest, ...REMAINDERS]
    .map((share) => ({ ...share, amounts: sums.map((sum) => Math.max(0, sum.get(share.id) ?? 0)) }))
    .filter(({ amounts }) => amounts.some((amount) => amount > 0));
}
