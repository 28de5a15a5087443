import { graphql, type ResultOf } from '../api/graphql.js';

/**
 * A one-second range is widened to the current round, so its window gives the server's time and collection interval.
 */
export const CurrentRound = graphql(`
  fragment CurrentRound on Cluster {
    createdAt
    roundFromTotals: totals(range: { last: "1s" }) {
      component {
        firstSeenAt
      }
      window {
        start
        stepSeconds
      }
    }
  }
`);

/** The same window as in CurrentRound, for a key that is restricted to some namespaces and so gets no totals. */
export const CurrentRoundWithoutTotals = graphql(`
  fragment CurrentRoundWithoutTotals on Cluster {
    roundFromMetrics: metrics(level: CLUSTER, range: { last: "1s" }, first: 1) {
      window {
        start
        stepSeconds
      }
    }
  }
`);

/** The times that tell missing or stale data from data that is not due. All are milliseconds since the epoch. */
export interface CollectionTimes {
  /** Before this, nothing could have been collected. */
  collectedSince: number;
  /** Rounds that start at or after this time may still be in progress. */
  inProgressSince: number;
  /** A sample older than this is stale. */
  freshSince: number;
}

/** Adjusts the times for one component. If it no longer runs, its last sample is stale however recent it is. */
export function timesForComponent(
  component: { alive: boolean },
  collectionTimes: CollectionTimes,
): CollectionTimes {
  return component.alive ? collectionTimes : { ...collectionTimes, freshSince: Infinity };
}

/** A cluster with either fragment, or both. */
export type WithCurrentRound = { createdAt: string } & Partial<
  ResultOf<typeof CurrentRound> & ResultOf<typeof CurrentRoundWithoutTotals>
>;

export function collectionTimesOf({
  createdAt,
  roundFromTotals,
  roundFromMetrics,
}: WithCurrentRound): CollectionTimes {
  const { window } = roundFromTotals ?? roundFromMetrics ?? {};
  if (!window) return { collectedSince: Infinity, inProgressSince: 0, freshSince: Infinity };
  const start = Date.parse(window.start);
  const intervalMs = window.stepSeconds * 1000;
  return {
    // In the demo, a cluster's history starts before the cluster was registered.
    collectedSince: Math.min(
      Date.parse(createdAt),
      Date.parse(roundFromTotals?.component.firstSeenAt ?? createdAt),
    ),
    inProgressSince: start - intervalMs,
    freshSince: start - 2 * intervalMs,
  };
}
