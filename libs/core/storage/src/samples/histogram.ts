// Histograms of how long a container spent at each level of CPU use. Sums and peaks cannot give percentiles.
import { cpu } from '#core/processing/light';
import { orNaN } from '#platform/common';
import { packColumns, type PackedTable } from '../codec/packed-table.js';
import type { Slot } from '../rounds/slot.js';

export const HISTOGRAM_FIELD = cpu.seriesField('usageCores');

const STORED_PER_MILLICORE = 1000;
const GROWTH = 1.04;
const HIGHEST_MILLICORES = 2 ** 20;

/**
 * The inclusive upper bound of each bucket, in stored units: every whole millicore up to 50, then steps of at most 4%.
 * Bucket indexes are stored, so the bounds must not change.
 */
export const BUCKET_TOPS: readonly number[] = (() => {
  const tops = [];
  for (let top = 1; top < HIGHEST_MILLICORES; top = Math.max(top + 1, Math.floor(top * GROWTH))) {
    tops.push(top * STORED_PER_MILLICORE);
  }
  return [...tops, Infinity];
})();

export function bucketOf(value: number): number {
  let low = 0;
  for (let high = BUCKET_TOPS.length - 1; low < high;) {
    const middle = (low + high) >> 1;
    if ((BUCKET_TOPS[middle] ?? Infinity) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A sparse array of seconds, indexed by bucket. */
export type Histogram = (number | undefined)[];

export function addToBucket(histogram: Histogram, bucket: number, seconds: number): void {
  histogram[bucket] = (histogram[bucket] ?? 0) + seconds;
}

/** Adds a series' values, which are indexed by round. */
export function addToHistogram(
  histogram: Histogram,
  rounds: readonly Slot[],
  values: readonly number[],
): void {
  for (let round = 0; round < values.length; round++) {
    const value = orNaN(values[round]);
    if (!Number.isNaN(value)) addToBucket(histogram, bucketOf(value), rounds[round]?.seconds ?? 0);
  }
}

const ENTRY = { row: 0, bucket: 1, seconds: 2 };

/** Packs a rollup's histograms into a table with one entry for each non-empty bucket of each row. */
export function packHistograms(byRow: readonly (Histogram | undefined)[]): Buffer {
  const [rows, buckets, times]: [number[], number[], number[]] = [[], [], []];
  for (const [row, histogram] of byRow.entries()) {
    histogram?.forEach((seconds = 0, bucket) => {
      rows.push(row);
      buckets.push(bucket);
      times.push(seconds);
    });
  }
  return packColumns([rows, buckets, times]);
}

export type HistogramEntries = Record<keyof typeof ENTRY, readonly number[]>;

export const entriesOf = (table: PackedTable | undefined, rollupRows: number): HistogramEntries => ({
  row: table?.completeColumn(ENTRY.row, rollupRows) ?? [],
  bucket: table?.completeColumn(ENTRY.bucket, BUCKET_TOPS.length) ?? [],
  seconds: table?.completeColumn(ENTRY.seconds) ?? [],
});
