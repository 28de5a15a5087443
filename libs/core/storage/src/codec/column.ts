// Encodes one column of integers, in which NaN means null. docs/internals/storage-format.md has the format. Every
// stored value passes through these loops, so they do not allocate per value.
import { orNaN } from '#platform/common';
import { DamagedDataError, type ByteReader, type ByteWriter } from './bytes.js';

const CONSTANT = 0;
const DELTAS = 1;
const DOUBLES = 2;

/** If all values are below this, the zigzag encoding of any difference is exact in a double. */
const DELTA_LIMIT = 2 ** 51;

/** The most rows, names or columns in a table. It bounds the memory that a damaged blob can make a reader allocate. */
export const MAX_ROWS = 2 ** 22;

export type Column = ArrayLike<number>;

const NULLS = new Array<number>(4096).fill(NaN);

/**
 * Returns a new array of NaN. V8 keeps its numbers unboxed, and allocates it much faster than a typed array. Copying
 * one is faster again than filling one.
 */
export const nulls = (length: number): number[] =>
  length <= NULLS.length ? NULLS.slice(0, length) : new Array<number>(length).fill(NaN);

/** A column that is absent, and so reads as null in every row. */
export const NO_COLUMN: readonly number[] = nulls(0);

/** A reused buffer for a column's non-null values. */
let present = new Float64Array(1024);

export function greatestCommonDivisor(a: number, b: number): number {
  while (b !== 0) {
    const remainder = a % b;
    a = b;
    b = remainder;
  }
  return Math.abs(a);
}

/** Writes nothing for a column that is all null. */
export function writeColumn(out: ByteWriter, given: Column): void {
  // V8 has several kinds of array, and a loop that has seen many of them is slow for all.
  const column = given instanceof Float64Array ? given : new Float64Array(given);
  if (present.length < column.length) present = new Float64Array(column.length);
  const values = present;
  let count = 0;
  let isTooLarge = false;
  for (let row = 0; row < column.length; row++) {
    const value = orNaN(column[row]);
    if (Number.isNaN(value)) continue;
    values[count++] = value;
    if (Math.abs(value) >= DELTA_LIMIT) isTooLarge = true;
  }
  if (count === 0) return;
  if (count === column.length) out.unsigned(count);
  else writePresence(out, column);

  if (isTooLarge) {
    out.unsigned(DOUBLES);
    for (let index = 0; index < count; index++) out.double(values[index] ?? 0);
    return;
  }
  let divisor = 0;
  for (let index = 1; index < count && divisor !== 1; index++) {
    const delta = (values[index] ?? 0) - (values[index - 1] ?? 0);
    // Division is much faster than the remainder of doubles, and is exact at these sizes.
    if (delta !== 0 && !Number.isInteger(delta / divisor)) divisor = greatestCommonDivisor(delta, divisor);
  }
  out.unsigned(divisor === 0 ? CONSTANT : DELTAS);
  out.signed(values[0] ?? 0);
  if (divisor !== 0) out.deltas(values, count, divisor);
}

/** Writes the lengths of the alternating runs of values and nulls. */
function writePresence(out: ByteWriter, column: Float64Array): void {
  let inNulls = false;
  let runStart = 0;
  for (let row = 0; row < column.length; row++) {
    if (Number.isNaN(orNaN(column[row])) === inNulls) continue;
    out.unsigned(row - runStart);
    inNulls = !inNulls;
    runStart = row;
  }
  out.unsigned(column.length - runStart);
}

/** Sets the first `count` entries. On a short array, this is several times as fast as the built-in `fill`. */
export function fill(column: number[], value: number, count: number): void {
  for (let row = 0; row < count; row++) column[row] = value;
}

export function isAllNull(column: readonly number[]): boolean {
  for (let row = 0; row < column.length; row++) if (!Number.isNaN(orNaN(column[row]))) return false;
  return true;
}

/** A reused buffer for the lengths of a column's runs of values and nulls. */
const runs: number[] = [];

/** Decodes a column into the start of `column`, and returns that array. */
export function readColumn(input: ByteReader, rowCount: number, column = nulls(rowCount)): number[] {
  let runCount = 0;
  let count = 0;
  for (let covered = 0; covered < rowCount;) {
    const run = input.unsigned();
    // Only the first run can be empty, which bounds the number of runs.
    if (run === 0 && runCount > 0) throw new DamagedDataError('a column has an empty run');
    covered += run;
    if (covered > rowCount) throw new DamagedDataError('a column is longer than its table');
    if (runCount % 2 === 0) count += run;
    // The bit operator keeps V8 from storing the lengths as doubles, which are slow as indexes.
    runs[runCount++] = run | 0;
  }

  const encoding = input.unsigned();
  if (encoding > DOUBLES) throw new DamagedDataError('a column has an unknown encoding');
  if (count === 0) throw new DamagedDataError('a column has no values');
  if (encoding === CONSTANT) fill(column, input.signed(), count);
  else if (encoding === DELTAS) input.deltas(column, count);
  else for (let index = 0; index < count; index++) column[index] = input.double();
  if (!input.done) throw new DamagedDataError('a column has bytes left over');

  // The values were decoded into the start of the array. Move each run to its rows, beginning with the last.
  for (let run = runCount - 1, row = rowCount | 0, index = count | 0; row > index; run--) {
    const start = row - (runs[run] ?? 0);
    if (run % 2 === 0) while (row > start) column[--row] = orNaN(column[--index]);
    else while (row > start) column[--row] = NaN;
  }
  return column;
}
