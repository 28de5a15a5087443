import type { Series } from '../source.js';
import { ABSENT } from './rows.js';
import { endsBetween, indexAfter, LOOKBACK_MS, type WindowFunction, type Windows } from './windows.js';

/** The functions that use an earlier sample where a window holds fewer than two. Prometheus gives no value there. */
export const COUNTER_FUNCTIONS: ReadonlySet<string> = new Set(['rate', 'irate', 'increase']);

/** The rate per second between the sample before `to` and the one before that. */
function lastRate({ times, values }: Series, to: number): number {
  const last = values[to - 1] as number;
  const previous = values[to - 2] as number;
  const seconds = ((times[to - 1] as number) - (times[to - 2] as number)) / 1000;
  return (last < previous ? last : last - previous) / seconds;
}

/**
 * Says whether a stored counter's two newest samples can stand for a window that holds fewer than two. They must be less
 * than the lookback apart, the series must not have ended since the older one, and at most one later sample may be overdue.
 */
function canLookBack(series: Series, { isStored, rangeMs }: Windows, to: number, endMs: number): boolean {
  if (!isStored || to < 2) return false;
  const { times, lookbackMs = LOOKBACK_MS } = series;
  const lastMs = times[to - 1] as number;
  const previousMs = times[to - 2] as number;
  return (
    Math.max(lastMs, endMs - rangeMs) - previousMs < lookbackMs &&
    endMs - lastMs < Math.min(2 * (lastMs - previousMs), lookbackMs) &&
    !endsBetween(series, previousMs, endMs)
  );
}

export function instantRate(windows: Windows): WindowFunction {
  return (series) => (from, to, endMs) =>
    to - from >= 2 || canLookBack(series, windows, to, endMs) ? lastRate(series, to) : ABSENT;
}

/** The indexes of the samples that are lower than the one before. */
export function resetsOf(values: Float64Array): number[] {
  const resets: number[] = [];
  for (let index = 1; index < values.length; index++) {
    if ((values[index] as number) < (values[index - 1] as number)) resets.push(index);
  }
  return resets;
}

/** The change over a window, extrapolated towards its edges as Prometheus does. */
export function extrapolated(name: 'rate' | 'increase' | 'delta', windows: Windows): WindowFunction {
  const { rangeMs } = windows;
  const isCounter = name !== 'delta';
  const perSeconds = name === 'rate' ? rangeMs / 1000 : 1;
  const lastRateFactor = name === 'rate' ? 1 : rangeMs / 1000;
  return (series) => {
    const { times, values } = series;
    const resets = isCounter ? resetsOf(values) : [];
    return (from, to, endMs) => {
      if (to - from < 2) {
        return isCounter && canLookBack(series, windows, to, endMs)
          ? lastRate(series, to) * lastRateFactor
          : ABSENT;
      }
      const firstValue = values[from] as number;
      let change = (values[to - 1] as number) - firstValue;
      for (
        let next = indexAfter(resets, from);
        next < resets.length && (resets[next] as number) < to;
        next++
      ) {
        change += values[(resets[next] as number) - 1] as number;
      }
      const firstMs = times[from] as number;
      const lastMs = times[to - 1] as number;
      const sampled = (lastMs - firstMs) / 1000;
      const interval = sampled / (to - from - 1);
      let before = (firstMs - (endMs - rangeMs)) / 1000;
      let after = (endMs - lastMs) / 1000;
      // A longer distance to the edge means that the series starts or ends within the window.
      if (before >= interval * 1.1) before = interval / 2;
      if (after >= interval * 1.1) after = interval / 2;
      // A counter was never negative.
      if (isCounter && change > 0 && firstValue >= 0) {
        const sinceZero = sampled * (firstValue / change);
        if (sinceZero < before) before = sinceZero;
      }
      return change * ((sampled + before + after) / sampled / perSeconds);
    };
  };
}
