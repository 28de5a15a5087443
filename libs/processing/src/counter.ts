/** How long a measurement that the kubelet repeats still stands for the present. */
export const REPEAT_LIMIT_MS = 120_000;

export interface CounterReading {
  value: number;
  /** Milliseconds, on the node's clock. */
  time: number;
  startTime: number | undefined;
}

/** A rise per second; or `unknown` for a missing or stale sample; or `new` where there is no rate yet. */
export type CounterRate = number | 'unknown' | 'new';

/** Turns one counter's successive readings into rates. */
export class Counter {
  private baseline: CounterReading | undefined;
  private baselineCollectedAt = 0;
  private rate: number | undefined;

  constructor(private readonly zeroIsMissing = false) {}

  /** `collectedAt` is on our clock, in ms. */
  advance(reading: CounterReading, collectedAt: number): CounterRate {
    const baseline = this.baseline && !restarted(this.baseline, reading) ? this.baseline : undefined;
    if (this.zeroIsMissing && reading.value === 0) {
      if (baseline && baseline.value > 0) return 'unknown';
      // Nothing runs for minutes on no CPU at all; as a baseline, this 0 would turn a lifetime's use into a spike.
      if (reading.time - (reading.startTime ?? reading.time) > REPEAT_LIMIT_MS) return 'new';
    }
    if (baseline?.time === reading.time) {
      return collectedAt - this.baselineCollectedAt <= REPEAT_LIMIT_MS ? (this.rate ?? 'new') : 'unknown';
    }

    const continues = baseline && reading.time > baseline.time && reading.value >= baseline.value;
    this.rate = continues
      ? ((reading.value - baseline.value) * 1000) / (reading.time - baseline.time)
      : undefined;
    this.baseline = { ...reading, startTime: reading.startTime ?? baseline?.startTime };
    this.baselineCollectedAt = collectedAt;
    return this.rate ?? 'new';
  }
}

function restarted({ startTime: before }: CounterReading, { startTime: now }: CounterReading): boolean {
  return before !== undefined && now !== undefined && before !== now;
}
