import { graphql, type ResultOf } from '../api/graphql.js';

/** The shortest window that there is spans one round, so it tells the server's time and interval. */
export const ClusterClock = graphql(`
  fragment ClusterClock on Cluster {
    createdAt
    thisRound: totals(range: { last: "1s" }) {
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

/** The same window, for a key of some namespaces, which gets no totals. */
export const PresentRound = graphql(`
  fragment PresentRound on Cluster {
    presentRound: metrics(level: CLUSTER, range: { last: "1s" }, first: 1) {
      window {
        start
        stepSeconds
      }
    }
  }
`);

/** Moments in a cluster's collection, in milliseconds since the epoch. */
export interface Clock {
  /** Before this, nothing could have been collected. */
  watchedSince: number;
  /** Rounds that start here or later may be yet to finish. */
  unsettledSince: number;
  /** A sample from before this is not current. */
  freshSince: number;
}

/** The last sample of something that has ended is not current, however recent it is. */
export function clockFor(component: { alive: boolean }, clock: Clock): Clock {
  return component.alive ? clock : { ...clock, freshSince: Infinity };
}

export function clockOf({
  createdAt,
  thisRound,
  presentRound,
}: ResultOf<typeof ClusterClock> & Partial<ResultOf<typeof PresentRound>>): Clock {
  const { window } = thisRound ?? presentRound ?? {};
  if (!window) return { watchedSince: Infinity, unsettledSince: 0, freshSince: Infinity };
  const start = Date.parse(window.start);
  const intervalMs = window.stepSeconds * 1000;
  return {
    // A demo's history is older than its registration.
    watchedSince: Math.min(Date.parse(createdAt), Date.parse(thisRound?.component.firstSeenAt ?? createdAt)),
    unsettledSince: start - intervalMs,
    freshSince: start - 2 * intervalMs,
  };
}
