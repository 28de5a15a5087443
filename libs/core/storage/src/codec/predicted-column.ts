// Encodes a column as its differences from an estimate, which the reader computes from other stored data.
// docs/internals/storage-format.md has the format. Estimates use only + - * / and rounding, which IEEE 754 defines
// exactly, so every machine computes the same ones.
import { orNaN } from '#platform/common';
import { BitReader, BitWriter } from './bits.js';
import { DamagedDataError, type ByteWriter } from './bytes.js';
import { greatestCommonDivisor, NO_COLUMN, nulls, type Column } from './column.js';
import { toResiduals, readResiduals, writeResiduals } from './residuals.js';

/** A way to estimate a table's columns. A bad estimate only costs space. */
export interface Predictor {
  /** Returns the estimate for each row, or NaN. It is empty if the column has none. The next call may overwrite it. */
  estimate: (column: number) => Column;
  /** Whether the column only rises and falls with the estimate, so that a factor must be fitted and stored. */
  fitted?: boolean;
}

/** The sum or difference of two numbers below this is exact in a double. */
const MAX_VALUE = 2 ** 52;
/** These steps have short codes. Times are whole seconds, CPU time is whole µs, and memory and files are whole pages. */
const COMMON_STEPS = [1, 1000, 4096];
const STEP_BITS = 2;
/** A factor is stored as the top bits of a 32-bit float. */
const FACTOR_BITS = 20;
const float = new DataView(new ArrayBuffer(4));

function factorCode(factor: number): number {
  float.setFloat32(0, factor);
  return float.getUint32(0) >>> (32 - FACTOR_BITS);
}

function factorOf(code: number): number {
  float.setUint32(0, code << (32 - FACTOR_BITS));
  return float.getFloat32(0);
}

/** A column's values, without its nulls. Each is its entry in `steps`, times `step`, plus `remainder`. */
class Stepped {
  count = 0;
  isConstant = false;
  step = 1;
  remainder = 0;
  readonly rows: Int32Array;
  readonly steps: Float64Array;

  constructor(capacity: number) {
    this.rows = new Int32Array(capacity);
    this.steps = new Float64Array(capacity);
  }

  /** Returns false if a value is not an integer, or is too large. */
  load(column: Column): boolean {
    const { rows, steps } = this;
    let count = 0;
    let step = 0;
    let first = 0;
    for (let row = 0; row < column.length; row++) {
      const value = orNaN(column[row]);
      if (Number.isNaN(value)) continue;
      if (Math.abs(value) >= MAX_VALUE || Math.floor(value) !== value) return false;
      if (count === 0) first = value;
      rows[count] = row;
      steps[count++] = value;
      const change = value - first;
      if (step !== 1 && change !== 0 && !Number.isInteger(change / step))
        step = greatestCommonDivisor(change, step);
    }
    this.isConstant = step === 0;
    step ||= COMMON_STEPS.findLast((common) => first % common === 0) ?? 1;
    let remainder = step === 1 ? 0 : first % step;
    if (remainder < 0) remainder += step;
    if (step > 1)
      for (let index = 0; index < count; index++) steps[index] = ((steps[index] ?? 0) - remainder) / step;
    this.count = count;
    this.step = step;
    this.remainder = remainder;
    return true;
  }

  /** Writes each value's difference from its estimate, in steps, to `differences`. */
  subtract(estimate: Column, factor: number, differences: Float64Array): void {
    const { count, step, rows, steps } = this;
    for (let index = 0, expected = 0; index < count; index++) {
      expected = inSteps(orNaN(estimate[rows[index] ?? 0]), factor, step, expected);
      differences[index] = (steps[index] ?? 0) - expected;
    }
  }
}

const buffersFor = (rowCount: number) => ({
  values: new Stepped(rowCount),
  best: new Float64Array(rowCount),
  trial: new Float64Array(rowCount),
});
/** Every column reuses these. */
let buffers = buffersFor(64);

/** Returns an estimate in steps. One that is unknown or out of range repeats the previous one. */
function inSteps(estimate: number, factor: number, step: number, previous: number): number {
  const rounded = Math.floor((estimate * factor) / step + 0.5);
  return Math.abs(rounded) < MAX_VALUE ? rounded : previous;
}

/** Returns the factor that best turns the estimate's changes into the column's, by least squares. */
function fit(column: Column, estimate: Column): number {
  let products = 0;
  let squares = 0;
  for (let row = 1; row < column.length; row++) {
    const change = orNaN(estimate[row]) - orNaN(estimate[row - 1]);
    const product = change * (orNaN(column[row]) - orNaN(column[row - 1]));
    if (Number.isNaN(product)) continue;
    products += product;
    squares += change * change;
  }
  return squares > 0 ? products / squares : 0;
}

