import type { SeriesField } from '#core/processing';
import { orNaN } from '#platform/common';
import type { Slot } from '../rounds/slot.js';

export enum Statistic {
  AVERAGE = 'AVERAGE',
  MIN = 'MIN',
  MAX = 'MAX',
  LATEST = 'LATEST',
  TOTAL = 'TOTAL',
}

/** A statistic, or the slot of the newest sample. */
export type Figure = Statistic | 'LATEST_AT';

/** A summary of consecutive samples. Values are in stored units: integers, multiplied by their field's scale. */
export interface Aggregate {
  seconds: number;
  /** The sum of each value times its seconds. For a count of events, the sum of the values. */
  sum: number;
  min: number;
  max: number;
  latest: number;
  /** The slot of the newest sample, in ms since the epoch. */
  latestAt: number;
  /** For a weighted ratio, the sum of each divisor times its seconds. For any other field, 0. */
  weight: number;
  /** The sum of each value times its part of `weight`. */
  weightedSum: number;
}

/** The properties of a field that its statistics depend on. */
export type Measure = Pick<SeriesField, 'scale' | 'countOf'>;

/** Accumulates samples and aggregates, which may be added in any order. */
export class Statistics implements Aggregate {
  seconds = 0;
  sum = 0;
  min = Infinity;
  max = -Infinity;
  latest = NaN;
  latestAt = -Infinity;
  weight = 0;
  weightedSum = 0;

  constructor(public measure: Measure = {}) {}

  /** Adds the rounds with indexes from `from` up to, but excluding, `to`. `values` and `weights` are indexed by round. */
  add(
    rounds: readonly Slot[],
    values: readonly number[],
    from = 0,
    to = rounds.length,
    weights?: readonly number[],
  ): void {
    let { seconds, sum, min, max } = this;
    const isCount = this.measure.countOf !== undefined;
    let newest = -1;
    for (let round = from; round < to; round++) {
      const value = orNaN(values[round]);
      if (Number.isNaN(value)) continue;
      const length = rounds[round]?.seconds ?? 0;
      seconds += length;
      sum += isCount ? value : value * length;
      if (value < min) min = value;
      if (value > max) max = value;
      newest = round;
      if (!weights) continue;
      const weight = (weights[round] ?? 0) * length;
      this.weight += weight;
      this.weightedSum += value * weight;
    }
    if (newest < 0) return;
    this.seconds = seconds;
    this.sum = sum;
    this.min = min;
    this.max = max;
    const start = rounds[newest]?.start ?? -Infinity;
    if (start > this.latestAt) {
      this.latestAt = start;
      this.latest = orNaN(values[newest]);
    }
  }

  merge({ seconds, sum, min, max, latest, latestAt, weight, weightedSum }: Aggregate): void {
    this.seconds += seconds;
    this.sum += sum;
    this.weight += weight;
    this.weightedSum += weightedSum;
    if (min < this.min) this.min = min;
    if (max > this.max) this.max = max;
    if (latestAt > this.latestAt) {
      this.latestAt = latestAt;
      this.latest = latest;
    }
  }

  /** Returns a statistic in the field's own unit, or null if there are no samples. */
  get(statistic: Statistic): number | null {
    return this.seconds === 0 ? null : this.scaled(statistic) / (this.measure.scale ?? 1);
  }

  figure(figure: Figure): number | null {
    if (figure !== 'LATEST_AT') return this.get(figure);
    return this.seconds === 0 ? null : this.latestAt;
  }

  private mean(): number {
    return this.weight > 0
      ? roundInexactSum(this.weightedSum) / this.weight
      : roundInexactSum(this.sum) / this.seconds;
  }

  private scaled(statistic: Statistic): number {
    switch (statistic) {
      case Statistic.AVERAGE:
        // The average is the default statistic, and what people want of a count is its sum.
        if (this.measure.countOf !== undefined) return this.sum;
        // Rounding must not make the mean of equal values differ from them.
        return Math.min(this.max, Math.max(this.min, this.mean()));
      case Statistic.MIN:
        return this.min;
      case Statistic.MAX:
        return this.max;
      case Statistic.LATEST:
        return this.latest;
      case Statistic.TOTAL:
        return roundInexactSum(this.sum);
    }
  }
}

/** Above 2^53, the last digits of a sum depend on the order of its terms, so they are rounded away. */
export const roundInexactSum = (sum: number): number =>
  sum <= Number.MAX_SAFE_INTEGER ? sum : Number(sum.toPrecision(12));
