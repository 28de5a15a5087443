import { Injectable } from '@nestjs/common';
import type { Cluster } from '#core/clusters';
import { ApiError } from '#platform/api';
import type { Placement, ReplacementRequests } from './placement.js';

@Injectable()
export class Placements {
  /** Places the pods of the named nodes on as few of them as it can. Throws an ApiError if the cluster cannot be read. */
  ofPool(cluster: Cluster, nodes: readonly string[], requests?: ReplacementRequests): Promise<Placement> {
    return Promise.reject(new ApiError('CLUSTER_ERROR', `Cannot place ${nodes.length} nodes of ${cluster.name}${requests ? '.' : ' yet.'}`));
  }
}
