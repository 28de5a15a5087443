import { createRoleDecorator } from '#platform/config';

/** Deletes a feature's own rows for a cluster. Each method may be aborted by the signal and called again later. */
export interface ClusterDataOwner {
  /** Deletes all the rows of a deleted cluster. It is called before the cluster's metrics are erased. */
  eraseCluster(clusterId: number, signal: AbortSignal): Promise<void>;
  /** Deletes the rows from before `cutoff`. It is called when the samples from before then expire. */
  expireWithSamples?(clusterId: number, cutoff: Date, signal: AbortSignal): Promise<void>;
  /** Deletes the rows from before `cutoff`. It is called after the expired components have been deleted. */
  expireWithRollups?(clusterId: number, cutoff: Date, signal: AbortSignal): Promise<void>;
}

/** Marks a provider with tables of its own, whose rows must be deleted together with a cluster's history. */
export const OwnsClusterData = createRoleDecorator<ClusterDataOwner>();
