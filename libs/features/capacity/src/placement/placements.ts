import { Injectable } from '@nestjs/common';
import { inRange } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { ClusterClients, type Cluster } from '#core/clusters';
import { clusterError, PodWatches } from '#core/live';
import { awaitCluster } from '#platform/api';
import { Memo, outsideRequest } from '#platform/common';
import { Clock } from '#platform/config';
import { readFacts } from './facts/read-facts.js';
import type { SchedulingFacts } from './facts/scheduling-facts.js';
import { placePool } from './place-pool.js';
import type { Placement, ReplacementRequests } from './placement.js';

const MAX_AGE_MS = 30_000;

interface Reading {
  startedAt: number;
  facts: Promise<SchedulingFacts>;
  /** The placements at today's requests, by the pool's nodes. */
  placements: Memo<Promise<Placement>>;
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
    requests?: ReplacementRequests,
  ): Promise<Placement> {
    const reading = this.readingOf(cluster);
    const facts = await awaitCluster(reading.facts);
    if (requests) return placePool(facts, nodes, requests);
    return reading.placements.get(nodes.toSorted(), () => outsideRequest(() => placePool(facts, nodes)));
  }

  /** Requests share a reading, including one that is in progress. A failure is not kept. */
  private readingOf(cluster: Cluster): Reading {
    const key = `${cluster.id}/${cluster.connectionVersion}`;
    const now = this.clock.now();
    const known = this.readings.get(key);
    if (known && inRange(now - known.startedAt, MAX_AGE_MS)) return known;

    const facts = outsideRequest(async () => {
      try {
        return await readFacts(cluster, await this.clients.of(cluster), this.watches);
      } catch (error) {
        if (this.readings.peek(key)?.startedAt === now) this.readings.delete(key);
        throw clusterError(error, cluster, 'objects');
      }
    });
    const reading = { startedAt: now, facts, placements: new Memo<Promise<Placement>>() };
    this.readings.set(key, reading);
    return reading;
  }
}
