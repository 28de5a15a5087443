import { orNaN } from '#platform/common';
import { knownOr } from './fields.js';

/** How long a rate stays valid while the kubelet repeats the same measurement. */
export const REPEAT_LIMIT_MS = 120_000;

/** `advance` returns this when there is no rate yet. A real rate is never negative. */
export const TOO_EARLY = -1;

// Offsets into each counter's state: its baseline (the previous reading), when that was collected, and the last rate.
const VALUE = 0;
const TIME = 1;
const START_TIME = 2;
const COLLECTED_AT = 3;
const RATE = 4;
/** When `advance` was last called, on kubetide's clock. */
const USED_AT = 5;
const STATE_SIZE = 6;

const GROWTH = 1.25;

/** The times of a reading, in ms since the epoch on the node's clock. `startTime` is NaN if unknown. */
export interface ReadingTimes {
  time: number;
  startTime: number;
}

/**
 * Turns successive readings of numbered counters into rates. The state is one typed array, because the largest clusters
 * have two million counters.
 */
export class Counters {
  private state: Float64Array;

  constructor(private count = 0) {
    this.state = new Float64Array(count * STATE_SIZE).fill(NaN);
  }

  /** Adds counters without baselines, and returns the number of the first. */
  add(count: number): number {
    const first = this.count;
    this.count += count;
    if (this.count * STATE_SIZE > this.state.length) {
      const smaller = this.state;
      this.state = new Float64Array(Math.ceil(this.count * GROWTH) * STATE_SIZE).fill(NaN);
      this.state.set(smaller);
    }
    return first;
  }

  /** When any of these counters last advanced, on kubetide's clock. It is -Infinity if none has. */
  usedAt(first: number, count: number): number {
    let latest = -Infinity;
    for (let counter = first; counter < first + count; counter++)
      latest = Math.max(latest, knownOr(this.at(counter * STATE_SIZE + USED_AT), latest));
    return latest;
  }

  /** Forgets the baselines of these counters. */
  reset(first: number, count: number): void {
    this.state.fill(NaN, first * STATE_SIZE, (first + count) * STATE_SIZE);
  }

  /**
   * Records a reading, and returns the increase per second. Returns TOO_EARLY without a usable baseline, and NaN for a
   * missing or stale sample.
   */
  advance(
    counter: number,
    value: number,
    { time, startTime }: ReadingTimes,
    collectedAt: number,
    zeroIsMissing = false,
  ): number {
    const { state } = this;
    const base = counter * STATE_SIZE;
    state[base + USED_AT] = collectedAt;
    // Every comparison with NaN is false. So an unknown startTime does not count as a restart, and without a baseline
    // there is no rate.
    const restarted = Math.abs(startTime - this.at(base + START_TIME)) > 0;
    const before = restarted ? NaN : this.at(base + VALUE);
    const elapsedMs = restarted ? NaN : time - this.at(base + TIME);

    if (zeroIsMissing && value === 0) {
      if (before > 0) return NaN;
      // Nothing runs for minutes without using CPU. As a baseline, this 0 would turn all past usage into one spike.
      if (time - startTime > REPEAT_LIMIT_MS) return TOO_EARLY;
    }
    if (elapsedMs === 0)
      return collectedAt - this.at(base + COLLECTED_AT) <= REPEAT_LIMIT_MS ? this.at(base + RATE) : NaN;

    const rate = elapsedMs > 0 && value >= before ? ((value - before) * 1000) / elapsedMs : TOO_EARLY;
    state[base + VALUE] = value;
    state[base + TIME] = time;
    state[base + START_TIME] = knownOr(startTime, this.at(base + START_TIME));
    state[base + COLLECTED_AT] = collectedAt;
    state[base + RATE] = rate;
    return rate;
  }

  private at(offset: number): number {
    return orNaN(this.state[offset]);
  }
}
