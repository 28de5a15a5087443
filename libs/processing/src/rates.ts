import { Counter } from './counter.js';
import type { Resource } from './fields.js';
import { OVERRULED, WHOLE, type Row } from './sample.js';

/** A subject that one scrape leaves out is often back in the next, so its baselines outlast it a little. */
const KEEP_BASELINES_MS = 600_000;

interface Baselines {
  /** In the order of the resource's rates. */
  counters: Counter[];
  usedAt: number;
}

/** The baselines of all the counters on one node. */
export class Rates {
  private readonly baselines = new Map<string, Baselines>();

  /** Adds its rates to a reading. Returns whether one is absent only because it is too early to have it. */
  addTo(resource: Resource, row: Row, collectedAt: number): boolean {
    const { counters } = this.baselinesOf(resource, row, collectedAt);
    const { time, startTime, values } = row;
    let tooEarly = false;
    for (const [index, { name, of, divisor = 1 }] of resource.rates.entries()) {
      const value = values[of];
      const rate =
        value === undefined || time === undefined
          ? 'new'
          : counters[index]?.advance({ value, time, startTime }, collectedAt);
      if (typeof rate === 'number') values[name] = rate / divisor;
      tooEarly ||= rate === 'new';
    }
    return tooEarly;
  }

  forgetUnused(now: number): void {
    for (const [key, { usedAt }] of this.baselines) {
      if (Math.abs(now - usedAt) > KEEP_BASELINES_MS) this.baselines.delete(key);
    }
  }

  private baselinesOf(resource: Resource, { subject, device }: Row, now: number): Baselines {
    const key = `${resource.name}\n${subject.key}\n${device === OVERRULED ? WHOLE : device}`;
    let baselines = this.baselines.get(key);
    if (!baselines) {
      baselines = { counters: resource.rates.map((rate) => new Counter(rate.zeroIsMissing)), usedAt: now };
      this.baselines.set(key, baselines);
    }
    baselines.usedAt = now;
    return baselines;
  }
}
