import { nulls } from '../codec/column.js';
import type { Span } from '../rounds/slot.js';

/** Marks a sum that is unknown because a member has no value. Adding to it has no effect. */
export const INCOMPLETE = -Infinity;

/** The heap that a group takes besides its key and its numbers. */
const GROUP_BYTES = 120;

/** One field, summed for each group of components. The span is divided into buckets: rounds, hours or days. */
export class Sums implements Span {
  /** For each bucket, the longest time for which any component was measured. */
  readonly seconds: number[];
  /** For each bucket, the stored value times seconds. NaN if no member has a value, or else perhaps INCOMPLETE. */
  readonly byGroup = new Map<string, number[]>();

  constructor(
    readonly start: number,
    readonly end: number,
    readonly bucketMs: number,
  ) {
    this.seconds = nulls(Math.ceil((end - start) / bucketMs)).fill(0);
  }

  get bytes(): number {
    let bytes = 0;
    for (const key of this.byGroup.keys()) bytes += GROUP_BYTES + key.length + 8 * this.seconds.length;
    return bytes;
  }

  bucketAt(time: number): number {
    return Math.floor((time - this.start) / this.bucketMs);
  }

  /** Notes that some component was measured for this long. */
  measure(bucket: number, seconds: number): void {
    this.seconds[bucket] = Math.max(this.seconds[bucket] ?? 0, seconds);
  }

  /** Returns a group's sums, and adds the group if it is new. */
  of(group: string): number[] {
    let sums = this.byGroup.get(group);
    if (!sums) this.byGroup.set(group, (sums = nulls(this.seconds.length)));
    return sums;
  }

  /** Returns a copy with room for later buckets. */
  extendedTo(end: number): Sums {
    const copy = new Sums(this.start, end, this.bucketMs);
    const copyInto = (target: number[], source: readonly number[]): void =>
      source.forEach((value, bucket) => (target[bucket] = value));
    copyInto(copy.seconds, this.seconds);
    for (const [group, sums] of this.byGroup) copyInto(copy.of(group), sums);
    return copy;
  }
}
