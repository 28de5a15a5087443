// Most series of objects are constant, so they are described by runs, and those with equal runs share their samples.
import { sumBy } from 'es-toolkit';
import type { Span } from '#core/storage';
import { TimeSlice } from '#platform/common';
import type { Labels, Series } from '../../engine/source.js';
import type { ClusterRead } from '../entry.js';
import type { Grid } from '../grid.js';

/** Some consecutive rounds of a grid, by index. `to` is excluded. */
interface Range {
  from: number;
  to: number;
}

export interface RunSeries {
  labels: Labels;
  runs: (Range & { value: number })[];
}

function countBefore(times: Float64Array, time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] as number) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Returns the span from the first round of a grid to its last. */
export const spanOf = ({ times }: Grid): Span => ({ start: times[0] ?? 0, end: (times.at(-1) ?? 0) + 1 });

/** Returns a function that finds the rounds of a span that are within `known`. Expired samples have no rounds. */
export function rangeFinder({ times, periods }: Grid, known: readonly Span[]): (span: Span) => Range[] {
  const first = periods.findLastIndex(({ isRollup }) => isRollup) + 1;
  const rangeOf = ({ start, end }: Span): Range => ({
    from: Math.max(first, countBefore(times, start)),
    to: countBefore(times, end),
  });
  const limits = known.map(rangeOf).filter(({ from, to }) => from < to);
  return (span) => {
    const { from, to } = rangeOf(span);
    return limits
      .map((limit) => ({ from: Math.max(from, limit.from), to: Math.min(to, limit.to) }))
      .filter((range) => range.from < range.to);
  };
}

export function addRun(runs: RunSeries['runs'], { from, to }: Range, value: number): void {
  const last = runs.at(-1);
  if (last?.to === from && last.value === value) last.to = to;
  else runs.push({ from, to, value });
}

export async function fromRuns(read: ClusterRead, grid: Grid, all: readonly RunSeries[]): Promise<Series[]> {
  read.reserve(
    all.length,
    sumBy(all, ({ runs }) => sumBy(runs, ({ from, to }) => to - from)),
  );
  const values = new Float64Array(grid.times.length);
  const byRuns = new Map<string, Series>();
  const found: Series[] = [];
  await new TimeSlice().forEach(all, ({ labels, runs }) => {
    const key = runs.map(({ from, to, value }) => `${from} ${to} ${value}`).join();
    let shared = byRuns.get(key);
    if (!shared) {
      read.signal.throwIfAborted();
      values.fill(NaN);
      for (const { from, to, value } of runs) values.fill(value, from, to);
      const series = grid.series(labels, values);
      if (!series) return;
      byRuns.set(key, (shared = { ...series, values: series.values.slice() }));
    }
    const { times, ends, lookbackMs } = shared;
    found.push({ labels, times, values: shared.values, ends, lookbackMs });
  });
  return found;
}
