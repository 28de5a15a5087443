// A grid is the list of times that a cluster's series share within one read.
import type { RoundSummary } from '#core/storage';
import type { Labels, Series, SeriesSelection } from '../engine/source.js';

/** How long Prometheus takes a sample to be current. */
export const LOOKBACK_MS = 300_000;
/** The next round may begin halfway into its slot and take most of an interval. */
const CURRENT_FOR_SLOTS = 3;

/** A round, or an hour whose samples have expired. */
export interface Period extends Pick<RoundSummary, 'start' | 'seconds'> {
  round?: RoundSummary;
  /** The time since the previous round began, in ms. */
  sincePreviousMs: number;
  isRollup?: boolean;
}

export const currentForMs = ({ seconds, isRollup }: Period): number =>
  isRollup ? seconds * 1000 : Math.max(LOOKBACK_MS, CURRENT_FOR_SLOTS * seconds * 1000);

const NO_SAMPLES = new Float64Array(0);

export const withoutSamples = (labels: Labels): Series => ({ labels, times: NO_SAMPLES, values: NO_SAMPLES });

export class Grid {
  /** The start of each period, ascending. */
  readonly times: Float64Array;
  private readonly lookbackMs: number;
  /** The times at which a period's samples stop being current although `lookbackMs` has not passed. */
  private readonly expiries: number[] = [];

  constructor(readonly periods: readonly Period[]) {
    this.times = Float64Array.from(periods, ({ start }) => start);
    this.lookbackMs = periods.reduce((most, period) => Math.max(most, currentForMs(period)), LOOKBACK_MS);
    periods.forEach((period, index) => {
      const expiry = period.start + currentForMs(period);
      if (currentForMs(period) < this.lookbackMs && expiry < (periods[index + 1]?.start ?? Infinity))
        this.expiries.push(expiry);
    });
  }

  /** Returns how many periods start before a time. */
  countBefore(time: number): number {
    let low = 0;
    let high = this.times.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.times[middle] as number) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * Makes a series from the values of the periods from the index `from` on, and takes over the array. A period without
   * a value, or with NaN, ends the series. Returns null if there is no value at all.
   */
  series(labels: Labels, values: Float64Array, from = 0): Series | null {
    const ends: number[] = [];
    let first = -1;
    let last = -1;
    let count = 0;
    for (let index = 0; index < values.length; index++) {
      if (!Number.isNaN(values[index])) {
        if (count++ === 0) first = index;
        last = index;
      } else if (count > 0 && last === index - 1) ends.push(this.times[from + index] as number);
    }
    if (count === 0) return null;
    const after = this.times[from + values.length];
    if (last === values.length - 1 && after !== undefined) ends.push(after);
    let times = count === this.times.length ? this.times : this.times.subarray(from + first, from + last + 1);
    let known = count === values.length ? values : values.subarray(first, last + 1);
    if (count < known.length) {
      times = times.filter((_, index) => !Number.isNaN(known[index]));
      known = known.filter((value) => !Number.isNaN(value));
    }
    if (this.expiries.length > 0) ends.push(...this.expiries);
    const lookbackMs = this.lookbackMs > LOOKBACK_MS ? this.lookbackMs : undefined;
    return { labels, times, values: known, ends: ends.sort((a, b) => a - b), lookbackMs };
  }
}

/**
 * Leaves out the periods that no step reads. A step reads those in its window. Without a window it reads the newest
 * one, and `rate` may need two.
 */
export function readBySteps(
  periods: readonly Period[],
  { endMs, hints: { stepMs, rangeMs } }: Pick<SeriesSelection, 'endMs' | 'hints'>,
): Period[] {
  const newest = rangeMs > 0 ? 2 : 1;
  return periods.filter(({ start }, index) => {
    const nextStep = stepMs > 0 ? endMs - Math.floor((endMs - start) / stepMs) * stepMs : endMs;
    return nextStep - start < rangeMs || (periods[index + newest]?.start ?? Infinity) > nextStep;
  });
}
