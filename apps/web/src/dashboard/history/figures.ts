import { graphql, type ResultOf } from '../api/graphql.js';
import type { Clock } from './clock.js';

export const Statistics = graphql(`
  fragment Statistics on Series {
    latest
    latestAt
    average
    max
  }
`);

export type Statistics = ResultOf<typeof Statistics>;

export function isStale({ latestAt }: Pick<Statistics, 'latestAt'>, clock: Clock): boolean {
  return latestAt !== null && Date.parse(latestAt) < clock.freshSince;
}

/** The one number that stands for a series: its average over a past range, and otherwise its value now. */
export function headline(series: Statistics | undefined, clock: Clock, past: boolean): number | null {
  if (!series) return null;
  if (past) return series.average;
  return isStale(series, clock) ? null : series.latest;
}
