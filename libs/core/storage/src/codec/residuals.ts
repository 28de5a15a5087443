// Encodes a sequence of integers in bits. A filter predicts each number from the two before it, and only the errors are
// stored. docs/internals/storage-format.md has the format.
import { bitLength, type BitReader, type BitWriter } from './bits.js';
import { DamagedDataError, unzigzag, zigzag } from './bytes.js';
import { fill } from './column.js';

/** The weights of the last number and of the one before. Their indexes are stored, so the order must not change. */
const FILTERS = [
  { lastWeight: 0, earlierWeight: 0 }, // Noise around a level.
  { lastWeight: 0.5, earlierWeight: 0 },
  { lastWeight: 0.5, earlierWeight: 0.5 }, // Noise around a level that drifts.
  { lastWeight: 1, earlierWeight: 0 }, // A level that steps.
  { lastWeight: 1.5, earlierWeight: -0.5 },
  { lastWeight: 2, earlierWeight: -1 }, // A steady slope.
] as const;
/** This takes the place of a filter if all numbers are equal. */
const CONSTANT = 7;
const FILTER_BITS = 3;
/** From this filter on, the origin is the first number. Before it, the origin is a typical number. */
const FIRST_RELATIVE_FILTER = 2;
const WIDTH_BITS = 6;
/** Within this distance of the origin, every prediction and error is exact in a double. */
const MAX_DISTANCE = 2 ** 49;
const MAX_ORIGIN = 2 ** 52;

/** How a sequence is encoded. */
export interface Plan {
  filter: number;
  origin: number;
  /** The number of errors that are not 0. */
  nonzero: number;
  /** The sum of the errors' lengths in bits. It is infinite if the sequence cannot be encoded. */
  bits: number;
}

const sample = new Float64Array(9);

/** Returns the median of a few evenly spaced numbers. */
function typicalOf(numbers: Float64Array, count: number): number {
  for (let taken = 0; taken < sample.length; taken++) {
    const number = numbers[Math.floor(((taken + 0.5) * count) / sample.length)] ?? 0;
    let place = taken;
    for (; place > 0 && (sample[place - 1] ?? 0) > number; place--) sample[place] = sample[place - 1] ?? 0;
    sample[place] = number;
  }
  return sample[sample.length >> 1] ?? 0;
}

/** Returns the filter with the least error. One loop tries all of FILTERS, which is faster than a loop for each. */
function chooseFilter(numbers: Float64Array, count: number, typical: number): number {
  let last = (numbers[0] ?? 0) - typical;
  let lastChange = 0;
  let level = Math.abs(last);
  let halfLevel = level;
  let drift = 0;
  let step = 0;
  let halfSlope = 0;
  let slope = 0;
  for (let index = 1; index < count; index++) {
    const number = (numbers[index] ?? 0) - typical;
    const change = number - last;
    level += Math.abs(number);
    halfLevel += Math.abs(number - last / 2);
    drift += Math.abs(change + lastChange / 2);
    step += Math.abs(change);
    halfSlope += Math.abs(change - lastChange / 2);
    slope += Math.abs(change - lastChange);
    last = number;
    lastChange = change;
  }
  const costs = [level, halfLevel, drift, step, halfSlope, slope];
  return costs.indexOf(Math.min(...costs));
}

const firstErrorOf = (filter: number): number => (filter < FIRST_RELATIVE_FILTER ? 0 : 1);

const constantPlan = (origin: number): Plan => ({
  filter: CONSTANT,
  origin,
  nonzero: 0,
  bits: Math.abs(origin) < MAX_ORIGIN ? 0 : Infinity,
});

/** Chooses a filter for the first `count` numbers, and replaces them with its errors. */
export function toResiduals(numbers: Float64Array, count: number): Plan {
  if (count === 1) return constantPlan(numbers[0] ?? 0);
  const typical = typicalOf(numbers, count);
  const filter = chooseFilter(numbers, count, typical);
  const origin = filter < FIRST_RELATIVE_FILTER ? typical : (numbers[0] ?? 0);
  const { lastWeight, earlierWeight } = FILTERS[filter] ?? FILTERS[0];
  let nonzero = 0;
  let bits = 0;
  let farthest = 0;
  for (let index = firstErrorOf(filter), last = 0, earlier = 0; index < count; index++) {
    const number = (numbers[index] ?? 0) - origin;
    const code = zigzag(number - Math.floor(lastWeight * last + earlierWeight * earlier));
    numbers[index] = code;
    bits += bitLength(code);
    if (code !== 0) nonzero++;
    if (Math.abs(number) > farthest) farthest = Math.abs(number);
    earlier = last;
    last = number;
  }
  const fits = farthest < MAX_DISTANCE && Math.abs(origin) < MAX_ORIGIN;
  return { filter, origin, nonzero, bits: fits ? bits : Infinity };
}

/** Writes the errors that `toResiduals` left in `numbers`. */
export function writeResiduals(out: BitWriter, numbers: Float64Array, count: number, plan: Plan): void {
  const { filter, origin, nonzero, bits } = plan;
  out.bits(nonzero === 0 ? CONSTANT : filter, FILTER_BITS);
  out.large(zigzag(origin));
  if (nonzero === 0) return;

  const from = firstErrorOf(filter);
  // Counting zeros adds a bit or more to every other error, and saves about the width of an error on each zero.
  const countsZeros = (count - from - nonzero) * (bits / nonzero - 1) > nonzero;
  const width = Math.floor(bits / (countsZeros ? nonzero : count - from));
  out.flag(countsZeros);
  out.bits(width, WIDTH_BITS);
  if (countsZeros) out.small(nonzero - 1);
  let run = 0;
  for (let index = from; index < count; index++) {
    const code = numbers[index] ?? 0;
    if (!countsZeros) out.rice(code, width);
    else if (code === 0) run++;
    else {
      out.small(run);
      out.rice(code - 1, width);
      run = 0;
    }
  }
}

/** Reads `count` numbers into the start of `numbers`. */
export function readResiduals(input: BitReader, numbers: number[], count: number): void {
  const filter = input.bits(FILTER_BITS);
  const origin = unzigzag(input.large());
  if (filter === CONSTANT) {
    fill(numbers, origin, count);
    return;
  }
  const weights = FILTERS[filter];
  if (!weights) throw new DamagedDataError('a column has an unknown filter');
  const { lastWeight, earlierWeight } = weights;
  const countsZeros = input.flag();
  const width = input.bits(WIDTH_BITS);
  numbers[0] = origin;
  const from = firstErrorOf(filter);
  let errorsLeft = countsZeros ? input.small() + 1 : 0;
  let nextError = countsZeros ? from + input.small() : -1;
  for (let index = from, last = 0, earlier = 0; index < count; index++) {
    let number = Math.floor(lastWeight * last + earlierWeight * earlier);
    if (!countsZeros) number += unzigzag(input.rice(width));
    else if (index === nextError) {
      number += unzigzag(input.rice(width) + 1);
      if (--errorsLeft > 0) nextError += 1 + input.small();
    }
    numbers[index] = origin + number;
    earlier = last;
    last = number;
  }
}