/** Writes a column that has values. Returns false, and writes nothing, if they are too large or too far apart. */
export function writePredicted(
  bytes: ByteWriter,
  id: number,
  column: Column,
  predictors: readonly Predictor[],
): boolean {
  if (buffers.best.length < column.length) buffers = buffersFor(column.length);
  const { values } = buffers;
  if (!values.load(column)) return false;
  const { count, step, remainder } = values;
  // One value has the same residuals as any number of equal ones.
  const encodedCount = values.isConstant ? 1 : count;
  let { best, trial } = buffers;
  for (let index = 0; index < encodedCount; index++) best[index] = values.steps[index] ?? 0;

  let plan = toResiduals(best, encodedCount);
  let chosen: { number: number; code: number | undefined; hasSameNulls: boolean } | undefined;
  for (let number = 0; number < predictors.length && plan.bits > 0; number++) {
    const predictor = predictors[number];
    const estimate = predictor?.estimate(id) ?? NO_COLUMN;
    if (estimate.length === 0) continue;
    const code = predictor?.fitted ? factorCode(fit(column, estimate)) : undefined;
    values.subtract(estimate, code === undefined ? 1 : factorOf(code), trial);
    const candidate = toResiduals(trial, count);
    if (candidate.bits >= plan.bits) continue;
    plan = candidate;
    [best, trial] = [trial, best];
    chosen = { number, code, hasSameNulls: count < column.length && haveSameNulls(column, estimate) };
  }
  if (plan.bits === Infinity) return false;

  const out = new BitWriter(bytes);
  out.small(chosen ? chosen.number + 1 : 0);
  if (chosen?.code !== undefined) out.bits(chosen.code, FACTOR_BITS);
  out.flag(count < column.length);
  if (count < column.length) {
    if (chosen) out.flag(chosen.hasSameNulls);
    if (!chosen?.hasSameNulls) writeNulls(out, column);
  }
  const common = remainder === 0 ? COMMON_STEPS.indexOf(step) : -1;
  out.bits(common + 1, STEP_BITS);
  if (common < 0) for (const number of [step, remainder]) out.large(number);
  writeResiduals(out, best, encodedCount, plan);
  out.finish();
  return true;
}

function haveSameNulls(column: Column, estimate: Column): boolean {
  for (let row = 0; row < column.length; row++)
    if (Number.isNaN(orNaN(column[row])) !== Number.isNaN(orNaN(estimate[row]))) return false;
  return true;
}

/** Writes the lengths of the alternating runs of values and nulls. Only the first can be 0, so the others lose 1. */
function writeNulls(out: BitWriter, column: Column): void {
  for (let row = 0, least = 0, inNulls = false; row < column.length; least = 1, inNulls = !inNulls) {
    const start = row;
    while (row < column.length && Number.isNaN(orNaN(column[row])) === inNulls) row++;
    out.small(row - start - least);
  }
}

/** Returns a column with 0 in each row that has a value. */
function readNulls(input: BitReader, rowCount: number): number[] {
  const column = nulls(rowCount);
  for (let row = 0, least = 0, inNulls = false; row < rowCount; least = 1, inNulls = !inNulls) {
    const end = row + input.small() + least;
    if (end > rowCount) throw new DamagedDataError('a column is longer than its table');
    if (!inNulls) for (; row < end; row++) column[row] = 0;
    row = end;
  }
  return column;
}

export function readPredicted(
  bytes: Buffer,
  id: number,
  rowCount: number,
  predictors: readonly Predictor[],
): number[] {
  const input = new BitReader(bytes);
  const number = input.small();
  const predictor = number > 0 ? predictors[number - 1] : undefined;
  const estimate = predictor?.estimate(id);
  if (number > 0 && !estimate?.length) throw new DamagedDataError('a column lacks the data that predicts it');
  const factor = predictor?.fitted ? factorOf(input.bits(FACTOR_BITS)) : 1;
  let presence: Column | undefined;
  if (input.flag()) presence = estimate && input.flag() ? estimate : readNulls(input, rowCount);
  const commonStep = COMMON_STEPS[input.bits(STEP_BITS) - 1];
  const step = commonStep ?? input.large();
  const remainder = commonStep ? 0 : input.large();

  let count = rowCount;
  if (presence) for (let row = 0; row < rowCount; row++) if (Number.isNaN(orNaN(presence[row]))) count--;
  if (count === 0) throw new DamagedDataError('a column has no values');
  const numbers = nulls(count);
  readResiduals(input, numbers, count);
  input.finish();

  const column = presence ? nulls(rowCount) : numbers;
  for (let row = 0, index = 0, expected = 0; row < rowCount; row++) {
    if (presence && Number.isNaN(orNaN(presence[row]))) continue;
    if (estimate) expected = inSteps(orNaN(estimate[row]), factor, step, expected);
    column[row] = ((numbers[index++] ?? 0) + expected) * step + remainder;
  }
  return column;
}
