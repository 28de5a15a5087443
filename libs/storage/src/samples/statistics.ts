export enum Statistic {
  AVERAGE = 'AVERAGE',
  MIN = 'MIN',
  MAX = 'MAX',
  LATEST = 'LATEST',
  TOTAL = 'TOTAL',
}

/** All that is kept of a stretch of samples. Values are as stored: whole numbers, times their field's scale. */
export interface Summary {
  seconds: number;
  /** Of each value times its seconds. */
  sum: number;
  min: number;
  max: number;
  latest: number;
  /** The slot of the newest sample, in ms since the epoch. */
  latestAt: number;
}

/** Samples and summaries may be added in any order. */
export class Statistics implements Summary {
  seconds = 0;
  sum = 0;
  min = Infinity;
  max = -Infinity;
  latest = NaN;
  latestAt = -Infinity;

  constructor(private readonly scale = 1) {}

  add(slot: number, seconds: number, value: number): void {
    this.seconds += seconds;
    this.sum += value * seconds;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    if (slot > this.latestAt) {
      this.latestAt = slot;
      this.latest = value;
    }
  }

  merge({ seconds, sum, min, max, latest, latestAt }: Summary): void {
    this.seconds += seconds;
    this.sum += sum;
    if (min < this.min) this.min = min;
    if (max > this.max) this.max = max;
    if (latestAt > this.latestAt) {
      this.latestAt = latestAt;
      this.latest = latest;
    }
  }

  /** In the field's own unit. */
  get(statistic: Statistic): number | null {
    return this.seconds === 0 ? null : this.scaled(statistic) / this.scale;
  }

  private scaled(statistic: Statistic): number {
    switch (statistic) {
      case Statistic.AVERAGE:
        // Rounding must not make the mean of equal values differ from them.
        return Math.min(this.max, Math.max(this.min, withoutNoise(this.sum) / this.seconds));
      case Statistic.MIN:
        return this.min;
      case Statistic.MAX:
        return this.max;
      case Statistic.LATEST:
        return this.latest;
      case Statistic.TOTAL:
        return withoutNoise(this.sum);
    }
  }
}

/** Past 2^53, the last digits of a sum depend on the order of its terms. */
const withoutNoise = (sum: number): number =>
  sum <= Number.MAX_SAFE_INTEGER ? sum : Number(sum.toPrecision(12));
