export enum Statistic {
  AVERAGE = 'AVERAGE',
  MIN = 'MIN',
  MAX = 'MAX',
  LATEST = 'LATEST',
  TOTAL = 'TOTAL',
}

/** What is kept of the samples in one stretch of time. They may be added in any order. */
export class Statistics {
  seconds = 0;
  /** The slot of the newest sample, in ms since the epoch. */
  latestAt = -Infinity;
  private latest = NaN;
  private total = 0;
  private min = Infinity;
  private max = -Infinity;

  add(slot: number, seconds: number, value: number): void {
    this.seconds += seconds;
    this.total += value * seconds;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    if (slot > this.latestAt) {
      this.latestAt = slot;
      this.latest = value;
    }
  }

  get(statistic: Statistic): number | null {
    if (this.seconds === 0) return null;
    switch (statistic) {
      case Statistic.AVERAGE:
        // Rounding must not make the mean of equal values differ from them.
        return Math.min(this.max, Math.max(this.min, withoutNoise(this.total / this.seconds)));
      case Statistic.MIN:
        return this.min;
      case Statistic.MAX:
        return this.max;
      case Statistic.LATEST:
        return this.latest;
      case Statistic.TOTAL:
        return withoutNoise(this.total);
    }
  }
}

/** The last digits of a long sum depend on the order of its terms, which would reorder equal ranks between pages. */
const withoutNoise = (value: number): number =>
  Number.isInteger(value) ? value : Number(value.toPrecision(12));
