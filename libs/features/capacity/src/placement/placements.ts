import { Injectable } from '@nestjs/common';
import { inRange } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { ClusterClients, type Cluster } from '#core/clusters';
import { clusterError, PodWatches } from '#core/live';
import { awaitCluster } from '#platform/api';
import { Memo, outsideRequest } from '#platform/common';
import { Clock } from '#platform/config';
import { readFacts } from './facts/read-facts.js';
import { indexPods, type ClusterPods } from './model/cluster-pods.js';
import { placePool } from './place-pool.js';
import type { Placement, ReplacementRequests } from './placement.js';

const MAX_AGE_MS = 30_000;

interface Reading {
  startedAt: number;
  pods: Promise<ClusterPods>;
  /** The placements at today's requests, by the pool's nodes. */
  placements: Memo<Promise<Placement>>;
  /** They run one at a time, because each would take its own slice of the thread ahead of other requests. */
  inTurn: LimitFunction;
}

/** Finds which of a pool's nodes could be removed. It names pods of any namespace, and checks no API key's scope. */
@Injectable()
export class Placements {
  private readonly readings = new LRUCache<string, Reading>({ ttl: 2 * MAX_AGE_MS, ttlAutopurge: true });

  constructor(
    private readonly clients: ClusterClients,
    private readonly watches: PodWatches,
    private readonly clock: Clock,
  ) {}

  /** Places the pods of the named nodes on as few of them as it can. Throws an ApiError if the cluster cannot be read. */
  async ofPool(
    cluster: Cluster,
    nodes: readonly string[],
    pendingRequests?: Promise<ReplacementRequests>,
  ): Promise<Placement> {
    const reading = this.readingOf(cluster);
    const [pods, requests] = await Promise.all([awaitCluster(reading.pods), pendingRequests]);
    if (requests) return placePool(pods, nodes, requests);
    return reading.placements.get(nodes.toSorted(), () =>
      reading.inTurn(() => outsideRequest(() => placePool(pods, nodes))),
    );
  }

  /** Requests share a reading, including one that is in progress. A failure is not kept. */
  private readingOf(cluster: Cluster): Reading {
    const key = `${cluster.id}/${cluster.connectionVersion}`;
    const now = this.clock.now();
    const known = this.readings.get(key);
    if (known && inRange(now - known.startedAt, MAX_AGE_MS)) return known;

    const pods = outsideRequest(async () => {
      try {
        return await indexPods(await readFacts(cluster, await this.clients.of(cluster), this.watches));
      } catch (error) {
        if (this.readings.peek(key)?.startedAt === now) this.readings.delete(key);
        throw clusterError(error, cluster, 'objects');
      }
    });
    const reading = { startedAt: now, pods, placements: new Memo<Promise<Placement>>(), inTurn: pLimit(1) };
    this.readings.set(key, reading);
    return reading;
  }
}
