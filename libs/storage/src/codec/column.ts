// One column of whole numbers, in which NaN stands for null. docs/storage.md has the format.
import { DamagedDataError, type ByteReader, type ByteWriter } from './bytes.js';

const CONSTANT = 0;
const DELTAS = 1;
const DOUBLES = 2;

/** Below this, the zigzag of any difference is still exact in a double. */
const DELTA_LIMIT = 2 ** 51;

function greatestCommonDivisor(a: number, b: number): number {
  while (b !== 0) [a, b] = [b, a % b];
  return Math.abs(a);
}

/** Writes nothing for a column that is all null. */
export function writeColumn(out: ByteWriter, column: readonly number[]): void {
  const present = column.filter((value) => !Number.isNaN(value));
  const [first] = present;
  if (first === undefined) return;
  writePresence(out, column);

  if (present.some((value) => Math.abs(value) >= DELTA_LIMIT)) {
    out.unsigned(DOUBLES);
    for (const value of present) out.double(value);
    return;
  }
  const divisor = present.reduce((common, value) => greatestCommonDivisor(common, value - first), 0);
  out.unsigned(divisor === 0 ? CONSTANT : DELTAS);
  out.signed(first);
  if (divisor !== 0) writeDeltas(out, present, divisor);
}

/** The lengths of alternate runs, of values and of nulls. */
function writePresence(out: ByteWriter, column: readonly number[]): void {
  let inNulls = false;
  let run = 0;
  for (const value of column) {
    if (Number.isNaN(value) !== inNulls) {
      out.unsigned(run);
      inNulls = !inNulls;
      run = 0;
    }
    run++;
  }
  out.unsigned(run);
}

function writeDeltas(out: ByteWriter, values: readonly number[], divisor: number): void {
  out.unsigned(divisor);
  for (let index = 1; index < values.length; index++) {
    const delta = (values[index] ?? 0) - (values[index - 1] ?? 0);
    out.signed(delta / divisor);
    if (delta !== 0) continue;
    const runStart = index;
    while (values[index + 1] === values[index]) index++;
    out.unsigned(index - runStart);
  }
}

export function readColumn(input: ByteReader, rowCount: number): number[] {
  const runs: number[] = [];
  for (let covered = 0; covered < rowCount;) {
    const run = input.unsigned();
    runs.push(run);
    covered += run;
    if (covered > rowCount) throw new DamagedDataError('a column is longer than its table');
  }

  const next = valueReader(input);
  const column: number[] = [];
  for (const [index, run] of runs.entries()) {
    for (let left = run; left > 0; left--) column.push(index % 2 === 0 ? next() : NaN);
  }
  if (!input.done) throw new DamagedDataError('a column has bytes left over');
  return column;
}

function valueReader(input: ByteReader): () => number {
  const encoding = input.unsigned();
  if (encoding === DOUBLES) return () => input.double();
  if (encoding !== CONSTANT && encoding !== DELTAS)
    throw new DamagedDataError('a column has an unknown encoding');

  let value = input.signed();
  if (encoding === CONSTANT) return () => value;

  const divisor = input.unsigned();
  let repeats = 1;
  return () => {
    if (repeats > 0) {
      repeats--;
      return value;
    }
    const delta = input.signed();
    if (delta === 0) repeats = input.unsigned();
    value += delta * divisor;
    return value;
  };
}
