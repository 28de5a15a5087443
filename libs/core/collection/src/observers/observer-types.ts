// Collection knows nothing of the features. A feature follows it by putting one of these decorators on a provider.
import type { EntityManager } from 'typeorm';
import type { Cluster } from '#core/clusters';
import type { ClusterSpecs, ClusterState, Inventory, NodeStatus, ObjectListener } from '#core/inventory';
import type { ClusterFacts, Sample, ComponentInfo } from '#core/processing';
import type { RoundProblem, Slot } from '#core/storage';
import { createRoleDecorator } from '#platform/config';
import type { KubeClient, V1Node, V1Pod } from '#platform/kubernetes';
import type { ClusterLease } from '../leases/cluster-lease.js';

/** Marks a provider that follows each cluster's pods and nodes, as the watches report them. */
export const ObservesObjects = createRoleDecorator<ObjectObserverFactory>();

/** Marks a provider that follows each live round. It does not see backfilled rounds, so the past raises no alerts. */
export const ObservesRounds = createRoleDecorator<RoundObserverFactory>();

/** Marks a provider that is given the cluster's workloads and policies after each round, live or backfilled. */
export const ObservesSpecs = createRoleDecorator<SpecObserver>();

export interface ObjectObserverFactory {
  /** Called each time that this replica connects to a cluster. */
  observeObjects(observed: ObservedCluster): ObjectObserver;
}

export interface ObservedCluster {
  /** Returns the current record. A cluster's name and settings can change while it is connected. */
  cluster: () => Cluster;
  /** Check this lease before storing anything. A replica that was frozen receives stale events when it resumes. */
  lease: ClusterLease;
  client: KubeClient;
  facts: ClusterFacts;
  pods: Inventory['podWatch'];
  warningEvents: Pick<Inventory['warningEvents'], 'error' | 'listed'>;
  /** Resolves when the first list of every kind has succeeded or failed. Until then, `facts` is incomplete. */
  listed: () => Promise<void>;
}

/**
 * Receives each pod and node that is listed, changed or deleted, before `facts` is updated. These are whole API
 * objects, which are large, so an observer must not keep them.
 */
export interface ObjectObserver extends ObjectListener {
  pod(pod: V1Pod): void;
  node(node: V1Node, status: NodeStatus): void;
  /** Called at the start of each round in which the list of nodes is current. */
  roundStarted?(nodeExists: (name: string) => boolean): void;
  /** Resolves when the work in progress has ended. */
  idle(): Promise<void>;
  stop(): Promise<void>;
}

export interface RoundObserverFactory {
  /** Called once for each round, before any node is read. `state` is null if the cluster could not be reached. */
  observeRound(cluster: Cluster, state: ClusterState | null): Promise<RoundObserver>;
}

/** Follows one round. An error that it throws is logged, and does not affect the round. */
export interface RoundObserver {
  /** Receives one node's rows. It must not keep them, or a whole cluster's rows would be in memory at once. */
  sample(sample: Sample): void;
  /** Called after the round has been committed. */
  finished(report: RoundReport): Promise<void>;
}

export interface RoundReport {
  /** Check this lease before storing anything. Another replica may have taken over and finished later rounds. */
  lease: ClusterLease;
  slot: Slot;
  finishedAt: number;
  nodesCollected: number;
  problems: readonly RoundProblem[];
  /** The rows of the cluster and of its namespaces, workloads and PVCs. */
  totals: Sample;
  /** Whether a total is too low, because a node was not read or a pod had no values. */
  isPartial: (total: ComponentInfo) => boolean;
  /** Whether the component still exists, even if this round did not measure it. */
  isAlive: (component: ComponentInfo) => boolean;
  /** Whether the list of pods was current for the whole round. If so, a row without a request or limit really has none. */
  podsKnown: boolean;
  /** The state of the cluster's objects, or null if the cluster could not be reached. */
  state: ClusterState | null;
  /** The specs of the cluster's objects, or null if the cluster could not be reached. */
  specs: ClusterSpecs | null;
}

export interface SpecObserver {
  /**
   * Returns listeners for what changes between rounds. It is called once for each `specs`, before any object has
   * arrived. During a backfill, `now` returns the time of the past round.
   */
  followSpecs?(specs: ClusterSpecs, now: () => number): ObjectListener[];
  /** Receives the specs after a round, unless the cluster could not be reached. */
  observeSpecs(report: SpecReport): Promise<void>;
}

export interface SpecReport {
  clusterId: number;
  slot: Slot;
  specs: ClusterSpecs;
  write: GuardedWrite;
}

/** Runs `work` in a transaction, or skips it if this replica has lost the cluster's lease. */
export type GuardedWrite = (work: (transaction: EntityManager) => Promise<unknown>) => Promise<void>;
