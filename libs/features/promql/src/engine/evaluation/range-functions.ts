import type { Series } from '../source.js';
import { extrapolated, instantRate, resetsOf } from './rates.js';
import { ABSENT, type Grid } from './rows.js';
import { deviation, maximum, mean, minimum, quantile, sum, variance, type Statistic } from './statistics.js';
import { indexAfter, type WindowFunction, type Windows } from './windows.js';

const STATISTICS: Record<string, Statistic> = {
  sum_over_time: sum,
  avg_over_time: mean,
  min_over_time: minimum,
  max_over_time: maximum,
  stdvar_over_time: variance,
  stddev_over_time: deviation,
  count_over_time: (_, from, to) => to - from,
  present_over_time: () => 1,
  absent_over_time: () => 1,
  first_over_time: (values, from) => values[from] as number,
  last_over_time: (values, _, to) => values[to - 1] as number,
  idelta: (values, from, to) =>
    to - from < 2 ? ABSENT : (values[to - 1] as number) - (values[to - 2] as number),
  changes: (values, from, to) => {
    let changes = 0;
    for (let index = from + 1; index < to; index++) {
      if (values[index] !== values[index - 1] && !Object.is(values[index], values[index - 1])) changes++;
    }
    return changes;
  },
};

/** Fits a line by least squares. Gives its slope per second, and its value at the given time. */
function regression({ times, values }: Series, from: number, to: number, atMs: number) {
  const first = values[from] as number;
  const meanMs = mean(times, from, to);
  // Measuring from the first value makes the slope of a constant series exactly 0.
  let rises = 0;
  let products = 0;
  let squares = 0;
  for (let index = from; index < to; index++) {
    const seconds = ((times[index] as number) - meanMs) / 1000;
    const rise = (values[index] as number) - first;
    rises += rise;
    products += seconds * rise;
    squares += seconds * seconds;
  }
  const slope = Number.isFinite(rises) ? products / squares : NaN;
  return { slope, value: first + rises / (to - from) + (slope * (atMs - meanMs)) / 1000 };
}

/** `parameter` is the function's scalar argument at each step of the grid, if it has one. */
export function rangeFunction(
  name: string,
  windows: Windows,
  grid: Grid,
  parameter: Float64Array,
): WindowFunction {
  switch (name) {
    case 'rate':
    case 'increase':
    case 'delta':
      return extrapolated(name, windows);
    case 'irate':
      return instantRate(windows);
    case 'resets':
      return ({ values }) => {
        const resets = resetsOf(values);
        return (from, to) => indexAfter(resets, to - 1) - indexAfter(resets, from);
      };
    case 'deriv':
      return (series) => (from, to, endMs) =>
        to - from < 2 ? ABSENT : regression(series, from, to, endMs).slope;
    case 'predict_linear':
      return (series) => (from, to, _, step) => {
        const atMs = grid.startMs + step * grid.stepMs + (parameter[step] as number) * 1000;
        return to - from < 2 ? ABSENT : regression(series, from, to, atMs).value;
      };
    case 'quantile_over_time':
      return (series) => (from, to, _, step) => quantile(parameter[step] as number, series.values, from, to);
    default: {
      const statistic = STATISTICS[name] as Statistic;
      return (series) => (from, to) => statistic(series.values, from, to);
    }
  }
}
