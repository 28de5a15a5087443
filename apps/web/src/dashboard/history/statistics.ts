import { graphql, type ResultOf } from '../api/graphql.js';
import type { CollectionTimes } from './collection-times.js';

export const Statistics = graphql(`
  fragment Statistics on Series {
    latest
    latestAt
    average
    max
  }
`);

export type Statistics = ResultOf<typeof Statistics>;

/** What `summaryValue` needs. */
export const Summary = graphql(`
  fragment Summary on Series {
    latest
    latestAt
    average
  }
`);

export type Summary = ResultOf<typeof Summary>;

export function isStale(
  { latestAt }: Pick<Statistics, 'latestAt'>,
  collectionTimes: CollectionTimes,
): boolean {
  return latestAt !== null && Date.parse(latestAt) < collectionTimes.freshSince;
}

/** Summarizes a series as one number: its average if the range is in the past, and otherwise its current value. */
export function summaryValue(
  series: Summary | undefined,
  collectionTimes: CollectionTimes,
  past: boolean,
): number | null {
  if (!series) return null;
  if (past) return series.average;
  return isStale(series, collectionTimes) ? null : series.latest;
}
