import { formatCount, type Amount } from '../format/units.js';

export interface ChartLine {
  id: string;
  label: string;
  /** The name of a CSS color variable, such as --series-0. */
  color: string;
  /** `area` is for usage, `bound` for a request, limit or capacity, and `bars` for a count of events in each step. */
  style: 'area' | 'plain' | 'bound' | 'bars';
  values: (number | null)[];
  /** For a count of events, their number over the range. */
  average: number | null;
  href?: string;
  /** This line's fraction of the total over the range, in a breakdown whose parts add up. */
  share?: number;
}

export type LineValues = Pick<ChartLine, 'values' | 'average'>;

/** The theme has this many series colors. */
export const MAX_CHART_LINES = 8;

export const seriesColor = (index: number): string => `--series-${index}`;

const STANDARD_LINES = {
  Used: ['--series-0', 'area'],
  Received: ['--series-0', 'area'],
  Sent: ['--series-2', 'area'],
  Throttled: ['--series-0', 'area'],
  Read: ['--series-0', 'area'],
  Written: ['--series-2', 'area'],
  'Working set': ['--series-0', 'area'],
  RSS: ['--series-3', 'plain'],
  'Page cache': ['--series-2', 'plain'],
  'Receive drops': ['--series-0', 'plain'],
  'Send drops': ['--series-2', 'plain'],
  'Receive errors': ['--series-1', 'plain'],
  'Send errors': ['--series-4', 'plain'],
  Ready: ['--series-3', 'area'],
  Pending: ['--series-1', 'plain'],
  Desired: ['--page-muted', 'bound'],
  Restarts: ['--limit', 'bars'],
  CPU: ['--series-0', 'plain'],
  Memory: ['--series-1', 'plain'],
  IO: ['--series-3', 'plain'],
  Requested: ['--series-1', 'area'],
  Request: ['--series-1', 'bound'],
  Limit: ['--limit', 'bound'],
  Allocatable: ['--page-muted', 'bound'],
  Capacity: ['--page-muted', 'bound'],
} as const;

/**
 * Builds the standard lines (Used, Request, Limit and so on), which look the same in every chart. Series without
 * samples are omitted.
 */
export function standardLines(series: Partial<Record<keyof typeof STANDARD_LINES, LineValues>>): ChartLine[] {
  return Object.entries(STANDARD_LINES).flatMap(([label, [color, style]]) => {
    const samples = series[label as keyof typeof STANDARD_LINES];
    return samples && samples.average !== null ? [{ ...samples, id: label, label, color, style }] : [];
  });
}

export const isStandardLine = ({ id }: ChartLine): boolean => Object.hasOwn(STANDARD_LINES, id);

/** One part of a breakdown. `total` is its value multiplied by the seconds for which it was measured. */
export type BreakdownPart = Omit<ChartLine, 'color' | 'style'> & { total: number | null };

/**
 * Builds a line for each of the largest parts, and one for the rest. Parts are ranked by total, because one that ran
 * for a minute can have the highest average. Colors are assigned by id, so that parts keep theirs when they swap
 * ranks.
 */
export function breakdownLines(parts: BreakdownPart[], others?: Omit<BreakdownPart, 'id'>): ChartLine[] {
  const ranked = parts
    .filter(({ average }) => average !== null)
    .toSorted((a, b) => (b.total ?? 0) - (a.total ?? 0));
  const largest = ranked.slice(0, MAX_CHART_LINES);
  const ids = largest.map(({ id }) => id).sort();
  const lines = largest.map((part): ChartLine => ({
    ...part,
    color: seriesColor(ids.indexOf(part.id)),
    style: 'plain',
  }));
  const rest = others ?? sumOf(ranked.slice(MAX_CHART_LINES));
  // The empty id cannot clash with the id of a part.
  return rest && lines.length > 0
    ? [...lines, { ...rest, id: '', color: '--page-muted', style: 'plain' }]
    : lines;
}

export const othersLabel = (count: number): string =>
  count === 1 ? '1 other' : `${formatCount(count)} others`;

function sumOf(parts: BreakdownPart[]): (LineValues & { label: string }) | undefined {
  if (!parts[0]) return undefined;
  const values = parts[0].values.map((_, step) => sumOfKnown(parts.map((part) => part.values[step])));
  const measuredSteps = values.filter((value) => value !== null).length;
  return {
    label: othersLabel(parts.length),
    values,
    average: (sumOfKnown(values) ?? 0) / (measuredSteps || 1),
  };
}

/** Sums the amounts that are known. Returns null if none is. */
export function sumOfKnown(amounts: Amount[]): number | null {
  return amounts.reduce<number | null>((sum, amount) => (amount == null ? sum : (sum ?? 0) + amount), null);
}
