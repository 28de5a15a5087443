import { aborted } from 'node:util';
import type { Cluster, ClusterRegistry } from '#core/clusters';
import { Inventory, type InventoryNode } from '#core/inventory';
import { Level, USAGE_SHARE, type ComponentInfo, type SampledComponent } from '#core/processing';
import {
  KubeError,
  readClusterUid,
  sources,
  type KubeClient,
  type ReadNode,
  type SourceClient,
  type SourcePod,
} from '#platform/kubernetes';
import type { ClusterLease } from '../leases/cluster-lease.js';
import type { ObjectObserver } from '../observers/observer-types.js';
import { waitAtMost, type Timing } from '../timing.js';
import type { RoundServices } from './round-services.js';

/** With these, a first round can take almost three intervals. Any longer, and it would be overdue. */
const EXTRA_WAITS_FOR_FIRST_LISTS = 4;

/** The parts of a scheduled round that its preparation needs. */
interface PreparingRound {
  isFirst: boolean;
  controller: AbortController;
  restartTimeLimit: () => void;
}

/** The connection to one cluster, with its inventory and metric source. It checks that this is the registered cluster. */
export class ClusterLink {
  readonly inventory: Inventory;
  readonly source: SourceClient;
  private readonly registry: ClusterRegistry;
  private readonly observers: ObjectObserver[];
  /** Stays true while the watches stay connected, because an open connection cannot switch to a different cluster. */
  private identityConfirmed = false;
  /** Whether the pods had been listed by the start of the round. */
  private podsListed = false;

  constructor(
    private readonly cluster: () => Cluster,
    lease: ClusterLease,
    private readonly client: KubeClient,
    private readonly timing: Timing,
    { registry, observers, log, clock }: RoundServices,
  ) {
    this.registry = registry;
    this.source = sources[cluster().source].create(client);
    this.inventory = new Inventory(
      this.client,
      {
        onInterrupted: () => this.requireIdentityCheck(),
        onBadObject: (error) =>
          log.warn({ cluster: cluster().name, err: error }, 'Skipped an unreadable object'),
        onPod: (pod) => this.observers.forEach((observer) => observer.pod(pod)),
        onNode: (node, status) => this.observers.forEach((observer) => observer.node(node, status)),
      },
      clock,
    );
    const observed = {
      cluster,
      lease,
      client,
      facts: this.inventory,
      pods: this.inventory.podWatch,
      warningEvents: this.inventory.warningEvents,
      listed: () => this.inventory.firstListed(),
    };
    this.observers = observers.createObjectObservers(observed);
    this.inventory.subscribe(this.observers);
    observers.followSpecs(this.inventory);
  }

  /** Makes the next round check the cluster's UID first. */
  requireIdentityCheck(): void {
    this.identityConfirmed = false;
  }

  /** Returns the nodes to read, or the reason why they are unknown. While nothing changes, this sends no request. */
  async prepare(round: PreparingRound): Promise<{ nodes: InventoryNode[] } | { problem: string }> {
    const { signal } = round.controller;
    if (!this.identityConfirmed) {
      const problem = await this.identityProblem(signal);
      if (problem) return { problem };
    }
    const listing = this.identityConfirmed ? this.inventory.relistUnwatched() : this.inventory.waitForLists();
    const listed = Promise.race([listing, aborted(signal, this)]);
    await waitAtMost(listed, this.timing.preparationMs);
    if (round.isFirst) await this.waitWhileListsArrive(listed, round);
    this.identityConfirmed = true;
    this.podsListed ||= this.inventory.state.podsAreCurrent;
    if (this.inventory.nodesAreCurrent) {
      for (const observer of this.observers) observer.roundStarted?.((name) => this.inventory.hasNode(name));
    }
    await this.inventory.readReplicaSets(this.client, { timeoutMs: this.timing.preparationMs, signal });
    const nodes = await this.inventory.nodesToRead();
    if (nodes) return { nodes };
    this.requireIdentityCheck();
    return {
      problem: `Cannot list the nodes. ${this.inventory.nodesError?.message ?? 'The list has not arrived yet.'}`,
    };
  }

