import { Injectable } from '@nestjs/common';
import { ApiError } from '#platform/api';
import type { Placement } from './placement/placement.js';
import { Placements } from './placement/placements.js';
import type { Pool } from './pool.js';
import { RecommendedRequests } from './recommended-requests.js';

/** `nodes` is null if the cluster could not be read, and `reason` then says why. */
export interface Removable extends Pick<Placement, 'reason'> {
  nodes: string[] | null;
  kept: Placement['kept'] | null;
}

const isClusterError = (error: unknown): error is ApiError =>
  error instanceof ApiError && String(error.extensions.code).startsWith('CLUSTER_');

/** Finds the removable nodes of a pool, once for all the fields of a request. */
@Injectable()
export class PoolPlacements {
  constructor(
    private readonly placements: Placements,
    private readonly recommended: RecommendedRequests,
  ) {}

  of(pool: Pool, withRecommendations: boolean, signal: AbortSignal): Promise<Removable> {
    return pool.history.memoize(['removable nodes', pool.name, withRecommendations], async () => {
      if (pool.nodes.length === 0) return { nodes: [], kept: [], reason: 'The pool has no nodes.' };
      const names = pool.nodes.map(({ name }) => name);
      try {
        const requests = withRecommendations ? this.recommended.of(pool, signal) : undefined;
        const { removals, kept, reason } = await this.placements.ofPool(
          pool.history.cluster,
          names,
          requests,
        );
        return { nodes: removals.map(({ node }) => node), kept, reason };
      } catch (error) {
        if (!isClusterError(error)) throw error;
        return { nodes: null, kept: null, reason: error.message };
      }
    });
  }
}
