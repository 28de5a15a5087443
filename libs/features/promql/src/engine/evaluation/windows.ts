import type { Series } from '../source.js';
import { SERIES_WORK, WORK_BETWEEN_CHECKS, type Budget } from './budget.js';
import { ABSENT, makeRow, type Grid, type Row, type Span } from './rows.js';

export const LOOKBACK_MS = 300_000;

/** A range vector over a grid. */
export interface Windows {
  readonly series: readonly Series[];
  /** The end of each step's window. Under `@`, the step is 0. */
  readonly ends: Grid;
  readonly rangeMs: number;
  /** False for a subquery. */
  readonly isStored: boolean;
  readonly droppingName?: ReadonlySet<Series>;
}

/** Gives the value of a window that holds the samples from `from` up to, but not including, `to`. */
type WindowReader = (from: number, to: number, endMs: number, step: number) => number;

export type WindowFunction = (series: Series) => WindowReader;

/** The index of the first of some ascending numbers that is above the given one. */
export function indexAfter(sorted: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Says whether the series has a staleness marker after the first time, and no later than the second. */
export function endsBetween({ ends }: Series, afterMs: number, untilMs: number): boolean {
  if (!ends) return false;
  const index = indexAfter(ends, afterMs);
  return index < ends.length && (ends[index] as number) <= untilMs;
}

/** Allocates the steps from a series' first sample until `reachMs` after its last, or gives null if there are none. */
function spanOf({ times }: Series, ends: Grid, reachMs: number, budget: Budget): Span | null {
  if (times.length === 0) return null;
  const fromMs = (times[0] as number) - ends.startMs;
  const untilMs = (times[times.length - 1] as number) + reachMs - ends.startMs;
  const first = ends.stepMs ? Math.max(0, Math.ceil(fromMs / ends.stepMs)) : fromMs <= 0 ? 0 : ends.count;
  const end = ends.stepMs
    ? Math.min(ends.count, Math.ceil(untilMs / ends.stepMs))
    : untilMs > 0
      ? ends.count
      : 0;
  return first < end ? { first, values: budget.allocate(end - first) } : null;
}

/** Gives the newest sample at each step, or its time in seconds. */
export function latestSamples(
  { series: all, ends }: Windows,
  asTimes: boolean,
  budget: Budget,
): Promise<Row[]> {
  return budget.map(all, (series) => {
    const { times, lookbackMs = LOOKBACK_MS } = series;
    const span = spanOf(series, ends, lookbackMs, budget);
    if (!span) return null;
    const { first, values } = span;
    let next = indexAfter(times, ends.startMs + first * ends.stepMs);
    for (let index = 0; index < values.length; index++) {
      const endMs = ends.startMs + (first + index) * ends.stepMs;
      while (next < times.length && (times[next] as number) <= endMs) next++;
      const timeMs = times[next - 1] as number;
      if (endMs - timeMs >= lookbackMs || endsBetween(series, timeMs, endMs)) values[index] = ABSENT;
      else values[index] = asTimes ? timeMs / 1000 : (series.values[next - 1] as number);
    }
    return makeRow(series.labels, asTimes, span);
  });
}

/** Fills the span from `start` until it is time to check the clock, and gives the index to go on from. */
function slide(
  windows: Windows,
  times: Float64Array,
  span: Span,
  start: number,
  read: WindowReader,
  readsEmpty: boolean,
) {
  const { ends, rangeMs } = windows;
  const { first, values } = span;
  let from = indexAfter(times, ends.startMs + (first + start) * ends.stepMs - rangeMs);
  let to = from;
  let index = start;
  for (let work = 0; index < values.length && work < WORK_BETWEEN_CHECKS; index++) {
    const endMs = ends.startMs + (first + index) * ends.stepMs;
    while (to < times.length && (times[to] as number) <= endMs) to++;
    while (from < to && (times[from] as number) <= endMs - rangeMs) from++;
    values[index] = from < to || readsEmpty ? read(from, to, endMs, first + index) : ABSENT;
    work += 1 + to - from;
  }
  return index;
}

/** `looksBack` is for a function that can have a value where its window is empty. */
export async function mapWindows(
  windows: Windows,
  { reader, keepsName, looksBack }: { reader: WindowFunction; keepsName: boolean; looksBack: boolean },
  budget: Budget,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const series of windows.series) {
    const reachMs = Math.max(windows.rangeMs, looksBack ? (series.lookbackMs ?? LOOKBACK_MS) : 0);
    const span = spanOf(series, windows.ends, reachMs, budget);
    if (!span) continue;
    const read = reader(series);
    for (let index = 0; index < span.values.length;) {
      index = slide(windows, series.times, span, index, read, looksBack);
      const work = index < span.values.length ? WORK_BETWEEN_CHECKS : SERIES_WORK + series.times.length * 8;
      if (budget.spend(work)) await budget.pause();
    }
    rows.push(makeRow(series.labels, !keepsName || !!windows.droppingName?.has(series), span));
  }
  return rows;
}
