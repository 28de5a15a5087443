import { quote } from '../formatting.js';
import { labelValue } from '../matchers.js';
import type { Labels } from '../source.js';
import type { Budget } from './budget.js';
import { labelsKey, withLabel } from './labels.js';
import { groupRows, makeRow, mapColumns, type Row } from './rows.js';
import { invalidQuantile } from './statistics.js';

/** A bucket of a classic histogram. Its count includes those of the buckets below. */
interface Bucket {
  readonly bound: number;
  count: number;
}

/** A relative difference between counts that is only an error of rounding. */
const TOLERANCE = 1e-12;

function boundOf(labels: Labels): number {
  const text = labelValue(labels, 'le');
  return /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$|^[-+]?inf(inity)?$/i.test(text)
    ? Number(text.replace(/inf.*/i, 'Infinity'))
    : NaN;
}

export function forMetric(labels: Labels): string {
  return labels.__name__ ? ` for metric name ${quote(labels.__name__)}` : '';
}

/** Reads each histogram at each step. Its buckets are ascending, and end with +Inf. */
export async function mapHistograms(
  rows: Row[],
  budget: Budget,
  warn: (message: string) => void,
  read: (buckets: Bucket[], step: number, labels: Labels) => number,
): Promise<Row[]> {
  const valid = await budget.map(rows, (row) => {
    const bound = boundOf(row.labels);
    if (!Number.isNaN(bound)) return { ...row, labels: withLabel(row.labels, 'le', ''), bound };
    const text = quote(labelValue(row.labels, 'le'));
    warn(`bucket label "le" is missing or has a malformed value of ${text}${forMetric(row.labels)}`);
    return null;
  });
  const results: Row[] = [];
  for (const group of (await groupRows(valid, budget, labelsKey)).values()) {
    const [{ labels }] = group.sort((a, b) => a.bound - b.bound);
    const span = await mapColumns(group, budget, (column) => {
      const buckets: Bucket[] = [];
      for (let index = 0; index < column.count; index++) {
        const { bound } = group[column.rows[index] as number] as { bound: number };
        const count = column.values[index] as number;
        const last = buckets.at(-1);
        if (last?.bound === bound) last.count += count;
        else buckets.push({ bound, count });
      }
      return buckets.at(-1)?.bound === Infinity ? read(buckets, column.step, labels) : NaN;
    });
    results.push(makeRow(labels, true, span));
  }
  return results;
}

/** Raises each count that is below the one before, and says whether any was lower by more than rounding. */
export function makeMonotonic(buckets: Bucket[]): boolean {
  let wasWrong = false;
  let previous = -Infinity;
  for (const bucket of buckets) {
    const isSame =
      Math.abs(bucket.count - previous) / (Math.abs(bucket.count) + Math.abs(previous)) < TOLERANCE;
    wasWrong ||= !isSame && bucket.count < previous;
    if (isSame || bucket.count < previous) bucket.count = previous;
    previous = bucket.count;
  }
  return wasWrong;
}

export function bucketQuantile(q: number, buckets: Bucket[]): number {
  const invalid = invalidQuantile(q);
  if (invalid !== null) return invalid;
  const total = (buckets.at(-1) as Bucket).count;
  if (buckets.length < 2 || total === 0) return NaN;
  const rank = q * total;
  const index = buckets.findIndex(({ bound, count }) => count >= rank || bound === Infinity);
  const { bound, count } = buckets[index] as Bucket;
  const below = buckets[index - 1] ?? { bound: 0, count: 0 };
  if (bound === Infinity) return below.bound;
  if (index === 0 && bound <= 0) return bound;
  return below.bound + (bound - below.bound) * ((rank - below.count) / (count - below.count));
}

export function bucketFraction(lower: number, upper: number, buckets: Bucket[]): number {
  const total = (buckets.at(-1) as Bucket).count;
  if (total === 0 || Number.isNaN(lower) || Number.isNaN(upper)) return NaN;
  if (lower >= upper) return 0;
  const rankOf = (value: number) => {
    const index = buckets.findIndex(({ bound }) => bound > value);
    const bucket = buckets[index];
    if (!bucket) return total;
    const below = buckets[index - 1] ?? { bound: bucket.bound > 0 ? 0 : -Infinity, count: 0 };
    if (value <= below.bound) return below.count;
    if (below.bound === -Infinity) return bucket.count;
    return (
      below.count + ((bucket.count - below.count) * (value - below.bound)) / (bucket.bound - below.bound)
    );
  };
  return (Math.min(rankOf(upper), total) - Math.min(rankOf(lower), total)) / total;
}
