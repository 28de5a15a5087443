import { groupBy } from '#platform/common';
import type { Series } from '../engine/source.js';

/**
 * Joins series that have the same labels, as those of a recreated pod can. Where they overlap, `combine` gives the
 * value. All must have the same label names, in the same order.
 */
export function joinEqual(
  all: readonly Series[],
  combine = (_: number, later: number): number => later,
): Series[] {
  return [...groupBy(all, ({ labels }) => Object.values(labels).join('\0')).values()].map((equal) => {
    const first = equal[0] as Series;
    if (equal.length === 1) return first;
    const byTime = new Map<number, number>();
    for (const { times, values } of equal) {
      times.forEach((time, index) => {
        const [earlier, value] = [byTime.get(time), values[index] as number];
        byTime.set(time, earlier === undefined ? value : combine(earlier, value));
      });
    }
    const times = Float64Array.from(byTime.keys()).sort();
    const ends = new Set(equal.flatMap((series) => series.ends ?? []).filter((time) => !byTime.has(time)));
    return {
      ...first,
      times,
      values: times.map((time) => byTime.get(time) as number),
      ends: [...ends].sort((a, b) => a - b),
    };
  });
}