  startRound(nodes: readonly InventoryNode[], signal: AbortSignal): ReadNode {
    return this.source.startRound({ nodes, pods: () => this.pods(), timeoutMs: this.timing.nodeMs, signal });
  }

  get podsKnown(): boolean {
    return this.podsListed && this.inventory.state.podsAreCurrent;
  }

  /**
   * Uses the inventory to correct what the kubelets report as existing. A kubelet that cannot be read never reports that
   * a pod has ended. And no kubelet reports the PVCs of a pod that is down, although a full PVC may be the cause.
   */
  correctLiveness(
    isAlive: (component: ComponentInfo) => boolean,
    unreadNodes: ReadonlySet<string | null>,
  ): (component: ComponentInfo) => boolean {
    let isPvcOfUnhealthyPod: ((pvc: ComponentInfo) => boolean) | undefined;
    return (component) => {
      if (isAlive(component)) return !(unreadNodes.has(component.node) && this.belongsToEndedPod(component));
      const isPvc = component.level === Level.CLAIM && this.inventory.labelsOf(component) !== null;
      return isPvc && (isPvcOfUnhealthyPod ??= this.unhealthyPodPvcMatcher())(component);
    };
  }

  /** Whether a pod, or a container's pod, is known to exist, and is neither finished nor being deleted. */
  isActivePod(component: SampledComponent): boolean {
    return this.podsKnown && component.level !== USAGE_SHARE && this.inventory.state.isPodActive(component);
  }

  /** Resolves when the observers of the cluster's pods and nodes have no work in progress. */
  async idle(): Promise<void> {
    await Promise.all(this.observers.map((observer) => observer.idle()));
  }

  async close(): Promise<void> {
    this.source.close();
    await this.inventory.stop();
    await Promise.all(this.observers.map((observer) => observer.stop()));
  }

  /** Pods that are stored before the lists have arrived have no workload, and must all be written again later. */
  private async waitWhileListsArrive(listed: Promise<unknown>, round: PreparingRound): Promise<void> {
    let arrivedBefore = 0;
    for (let waits = 0; waits < EXTRA_WAITS_FOR_FIRST_LISTS; waits++) {
      const { arrivedObjects } = this.inventory;
      if (arrivedObjects === 0 || arrivedObjects === arrivedBefore) return;
      arrivedBefore = arrivedObjects;
      round.restartTimeLimit();
      await waitAtMost(listed, this.timing.preparationMs);
    }
  }

  private belongsToEndedPod(component: ComponentInfo): boolean {
    return this.podsKnown && component.pod !== null && !this.inventory.state.isPodActive(component);
  }

  /** Matches the PVCs that an unhealthy pod mounts, or every PVC if the pods are unknown. */
  private unhealthyPodPvcMatcher(): (pvc: ComponentInfo) => boolean {
    const keys = this.inventory.state.pvcsOfUnhealthyPods();
    return ({ key }) => keys?.has(key) ?? true;
  }

  private pods(): SourcePod[] {
    const pods = this.inventory.boundPods();
    if (pods) return pods;
    const error = this.inventory.podsError;
    const cause = error?.message ?? 'The list has not arrived yet.';
    throw new KubeError(
      error?.kind ?? 'timeout',
      `Cannot list the pods, so their metrics cannot be placed on nodes. ${cause}`,
    );
  }

  private async identityProblem(signal: AbortSignal): Promise<string | null> {
    try {
      const uid = await readClusterUid(this.client, { timeoutMs: this.timing.preparationMs, signal });
      return uid === null ? null : await this.registry.recordIdentity(this.cluster(), uid);
    } catch (error) {
      if (error instanceof KubeError) return error.message;
      throw error;
    }
  }
}
