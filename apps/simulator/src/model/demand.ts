import { draw, drift } from './random.js';
import { DAY, HOUR, MINUTE, SECOND } from './units.js';

// Each swing is the most, as a share of the mean, that its term adds to or takes from the rate. With what
// bursts borrow they come to less than 1, which is why no counter ever falls.
const MAX_DAILY_SWING = 0.45;
const SLOW = { period: 40 * MINUTE, swing: 0.15 };
const MEDIUM = { period: 4 * MINUTE, swing: 0.12 };
const FAST = { period: 23 * SECOND, swing: 0.22 };
const BURST = { every: 5 * HOUR, lasts: 6 * MINUTE, height: 1.5 };

/** No rate is above this many times its mean. */
export const PEAK_OVER_MEAN = 3.5;

const RADIANS_PER_MS = (2 * Math.PI) / DAY;

/** How hard a workload is driven over time, with a mean of 1. Its replicas share all but the quick noise. */
export class Demand {
  constructor(
    private readonly seed: number,
    /** From 0, the same by day and night, to 1. */
    private readonly liveliness: number,
    /** Milliseconds after midnight UTC. */
    private readonly peakAt: number,
  ) {}

  /** 1 at the daily peak of the liveliest, -1 at its trough. */
  tideAt(time: number): number {
    return this.liveliness * Math.cos(((time - this.peakAt) % DAY) * RADIANS_PER_MS);
  }

  /** The integral of demand, in seconds: a counter is this times its mean rate. */
  work(noiseSeed: number, from: number, to: number): number {
    return (to - from + (this.lead(noiseSeed, to) - this.lead(noiseSeed, from))) / SECOND;
  }

  /** How far the integral is ahead of steady demand, in ms. */
  private lead(noiseSeed: number, time: number): number {
    const daily =
      (MAX_DAILY_SWING * Math.sin(((time - this.peakAt) % DAY) * RADIANS_PER_MS)) / RADIANS_PER_MS;
    return (
      this.liveliness * (daily + this.burstLead(time)) +
      SLOW.swing * SLOW.period * drift(this.seed, time, SLOW.period) +
      MEDIUM.swing * MEDIUM.period * drift(~noiseSeed, time, MEDIUM.period) +
      FAST.swing * FAST.period * drift(noiseSeed, time, FAST.period)
    );
  }

  private burstLead(time: number): number {
    const window = Math.floor(time / BURST.every);
    const elapsed = time - window * BURST.every;
    const start = draw(~this.seed, window) * (BURST.every - BURST.lasts);
    const done = Math.min(Math.max(elapsed - start, 0), BURST.lasts);
    return BURST.height * (done - (BURST.lasts * elapsed) / BURST.every);
  }
}
