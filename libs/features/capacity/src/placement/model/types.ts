import type { PodEntry } from '#core/inventory';
import type { NodeFacts } from '../facts/scheduling-facts.js';
import type { Domains, PodCounter } from './pod-counter.js';

export interface ModelNode {
  /** Its position among all of the cluster's nodes. */
  index: number;
  facts: NodeFacts;
  /** An unused PVC whose data would be lost with the node. */
  localClaim: string | undefined;
  /** These two are indexed like `PoolModel.resources`. */
  allocatable: Float64Array;
  free: Float64Array;
  pods: Set<ModelPod>;
  removed: boolean;
}

/** A pod's requests. Pods with equal requests mostly share one. */
export type Demand = readonly { resource: number; amount: number }[];

/** A rule that depends only on the node. */
export interface NodeRule {
  /** What the rule is called in a reason. */
  name: string;
  /** It has 1 at the index of each of the pool's nodes that passes. */
  passes: Uint8Array;
}

export interface SpreadRule {
  counter: PodCounter;
  /** By how many pods a domain may exceed the emptiest one before this pod is added. */
  maxLead: number;
  minDomains: number;
}

/** A required affinity or anti-affinity term. Both counters have its topology key. */
export interface AffinityRule {
  /** The pods that match. For affinity, the scheduler counts only those that match all of the pod's terms. */
  matches: PodCounter;
  /** The pods that have this term. */
  holders: PodCounter;
}

/** The node index of a pod that is waiting for a node. */
export const NO_NODE = -1;

/** A pod as it is today, in any pool. */
export interface ClusterPod {
  entry: PodEntry;
  namespace: string;
  nodeIndex: number;
  /** Why it cannot be evicted, as the end of a sentence that starts with the pod. */
  staysBecause: string | null;
}

/** A pod that is in the pool or is waiting for a node, as a placement moves it. */
export interface ModelPod {
  entry: PodEntry;
  namespace: string;
  /** Null while it is waiting for one. */
  node: ModelNode | null;
  /** It goes with its node, as a DaemonSet's pod does. */
  belongsToNode: boolean;
  /** Why it cannot be moved, as the end of a sentence that starts with the pod. */
  staysBecause: string | null;
  demand: Demand;
  /** The largest fraction of an average node that it requests of any resource. */
  size: number;
  nodeRules: readonly NodeRule[];
  /** The counters that include it while it is on a node. */
  countedIn: PodCounter[];
  /** It cannot join a domain in which one of these counts a pod. */
  avoids: PodCounter[];
  affinity: AffinityRule[];
  /** The affinity terms, of any pod, that it satisfies. */
  satisfies: AffinityRule[];
  spread: SpreadRule[];
}

export interface PoolModel {
  /** The names of the resources that the pool's pods request. */
  resources: string[];
  /** The pool's nodes, in the cluster's order. */
  nodes: ModelNode[];
  /** The pods that have no node. */
  pending: ModelPod[];
  domains: Domains[];
  /** What each of the pool's nodes has free at today's requests, if the model has other requests. */
  freeToday: ReadonlyMap<ModelNode, Float64Array>;
}
