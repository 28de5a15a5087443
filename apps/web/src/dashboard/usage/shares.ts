import { MOST_LINES, seriesColour } from '../charts/line.js';
import type { Period, Row } from './operations.js';
import { keyOf, kindNames, namesOf } from './wording.js';

export type Measure = 'cost' | 'allocatedCoreHours' | 'allocatedGibHours';

export interface Share {
  id: string;
  label: string;
  /** The name of a colour in the theme. */
  colour: string;
  /** One for each period. */
  amounts: number[];
}

const RESTS = [
  { id: 'GROUP', label: 'Others', colour: '--share-others' },
  { id: 'UNLABELLED', label: kindNames.UNLABELLED, colour: '--page-muted' },
  { id: 'IDLE', label: kindNames.IDLE, colour: '--line' },
];

/** The largest groups over all the periods, then the rest by kind. Idle that is negative has no share. */
export function sharesOf(periods: readonly Period[], measure: Measure): Share[] {
  const groups = new Map<string, { id: string; label: string; amount: number }>();
  for (const row of periods.flatMap(({ rows }) => rows).filter(({ kind }) => kind === 'GROUP')) {
    const id = keyOf(row);
    groups.set(id, {
      id,
      label: namesOf(row).join(' / '),
      amount: (groups.get(id)?.amount ?? 0) + (row[measure] ?? 0),
    });
  }
  const largest = [...groups.values()]
    .sort((a, b) => b.amount - a.amount)
    .slice(0, MOST_LINES)
    .map(({ id, label }, index) => ({ id, label, colour: seriesColour(index) }));
  const named = new Set(largest.map(({ id }) => id));
  const shareOf = (row: Row): string => (named.has(keyOf(row)) ? keyOf(row) : row.kind);

  const sums = periods.map(({ rows }) => {
    const sum = new Map<string, number>();
    for (const row of rows) sum.set(shareOf(row), (sum.get(shareOf(row)) ?? 0) + (row[measure] ?? 0));
    return sum;
  });
  return [...largest, ...RESTS]
    .map((share) => ({ ...share, amounts: sums.map((sum) => Math.max(0, sum.get(share.id) ?? 0)) }))
    .filter(({ amounts }) => amounts.some((amount) => amount > 0));
}
