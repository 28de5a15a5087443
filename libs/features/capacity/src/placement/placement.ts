import type { ResourceAmounts } from '#platform/kubernetes';

/** New requests by container name. A container that is absent, or an amount that is null, keeps its request. */
export type ContainerRequests = ReadonlyMap<string, Pick<ResourceAmounts, 'cpuCores' | 'memoryBytes'>>;

/**
 * Returns the requests that a pod would have instead of its own, if any. Returning the same map for all replicas saves
 * computing their totals again.
 */
export type ReplacementRequests = (namespace: string, pod: string) => ContainerRequests | undefined;

/** A pod, as `namespace/name`, and the node that the scheduler could put it on. */
export interface Move {
  pod: string;
  to: string;
}

/** A node that can go once those before it have gone, and where its pods go, in order. */
export interface Removal {
  node: string;
  moves: Move[];
  /** The waiting pods that fit somewhere only after that. */
  laterMoves: Move[];
}

export interface KeptNode {
  node: string;
  /** A sentence that says why the node stays. */
  reason: string;
}

/** How many of a pool's nodes could be removed. Pods move only within the pool. */
export interface Placement {
  /** The pods that need room before any node goes, such as those that are Pending. */
  firstMoves: Move[];
  /** The nodes that could all be removed, in the order in which to remove them. */
  removals: Removal[];
  kept: KeptNode[];
  /** Says in a few sentences why no more nodes can go. */
  reason: string;
}
