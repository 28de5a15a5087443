import { chunk } from 'es-toolkit';

/** One value for each day or hour, oldest first. Null where nothing was measured. */
export type Steps = readonly (number | null)[];

/** With less than a week, the rise from a weekend to the working days would look like growth. */
export const MIN_DAYS = 7;
/** Each half of a trend has at least this fraction of the slope of the whole. */
const MIN_HALF_SLOPE = 1 / 3;

/** Returns the lower median. It is one of the values, so it is never halfway up a step. */
function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 2)] ?? NaN;
}

const measured = (steps: Steps) => steps.flatMap((value, step) => (value === null ? [] : { step, value }));

export const hasEnoughDays = (days: Steps): boolean => measured(days).length >= MIN_DAYS;

/**
 * Returns the growth a day, from a line through the medians of the first and last third of the days. It is 0 unless
 * the middle third lies well between them, so a spike, a single step or growth that has stopped is not a trend.
 */
export function dailyGrowth(days: Steps): number {
  const points = measured(days);
  if (points.length < MIN_DAYS) return 0;
  const third = Math.round(points.length / 3);
  const middleOf = (part: typeof points) => ({
    step: median(part.map(({ step }) => step)),
    value: median(part.map(({ value }) => value)),
  });
  const first = middleOf(points.slice(0, third));
  const second = middleOf(points.slice(third, -third));
  const last = middleOf(points.slice(-third));
  const slope = (from: typeof first, to: typeof first): number =>
    (to.value - from.value) / (to.step - from.step);
  const growth = slope(first, last);
  const isSteady = Math.min(slope(first, second), slope(second, last)) >= MIN_HALF_SLOPE * growth;
  return growth > 0 && isSteady ? growth : 0;
}

/**
 * Returns what the busiest hour of a usual day has now: the median of the days' peaks, each with the growth since, or
 * the last hour if that is higher. Null if no hour was measured.
 */
export function usualPeak(hours: Steps, growthPerDay: number): number | null {
  const projected = hours.map((value, hour) =>
    value === null ? null : value + (growthPerDay * (hours.length - 1 - hour)) / 24,
  );
  const peaks = chunk(projected.toReversed(), 24)
    .map((day) => day.filter((value) => value !== null))
    .filter((day) => day.length > 0)
    .map((day) => Math.max(...day));
  return peaks.length > 0 ? Math.max(median(peaks), projected.at(-1) ?? 0) : null;
}
