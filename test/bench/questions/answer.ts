import { mean } from '../harness/statistics.js';
import type { Figure } from './figures.js';

/** The values of one figure of one component, in kubetide's units and without nulls. */
export interface Entry {
  figure: Figure;
  component: string;
  values: number[];
}

/** The same for a namespace whether or not it is said to be in itself. */
export const componentKey = (namespace?: string | null, name?: string): string =>
  `${namespace ?? name ?? ''}/${name ?? namespace ?? ''}`;

/** Sums may be added up in another order. */
const GAUGE_TOLERANCE = 1e-9;
/** Of a rate's mean: kubetide divides by the time between measurements, and the peers by that between scrapes. */
export const RATE_TOLERANCE = 0.05;

const near = (ours: number, theirs: number, tolerance: number) =>
  Math.abs(ours - theirs) <= tolerance * Math.max(Math.abs(ours), Math.abs(theirs));

function agree({ figure, values: ours }: Entry, { values: theirs }: Entry): boolean {
  if (ours.length !== theirs.length) return false;
  if (figure.counter) return near(mean(ours), mean(theirs), RATE_TOLERANCE);
  return ours.every((value, index) => near(value, theirs[index] ?? NaN, GAUGE_TOLERANCE));
}

/** In a ranking, a component that one side lacks must be a tie with that side's last. */
export function disagreements(ours: Entry[], theirs: Entry[], { ranking = false } = {}): string[] {
  if (ours.length === 0 || ours.length !== theirs.length) {
    return [`${ours.length} series against ${theirs.length}`];
  }
  const unmatched = (entries: Entry[], others: Entry[]) => {
    const last = ranking ? others.toSorted((a, b) => mean(a.values) - mean(b.values))[0] : undefined;
    return entries.flatMap((entry) => {
      const { figure, component, values } = entry;
      const other = others.find((other) => other.figure === figure && other.component === component) ?? last;
      if (other && agree(entry, other)) return [];
      return `${figure.field} ${component}: ${values.join(' ')} against ${other?.values.join(' ') ?? 'nothing'}`;
    });
  };
  return [...unmatched(ours, theirs), ...unmatched(theirs, ours)];
}
