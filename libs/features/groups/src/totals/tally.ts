import type { SeriesField } from '#core/processing';
import { Statistic } from '#core/storage';

/** Returns a ratio of two sums. A share of some events is 0 while there are no events. */
export function quotient(field: SeriesField, dividend: number, divisor: number): number {
  if (divisor > 0) return dividend / divisor;
  return field.kind === 'ratio' && field.weighted && divisor === 0 ? 0 : NaN;
}

/** The statistics of one group in one step, or in the whole window. Values are in the field's own unit. */
export class Tally {
  /** The time in which the group had a value. */
  seconds = 0;
  /** The time in which it had members, but one of them made the sum unknown. */
  unknownSeconds = 0;
  latestAt = -Infinity;
  private latest = NaN;
  private min = Infinity;
  private max = -Infinity;
  /** Value times seconds. For a ratio, that of the dividend. */
  private total = 0;
  private divisorTotal = 0;

  add(time: number, seconds: number, value: number, total: number, divisorTotal: number): void {
    this.seconds += seconds;
    this.total += total;
    this.divisorTotal += divisorTotal;
    this.min = Math.min(this.min, value);
    this.max = Math.max(this.max, value);
    if (time <= this.latestAt) return;
    this.latestAt = time;
    this.latest = value;
  }

  /**
   * Returns the time that the average is taken over. For a sum, that is all the time in which the group's clusters were
   * measured, so that the averages of groups add up.
   */
  measuredSeconds(field: SeriesField, clusterSeconds: () => number): number {
    if (this.seconds === 0 || field.kind === 'ratio' || field.worstMember) return this.seconds;
    return Math.max(this.seconds, clusterSeconds() - this.unknownSeconds);
  }

  get(field: SeriesField, statistic: Statistic, clusterSeconds: () => number): number | null {
    if (this.seconds === 0) return null;
    if (statistic === Statistic.MIN) return this.min;
    if (statistic === Statistic.MAX) return this.max;
    if (statistic === Statistic.LATEST) return this.latest;
    const total =
      field.kind === 'ratio' ? quotient(field, this.total, this.divisorTotal) * this.seconds : this.total;
    if (statistic === Statistic.TOTAL) return total;
    // Rounding must not make the mean of equal values differ from them.
    const seconds = this.measuredSeconds(field, clusterSeconds);
    return this.min === this.max && seconds === this.seconds ? this.min : total / seconds;
  }
}
