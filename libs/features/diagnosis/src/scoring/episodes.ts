// Finds the part of a range in which a series was unusually high.
import { maxBy, median } from 'es-toolkit';
import { valueAt } from '#core/processing';
import { MINUTE_MS } from '#platform/config';
import { timeAt, type Axis, type Values } from './evidence.js';

/** Fewer known steps than this are no baseline. */
const MIN_BASELINE_STEPS = 5;
/** A run continues over this many lower or unknown steps. */
const MAX_DIP_STEPS = 2;
/** A daily burst may be this much earlier or later than the day before. */
const DAILY_SLACK_MS = 30 * MINUTE_MS;

export interface Baseline {
  median: number;
  /** The interquartile range. */
  spread: number;
}

/** The indexes of the steps that are at or above a threshold, and close together. It is never empty. */
export type Run = [number, ...number[]];

export interface Episode {
  /** It may begin before the range. */
  run: Run;
  /** Null without enough history. */
  baseline: Baseline | null;
  during: number;
}

export const known = (values: Values): number[] => values.filter((value) => !Number.isNaN(value));

export const valuesIn = (values: Values, run: Run): number[] =>
  known(run.map((index) => valueAt(values, index)));

export function quantile(values: Values, fraction: number): number {
  const sorted = known(values).sort((a, b) => a - b);
  return valueAt(sorted, Math.round(fraction * (sorted.length - 1)));
}

export function baselineOf(values: Values, minSteps = MIN_BASELINE_STEPS): Baseline | null {
  if (known(values).length < minSteps) return null;
  return { median: quantile(values, 0.5), spread: quantile(values, 0.75) - quantile(values, 0.25) };
}

/** The steps before both the range and a run. A range that starts late would otherwise put the run in its baseline. */
export const stepsBefore = (values: Values, { rangeIndex }: Axis, run: Run): Values =>
  values.slice(0, Math.min(rangeIndex, run[0]));

export function runsAbove(values: Values, threshold: number): Run[] {
  const runs: Run[] = [];
  for (const [index, value] of values.entries()) {
    if (!(value >= threshold)) continue;
    const run = runs.at(-1);
    if (run && index - (run.at(-1) ?? 0) <= MAX_DIP_STEPS + 1) run.push(index);
    else runs.push([index]);
  }
  return runs;
}

/** Whether a run reaches the end of the range, whose last step may have no sample yet. */
export const isOngoing = (values: Values, run: Run): boolean => (run.at(-1) ?? 0) >= values.length - 2;

/** The time from the start of a run's first step to the end of its last. */
export const timesOf = (axis: Axis, run: Run) => ({
  since: timeAt(axis, run[0]),
  until: timeAt(axis, (run.at(-1) ?? 0) + 1),
});

/** Returns the run with the largest sum in the range, among those that last `minMs`, or half of a short range. */
export function strongestRun(values: Values, axis: Axis, threshold: number, minMs: number): Run | undefined {
  const inRange = (run: Run) => run.filter((index) => index >= axis.rangeIndex);
  const measuredSteps = known(values.slice(axis.rangeIndex)).length;
  const minSteps = Math.max(1, Math.min(minMs / axis.stepMs, measuredSteps / 2));
  return maxBy(
    runsAbove(values, threshold).filter((run) => inRange(run).length >= minSteps),
    (run) => inRange(run).reduce((sum, index) => sum + Math.abs(valueAt(values, index)), 0),
  );
}

export interface EpisodeRule {
  /** The value from which a step is unusual. */
  threshold: (baseline: Baseline | null) => number;
  minMs: number;
  /** Whether the episode's value is its highest step, instead of its median. */
  byPeak?: boolean;
}

export function findEpisode(values: Values, axis: Axis, rule: EpisodeRule): Episode | null {
  // The first guess ignores the spread, which is large if the episode began long before the range.
  const beforeRange = values.slice(0, axis.rangeIndex);
  const guess = baselineOf(beforeRange) ?? baselineOf(known(values).slice(0, known(values).length / 3));
  const run = strongestRun(values, axis, rule.threshold(guess && { ...guess, spread: 0 }), rule.minMs);
  if (!run) return null;

  const baseline =
    baselineOf(stepsBefore(values, axis, run)) ??
    baselineOf(values.slice(0, run[0])) ??
    baselineOf(beforeRange);
  const high = valuesIn(values, run);
  const during = rule.byPeak ? Math.max(...high) : median(high);
  return during >= rule.threshold(baseline) ? { run, baseline, during } : null;
}

/** Whether the baseline has a burst that is nearly as high and at least half as long, as from a CronJob. */
export function isRegularBurst(values: Values, axis: Axis, { run, baseline, during }: Episode): boolean {
  if (!baseline) return false;
  const nearlyAsHigh = baseline.median + 0.6 * (during - baseline.median);
  const length = valuesIn(values, run).filter((value) => value >= nearlyAsHigh).length;
  // The steps that lead up to the run are part of it.
  const earlier = runsAbove(values, nearlyAsHigh).filter(
    (other) => (other.at(-1) ?? 0) < Math.min(axis.rangeIndex, run[0] - MAX_DIP_STEPS),
  );
  return earlier.some((other) => other.length >= length / 2);
}

/** Whether the same time of the day before had nearly as high a value. */
export function isDaily(dayBefore: Values, { stepMs }: Axis, { run, baseline, during }: Episode): boolean {
  const slack = Math.ceil(DAILY_SLACK_MS / stepMs);
  const sameTime = known(dayBefore.slice(Math.max(0, run[0] - slack), (run.at(-1) ?? 0) + slack + 1));
  const usual = baseline?.median ?? 0;
  return sameTime.filter((value) => value >= usual + 0.6 * (during - usual)).length >= run.length / 2;
}

/** Returns the steps at which the climb to the range's highest value began and ended. */
export function climbToPeak(values: Values, { rangeIndex }: Axis): [from: number, to: number] {
  const peak = Math.max(...known(values.slice(rangeIndex)));
  const top = Math.max(rangeIndex, values.indexOf(peak, rangeIndex));
  let [first, lowest] = [top, peak];
  // Going back in time, a value well above the lowest one belongs to an earlier climb.
  while (first > 0 && !(valueAt(values, first - 1) > lowest + 0.2 * (peak - lowest) + 0.05 * peak)) {
    first--;
    if (valueAt(values, first) < lowest) lowest = valueAt(values, first);
  }
  return [first + footOf(values.slice(first, top + 1), lowest, peak), top];
}

/** Returns the step at which a climb began. Noise would hide it, so it is found by a line through two later points. */
export function footOf(climb: Values, lowest: number, peak: number): number {
  const lastAtMost = (share: number) =>
    climb.findLastIndex((value) => value <= lowest + share * (peak - lowest));
  const [quarter, half] = [lastAtMost(0.25), lastAtMost(0.5)];
  const from = Math.max(0, 2 * quarter - half);
  return climb.findIndex((value, index) => index >= from && !Number.isNaN(value));
}
