/** Each of these reads the values from `from` up to, but not including, `to`. There is at least one. */
export type Statistic = (values: Float64Array, from: number, to: number) => number;

/** What rounding took from `total + value`, for Kahan-Neumaier summation. */
export function roundingError(total: number, value: number): number {
  const next = total + value;
  if (!Number.isFinite(next)) return 0;
  return Math.abs(total) >= Math.abs(value) ? total - next + value : value - next + total;
}

export function sum(values: Float64Array, from: number, to: number, divisor = 1): number {
  let total = 0;
  let error = 0;
  for (let index = from; index < to; index++) {
    const value = (values[index] as number) / divisor;
    error += roundingError(total, value);
    total += value;
  }
  return total + error;
}

export const mean: Statistic = (values, from, to) => {
  const total = sum(values, from, to);
  // Dividing first is less exact, but cannot overflow.
  return Number.isFinite(total) ? total / (to - from) : sum(values, from, to, to - from);
};

export const variance: Statistic = (values, from, to) => {
  let average = 0;
  let squares = 0;
  for (let index = from; index < to; index++) {
    const value = values[index] as number;
    const delta = value - average;
    average += delta / (index - from + 1);
    squares += delta * (value - average);
  }
  return squares / (to - from);
};

export const deviation: Statistic = (values, from, to) => Math.sqrt(variance(values, from, to));

/** These two give NaN only if both values are NaN. */
export const lower = (a: number, b: number) => (b < a || Number.isNaN(a) ? b : a);
export const higher = (a: number, b: number) => (b > a || Number.isNaN(a) ? b : a);

export const minimum: Statistic = (values, from, to) => {
  let result = NaN;
  for (let index = from; index < to; index++) result = lower(result, values[index] as number);
  return result;
};

export const maximum: Statistic = (values, from, to) => {
  let result = NaN;
  for (let index = from; index < to; index++) result = higher(result, values[index] as number);
  return result;
};

/** The answer for a quantile that is not between 0 and 1, or else null. */
export function invalidQuantile(q: number): number | null {
  return q >= 0 && q <= 1 ? null : q * Infinity;
}

export function quantile(q: number, values: Float64Array, from: number, to: number): number {
  const invalid = invalidQuantile(q);
  if (invalid !== null) return invalid;
  const sorted = values.slice(from, to).sort();
  // Prometheus sorts NaN first, and a typed array sorts it last.
  let numbers = sorted.length;
  while (numbers > 0 && Number.isNaN(sorted[numbers - 1])) numbers--;
  const at = (index: number) => sorted[(index + numbers) % sorted.length] as number;
  const rank = q * (sorted.length - 1);
  const below = Math.floor(rank);
  const weight = rank - below;
  return at(below) * (1 - weight) + at(Math.min(below + 1, sorted.length - 1)) * weight;
}
