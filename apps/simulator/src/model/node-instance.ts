/** A period in which a node does not answer, in ms since the epoch. */
export interface Outage {
  start: number;
  end: number;
}

/** One Node object, from when it joins the cluster until it is deleted. */
export interface NodeInstance {
  /** How many Node objects this one has succeeded. */
  generation: number;
  name: string;
  uid: string;
  createdAt: number;
  /** When the Cluster Autoscaler taints and drains it. This and `deletedAt` are Infinity for a permanent node. */
  drainedAt: number;
  deletedAt: number;
}

/** What a replica needs from the node that it runs on. */
export interface ReplicaHost {
  readonly index: number;
  readonly address: string;
  instanceAt(time: number): NodeInstance;
  isFailing(time: number): boolean;
  nextScaling(time: number): number;
}
