import { sumBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import {
  componentKeys,
  Level,
  podComponent,
  type PvcFacts,
  type ClusterFacts,
  type Labels,
  type NodeFacts,
  type PodFacts,
  type ComponentInfo,
  type StatusFacts,
  type WorkloadFacts,
} from '#core/processing';
import { TimeSlice } from '#platform/common';
import { Clock, HOUR_MS } from '#platform/config';
import {
  allocatedOnNode,
  kinds,
  sumGpuDevices,
  type KubeClient,
  type KubeError,
  type RequestOptions,
  type SourceNode,
  type SourcePod,
  type WatchedList,
} from '#platform/kubernetes';
import { createCaches, findEntry, type Caches, type InventoryEvents } from './caches.js';
import { ClusterSpecs } from './cluster-specs.js';
import { ClusterState } from './cluster-state.js';
import { listControllers, readReplicaSets } from './desired-pods.js';
import { referenceTo, type PodEntry } from './entries.js';
import { NodeStatuses } from './node-statuses.js';
import { ownerChain, workloadOf } from './owner-chain.js';
import type { OwnerLink } from './object-entry.js';
import type { ObjectListener } from './object-listener.js';
import { watchWarningEvents } from './warning-events.js';
import { warningsAbout } from './warnings.js';

export interface InventoryNode extends NodeFacts, SourceNode {
  ready: boolean;
}

/** An in-memory copy of one cluster's objects. Watches keep it current, so a round normally lists nothing. */
export class Inventory implements ClusterFacts {
  readonly state: ClusterState;
  readonly specs: ClusterSpecs;
  /** Rounds never wait for this list, which is slow because the API server does not cache events. */
  readonly warningEvents: WatchedList<string>;
  protected readonly caches: Caches;
  private readonly listeners: ObjectListener[] = [];

  /** Caches this round's owner chains. The key is the owner object, which a pod shares with its replicas. */
  private chains = new Map<PodEntry['owner'], { namespace: string; chain: OwnerLink[] }>();
  /** The labels of each recurring job seen in this round, by component key. They are taken from one of its runs. */
  private jobLabels = new Map<string, Labels>();
  private keysWithResourceClaims = new Set<string>();
  /** The deleted pods that had restarted. They are kept for longer than any interval, so that a round counts them. */
  private readonly restartedPods = new LRUCache<PodEntry, PodEntry>({
    maxSize: 10_000,
    sizeCalculation: () => 1,
    ttl: 2 * HOUR_MS,
  });

  constructor(
    client: KubeClient | null,
    events: InventoryEvents,
    private readonly clock = new Clock(),
  ) {
    const statuses = new NodeStatuses(clock);
    // A listener's error must not keep the object out of the inventory.
    const notify = (call: (listener: ObjectListener) => void): void => {
      for (const listener of this.listeners) {
        try {
          call(listener);
        } catch (error) {
          events.onBadObject(error);
        }
      }
    };
    const onPodDeleted = (pod: PodEntry): void => {
      if (pod.status.restartCount) this.restartedPods.set(pod, pod);
    };
    this.caches = createCaches(client, events, statuses, onPodDeleted, notify);
    this.warningEvents = watchWarningEvents(
      client,
      (event, earlierCount) => notify((listener) => listener.warned?.(event, earlierCount)),
      events.onBadObject,
    );
    this.state = new ClusterState(this, this.caches, statuses, clock);
    this.specs = new ClusterSpecs(this.caches, this.warningEvents);
    for (const { watch } of Object.values(this.caches)) watch.start();
    this.warningEvents.start();
  }

  /** Call it right after the constructor, so that the listeners get the first lists. */
  subscribe(listeners: readonly ObjectListener[]): void {
    this.listeners.push(...listeners);
  }

  /** The time that the inventory shows, in ms since the epoch. */
  now(): number {
    return this.clock.now();
  }

  /** Retries the failing kinds at once, and resolves when every kind has been listed or has failed. */
  async waitForLists(): Promise<void> {
    await Promise.all(
      Object.values(this.caches).map(({ watch }) => watch.retryNow().then(() => watch.attempted)),
    );
  }

  /** Lists again each kind that can be listed but not watched. */
  async relistUnwatched(): Promise<void> {
    const unwatched = Object.values(this.caches).filter(({ watch }) => watch.listsOnly);
    await Promise.all(unwatched.map(({ watch }) => watch.retryNow()));
  }

  readReplicaSets(client: KubeClient, options: RequestOptions): Promise<void> {
    return readReplicaSets(this.caches, client, options);
  }

  /** Resolves when the first list of every kind has succeeded or failed. */
  async firstListed(): Promise<void> {
    await Promise.all(Object.values(this.caches).map(({ watch }) => watch.attempted));
  }

  /** How many objects have arrived for the lists that are in progress. */
  get arrivedObjects(): number {
    return sumBy(Object.values(this.caches), ({ watch }) => watch.arrivedObjects);
  }

  async stop(): Promise<void> {
    await Promise.all([...Object.values(this.caches), this.warningEvents].map((each) => each.stop()));
  }

  /** The error, if any, that explains why `nodesToRead()` returns null. */
  get nodesError(): KubeError | null {
    return this.caches.Node.watch.error;
  }

  get nodesAreCurrent(): boolean {
    return this.caches.Node.watch.isCurrent;
  }

  hasNode(name: string): boolean {
    return this.caches.Node.present(name) !== undefined;
  }

  /**
   * Returns the nodes for a new round, and clears the previous round's caches. Null until the nodes have been listed.
   */
  async nodesToRead(): Promise<InventoryNode[] | null> {
    const { Node, Pod } = this.caches;
    if (!Node.watch.listed) return null;
    this.chains = new Map();
    this.jobLabels = new Map();
    this.keysWithResourceClaims = new Set();
    const podsByNode = Pod.watch.listed ? await this.unfinishedPodsByNode() : null;
    const nodes: InventoryNode[] = [];
    await new TimeSlice().forEach([...Node.watch.items.values()], ({ path, owner, ...node }) => {
      const pods = podsByNode?.get(path) ?? [];
      const idlePods = pods.filter(({ idle }) => idle).map(referenceTo);
      const gpuRequests = sumGpuDevices(pods.map((pod) => pod.gpuRequests?.pod));
      nodes.push({ name: path, ...node, idlePods, gpuRequests, ...(podsByNode && allocatedOnNode(pods)) });
    });
    return nodes;
  }

  get podWatch(): Pick<WatchedList<PodEntry>, 'items' | 'listed' | 'error' | 'attempted'> {
    return this.caches.Pod.watch;
  }

  /** The error, if any, that explains why `boundPods()` returns null. */
  get podsError(): KubeError | null {
    return this.caches.Pod.watch.error;
  }

  /** Returns the pods that are assigned to a node. Null until the pods have been listed. */
  boundPods(): SourcePod[] | null {
    const { listed, items } = this.caches.Pod.watch;
    if (!listed) return null;
    return [...items.values()].flatMap((pod) => {
      const { node, startedAt, running, runningContainers } = pod;
      return node === null ? [] : { node, startedAt, running, runningContainers, ...referenceTo(pod) };
    });
  }

  pod(namespace: string, name: string, uid: string): PodFacts | null {
    const path = `${namespace}/${name}`;
    const present = this.caches.Pod.present(path);
    const pod = present?.uid === uid ? present : this.caches.Pod.deleted(path);
    if (pod?.uid !== uid) return null;
    const { labels, hostNetwork, requests, limits, containers, gpuRequests } = pod;
    return {
      labels,
      hostNetwork,
      requests,
      limits,
      containers,
      gpuRequests,
      finished: pod.finished || pod !== present,
      workload: this.workloadOf(namespace, name, pod),
    };
  }

  labelsOf({ key, level, namespace, name, workloadKind }: ComponentInfo): Labels | null {
    if (level === Level.NAMESPACE) return findEntry(this.caches, 'Namespace', name)?.labels ?? null;
    const kind = level === Level.CLAIM ? 'PersistentVolumeClaim' : workloadKind;
    if (!kind || !namespace) return null;
    return findEntry(this.caches, kind, `${namespace}/${name}`)?.labels ?? this.jobLabels.get(key) ?? null;
  }

  hasResourceClaims({ key }: Pick<ComponentInfo, 'key'>): boolean {
    return this.keysWithResourceClaims.has(key);
  }

  *claims(): Generator<PvcFacts> {
    for (const { bound } of this.caches.PersistentVolumeClaim.watch.items.values()) if (bound) yield bound;
  }

  /** Returns null unless the list of pods is current. */
  statusFacts(): StatusFacts<PodEntry> | null {
    const pods = this.caches.Pod.current();
    return (
      pods && {
        pods,
        deletedPods: [...this.restartedPods.values()],
        nodes: new Map(this.caches.Node.watch.items),
        controllers: () => listControllers(this.caches),
        labelsOf: (component) => this.labelsOf(component),
        componentOf: (pod) => {
          const reference = referenceTo(pod);
          const workload = this.workloadOf(reference.namespace, reference.name, pod);
          return podComponent(pod.node, reference, {
            labels: pod.labels,
            hostNetwork: pod.hostNetwork,
            workload,
          });
        },
      }
    );
  }

  warnings(): string[] {
    return warningsAbout([...Object.values(this.caches), { kind: kinds.Event, watch: this.warningEvents }]);
  }

  private async unfinishedPodsByNode(): Promise<Map<string, PodEntry[]>> {
    const byNode = new Map<string, PodEntry[]>();
    await new TimeSlice().forEach([...this.caches.Pod.watch.items.values()], (pod) => {
      if (pod.node === null || pod.finished) return;
      const pods = byNode.get(pod.node) ?? [];
      byNode.set(pod.node, pods);
      pods.push(pod);
      if (pod.scheduling.hasResourceClaims) this.noteResourceClaims(pod, pod.node);
    });
    return byNode;
  }

  private noteResourceClaims(pod: PodEntry, node: string): void {
    const { namespace, name } = referenceTo(pod);
    const workload = this.workloadOf(namespace, name, pod);
    this.keysWithResourceClaims
      .add(componentKeys.cluster)
      .add(componentKeys.node(node))
      .add(componentKeys.namespace(namespace))
      .add(componentKeys.workload(namespace, workload.kind, workload.name));
  }

  private workloadOf(namespace: string, name: string, pod: PodEntry): WorkloadFacts {
    const chain = this.chainOf(namespace, pod);
    const workload = workloadOf(name, pod, chain);
    const top = chain.at(-1)?.entry;
    if (workload.run && workload.run !== workload.name && typeof top === 'object')
      this.jobLabels.set(componentKeys.workload(namespace, workload.kind, workload.name), top.labels);
    return workload;
  }

  private chainOf(namespace: string, { owner }: PodEntry): OwnerLink[] {
    const known = this.chains.get(owner);
    if (known?.namespace === namespace) return known.chain;
    const chain = ownerChain(this.caches, namespace, owner);
    // An owner that is missing may arrive later in the round.
    if (chain.at(-1)?.entry !== 'missing') this.chains.set(owner, { namespace, chain });
    return chain;
  }
}
