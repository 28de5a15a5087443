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

/** The largest parts of a whole. Colours go by id, so that parts which swap ranks keep theirs. */
export function partLines(parts: Omit<Line, 'colour' | 'style'>[]): Line[] {
  const largest = parts
    .filter(({ average }) => average !== null)
    .toSorted((a, b) => (b.average ?? 0) - (a.average ?? 0))
    .slice(0, MOST_LINES);
  const ids = largest.map(({ id }) => id).sort();
  return largest.map((part) => ({ ...part, colour: seriesColour(ids.indexOf(part.id)), style: 'plain' }));
}
