import { clamp } from 'es-toolkit';
import { useEffect } from 'react';
import { useClient } from 'urql';
import { graphql } from './graphql.js';
import { refreshQueries } from './refresh.js';

/** The longest time between refreshes. It applies when a proxy drops WebSockets or no cluster is being collected. */
const LONGEST_WAIT_MS = 90_000;

/**
 * The least time between refreshes. One refresh serves many rounds, and the more clusters there are, the more it costs
 * and the less one round changes.
 */
const throttleMs = (clusters: number): number => clamp(clusters * 2000, 5_000, 60_000);

const RoundFinished = graphql(`
  subscription RoundFinished($clusterId: ID) {
    roundFinished(clusterId: $clusterId) {
      id
    }
  }
`);

/**
 * Refreshes the screen after each round (one scrape of every node) of one cluster, or of all. A hidden tab waits
 * until it is shown.
 */
export function useRoundRefresh(clusterId: string | undefined): void {
  const client = useClient();
  useEffect(() => {
    // Loading counts as a refresh. In a large fleet, some round would otherwise end and load the page twice.
    let refreshedAt = Date.now();
    let dueAt = refreshedAt + LONGEST_WAIT_MS;
    let broken = false;
    const clusters = new Set<string>();
    const subscribe = (): { unsubscribe: () => void } =>
      client.subscription(RoundFinished, { clusterId }).subscribe(({ data, error }) => {
        if (data) clusters.add(data.roundFinished.id);
        if (error) broken = true;
        if (!error || error.networkError) dueAt = refreshedAt + throttleMs(clusters.size);
      });
    let subscription = subscribe();
    const timer = setInterval(() => {
      if (document.hidden || Date.now() < dueAt) return;
      refreshedAt = Date.now();
      dueAt = refreshedAt + LONGEST_WAIT_MS;
      refreshQueries();
      if (!broken) return;
      broken = false;
      subscription.unsubscribe();
      subscription = subscribe();
    }, 500);
    return () => {
      clearInterval(timer);
      subscription.unsubscribe();
    };
  }, [client, clusterId]);
}
