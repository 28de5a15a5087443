// Builds series from those of other entries.
import { groupBy, TimeSlice } from '#platform/common';
import { createMatcher } from '../engine/matchers.js';
import type { Labels, Matcher, Series } from '../engine/source.js';
import type { ClusterRead } from './entry.js';
import { withoutSamples } from './grid.js';

/** Returns the selector's matchers on these labels, and one for each of the fixed labels. */
export const passOn = (
  { matchers }: ClusterRead,
  names: readonly string[],
  fixed: Labels = {},
): Matcher[] => [
  ...matchers.filter(({ name }) => names.includes(name)),
  ...Object.entries(fixed).map(([name, value]) => createMatcher(name, '=', value)),
];

/** Adds up series in each round, by the labels that `labelsOf` gives them. */
export async function sumSeries(
  read: ClusterRead,
  all: readonly Series[],
  labelsOf: (labels: Labels) => Labels,
): Promise<Series[]> {
  const groups = [...groupBy(all, ({ labels }) => JSON.stringify(labelsOf(labels)))];
  if (read.labelsOnly) return groups.map(([key]) => withoutSamples(JSON.parse(key) as Labels));
  const grid = await read.grid();
  read.reserve(groups.length, groups.length * grid.times.length);
  const timeSlice = new TimeSlice();
  const found: Series[] = [];
  for (const [key, members] of groups) {
    const sums = new Float64Array(grid.times.length).fill(NaN);
    await timeSlice.forEach(members, ({ times, values }) => {
      for (let index = 0, round = grid.countBefore(times[0] ?? 0); index < times.length; index++, round++) {
        while ((grid.times[round] as number) < (times[index] as number)) round++;
        sums[round] = (sums[round] || 0) + (values[index] as number);
      }
    });
    const series = grid.series(JSON.parse(key) as Labels, sums);
    if (series) found.push(series);
  }
  return found;
}

/** Series of objects share their samples, so those that are only added up take no memory for them. */
export const countingNoSamples = (read: ClusterRead): ClusterRead =>
  read.with({ reserve: (series) => read.reserve(series, 0) });
