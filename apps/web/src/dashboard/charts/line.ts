import { formatCount, type Amount } from '../format/units.js';

export interface Line {
  id: string;
  label: string;
  /** The name of a colour in the theme, such as --series-0. */
  colour: string;
  /** An `area` is what was used, and a `bound` what was requested or allowed. */
  style: 'area' | 'plain' | 'bound';
  values: (number | null)[];
  average: number | null;
  href?: string;
  /** Its fraction of the range's total, in a breakdown whose parts add up. */
  share?: number;
}

export type Samples = Pick<Line, 'values' | 'average'>;

/** As many as the theme has colours for. */
export const MOST_LINES = 8;

export const seriesColour = (index: number): string => `--series-${index}`;

const looks = {
  Used: ['--series-0', 'area'],
  Received: ['--series-0', 'area'],
  Sent: ['--series-2', 'area'],
  CPU: ['--series-0', 'plain'],
  Memory: ['--series-1', 'plain'],
  IO: ['--series-3', 'plain'],
  Request: ['--series-1', 'bound'],
  Limit: ['--limit', 'bound'],
  Allocatable: ['--page-muted', 'bound'],
  Capacity: ['--page-muted', 'bound'],
} as const;

/** A component's own lines, which look the same in every chart. Those with no samples are left out. */
export function ownLines(series: Partial<Record<keyof typeof looks, Samples>>): Line[] {
  return Object.entries(looks).flatMap(([label, [colour, style]]) => {
    const samples = series[label as keyof typeof looks];
    return samples && samples.average !== null ? [{ ...samples, id: label, label, colour, style }] : [];
  });
}

export const isOwnLine = ({ id }: Line): boolean => Object.hasOwn(looks, id);

/** One part of a breakdown. Its total is its value times the seconds in which it was measured. */
export type Part = Omit<Line, 'colour' | 'style'> & { total: number | null };

/**
 * Parts go by their totals, since one that ran for a minute can have the highest average.
 * Colours go by id, so that parts which swap ranks keep theirs.
 */
export function partLines(parts: Part[], others?: Omit<Part, 'id'>): Line[] {
  const ranked = parts
    .filter(({ average }) => average !== null)
    .toSorted((a, b) => (b.total ?? 0) - (a.total ?? 0));
  const largest = ranked.slice(0, MOST_LINES);
  const ids = largest.map(({ id }) => id).sort();
  const lines = largest.map((part): Line => ({
    ...part,
    colour: seriesColour(ids.indexOf(part.id)),
    style: 'plain',
  }));
  const rest = others ?? sumOf(ranked.slice(MOST_LINES));
  // No part has an empty id.
  return rest && lines.length > 0
    ? [...lines, { ...rest, id: '', colour: '--page-muted', style: 'plain' }]
    : lines;
}

export const othersLabel = (count: number): string =>
  count === 1 ? '1 other' : `${formatCount(count)} others`;

function sumOf(parts: Part[]): (Samples & { label: string }) | undefined {
  if (!parts[0]) return undefined;
  const values = parts[0].values.map((_, step) => sumOfKnown(parts.map((part) => part.values[step])));
  const measuredSteps = values.filter((value) => value !== null).length;
  return {
    label: othersLabel(parts.length),
    values,
    average: (sumOfKnown(values) ?? 0) / (measuredSteps || 1),
  };
}

/** Null if no amount is known. */
export function sumOfKnown(amounts: Amount[]): number | null {
  return amounts.reduce<number | null>((sum, amount) => (amount == null ? sum : (sum ?? 0) + amount), null);
}
