import { TimeSlice } from '#platform/common';
import { PromqlError } from '../errors.js';
import type { QueryLimits } from '../query.js';

/** Work is counted in samples. Reading the clock costs as much as dozens of them. */
export const WORK_BETWEEN_CHECKS = 20_000;
/** The work on a series' labels. */
export const SERIES_WORK = 100;
/** Short arrays are cut from one buffer, because a buffer of their own takes longer than filling them. */
const SLAB_LENGTH = 8192;

/** Keeps one query within its limits, and lets other work run between its slices of time. */
export class Budget {
  /** The samples that the query holds now. */
  samples = 0;
  private series = 0;
  private work = 0;
  private slab = new Float64Array(0);
  private slabUsed = 0;
  private readonly slice = new TimeSlice();

  constructor(
    private readonly limits: QueryLimits,
    readonly signal: AbortSignal,
  ) {}

  hold(series: number, samples: number): void {
    const { maxSeries, maxSamples } = this.limits;
    if ((this.series += series) > maxSeries) {
      throw new PromqlError(
        'execution',
        `the query selects more than ${maxSeries} series; add label matchers`,
      );
    }
    if ((this.samples += samples) > maxSamples) {
      const advice = 'add label matchers, shorten the range or lengthen the step';
      throw new PromqlError(
        'execution',
        `the query would load more than ${maxSamples} samples into memory; ${advice}`,
      );
    }
  }

  /** Gives an array of zeros. */
  allocate(length: number): Float64Array {
    this.hold(0, length);
    this.work += length;
    if (length <= 8 || length > SLAB_LENGTH / 8) return new Float64Array(length);
    if (this.slabUsed + length > this.slab.length) {
      this.slab = new Float64Array(SLAB_LENGTH);
      this.slabUsed = 0;
    }
    return this.slab.subarray(this.slabUsed, (this.slabUsed += length));
  }

  count(work: number): void {
    this.work += work;
  }

  /** Counts work, and says whether the caller must `pause`. */
  spend(work: number): boolean {
    if ((this.work += work) < WORK_BETWEEN_CHECKS) return false;
    this.work = 0;
    return this.slice.isUsedUp();
  }

  async pause(): Promise<void> {
    await this.slice.yield();
    this.signal.throwIfAborted();
  }

  /** Visits each item. A visit must `count` any long work other than filling what it allocates. */
  async each<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
    for (const item of items) {
      visit(item);
      if (this.spend(SERIES_WORK)) await this.pause();
    }
  }

  /** Leaves out the items for which the result is null. */
  async map<Item, Result>(items: Iterable<Item>, convert: (item: Item) => Result | null): Promise<Result[]> {
    const results: Result[] = [];
    await this.each(items, (item) => {
      const result = convert(item);
      if (result !== null) results.push(result);
    });
    return results;
  }
}
