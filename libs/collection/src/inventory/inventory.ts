import { setImmediate } from 'node:timers/promises';
import {
  AUTOSCALER,
  INVENTORY_KINDS,
  kindOfOwner,
  kinds,
  nodeLoad,
  type Kind,
  type KubeClient,
  type KubeError,
  type KubernetesObject,
  type Owner,
  type SourceNode,
  type SourcePod,
  type V1Node,
  type V1Pod,
} from '#kubernetes';
import {
  Level,
  type ClusterFacts,
  type Labels,
  type NodeFacts,
  type PodFacts,
  type Subject,
  type Workload,
} from '#processing';
import type { ClusterState } from './cluster-state.js';
import {
  referenceTo,
  trimAutoscaler,
  trimController,
  trimNode,
  trimObject,
  trimPod,
  type AutoscalerEntry,
  type ControllerEntry,
  type Entry,
  type NodeEntry,
  type PodEntry,
} from './entries.js';
import { InventoryState } from './inventory-state.js';
import { KindCache } from './kind-cache.js';
import { workloadOf } from './owner-chain.js';

export interface InventoryNode extends NodeFacts, SourceNode {
  ready: boolean;
}

export interface InventoryEvents {
  /** The watch of nodes broke, as it does when the API server goes away. */
  onInterrupted: () => void;
  onBadObject: (error: unknown) => void;
  onPod: (pod: V1Pod) => void;
  onNode: (node: V1Node) => void;
}

/** What depends on each kind, beyond its own labels. */
const USES: Partial<Record<Kind['kind'], string>> = {
  Node: 'the list of nodes',
  Pod: "pods' requests, limits, owners and labels",
  ReplicaSet: 'which Deployment a pod belongs to',
  Job: 'which CronJob a pod belongs to',
  HorizontalPodAutoscaler: 'what is autoscaled',
};

/** Adding up their pods' requests then holds the event loop for a few ms. */
const NODES_PER_TURN = 100;

function telling<Item>(hear: (object: KubernetesObject) => void, trim: (object: KubernetesObject) => Item) {
  return (object: KubernetesObject): Item => {
    const item = trim(object);
    hear(object);
    return item;
  };
}

/** What the API server knows of a cluster, kept by watch, so that a steady round lists nothing. */
export class Inventory implements ClusterFacts {
  readonly state: ClusterState;
  private readonly nodeCache: KindCache<NodeEntry>;
  private readonly podCache: KindCache<PodEntry>;

  private readonly caches = new Map<
    string,
    | KindCache<Entry>
    | KindCache<NodeEntry>
    | KindCache<PodEntry>
    | KindCache<ControllerEntry>
    | KindCache<AutoscalerEntry>
  >();

  /** The workloads found in this round, by the owner that a pod shares with its replicas. */
  private workloads = new Map<Owner, { namespace: string; workload: Workload }>();

  constructor(client: KubeClient, { onInterrupted, onBadObject, onPod, onNode }: InventoryEvents) {
    const shared = { client, onCallbackError: onBadObject };
    this.nodeCache = new KindCache({
      ...shared,
      kind: kinds.Node,
      trim: telling(onNode, trimNode),
      onInterrupted,
    });
    this.podCache = new KindCache({ ...shared, kind: kinds.Pod, trim: telling(onPod, trimPod) });
    const autoscalers = new KindCache({ ...shared, kind: AUTOSCALER, trim: trimAutoscaler });
    const controllers = [kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet, kinds.CronJob].map(
      (kind) => new KindCache({ ...shared, kind, trim: trimController }),
    );
    this.state = new InventoryState(
      this,
      {
        nodes: this.nodeCache,
        pods: this.podCache,
        controllers,
        autoscalers,
      },
      (namespace, entry) =>
        entry.owner && workloadOf('', entry, (owner) => this.ownerObject(namespace, owner)),
    );
    for (const cache of [this.nodeCache, this.podCache, autoscalers, ...controllers])
      this.caches.set(cache.kind.kind, cache);
    for (const kind of INVENTORY_KINDS.filter(({ kind }) => !this.caches.has(kind))) {
      this.caches.set(kind.kind, new KindCache({ ...shared, kind, trim: trimObject, metadataOnly: true }));
    }
    for (const { watch } of this.caches.values()) watch.start();
  }

  /** Resolves when each kind has been listed or has failed, trying again at once those that are failing. */
  async catchUp(): Promise<void> {
    await Promise.all(
      [...this.caches.values()].map(({ watch }) => watch.retryNow().then(() => watch.attempted)),
    );
  }

  async firstListed(): Promise<void> {
    await Promise.all([...this.caches.values()].map(({ watch }) => watch.attempted));
  }

  async stop(): Promise<void> {
    await Promise.all([...this.caches.values()].map((cache) => cache.stop()));
  }

  /** The failure, if any, behind `nodesToRead()` being null. */
  get nodesError(): KubeError | null {
    return this.nodeCache.watch.error;
  }

  /** Null until the nodes have been listed. */
  async nodesToRead(): Promise<InventoryNode[] | null> {
    if (!this.nodeCache.watch.listed) return null;
    this.workloads = new Map();
    const podsByNode = this.podCache.watch.listed ? this.unfinishedPodsByNode() : null;
    const nodes: InventoryNode[] = [];
    for (const { path, owner, ...node } of [...this.nodeCache.watch.items.values()]) {
      const pods = podsByNode?.get(path) ?? [];
      const idlePods = pods.filter(({ idle }) => idle).map(referenceTo);
      nodes.push({ ...node, name: path, idlePods, ...(podsByNode && nodeLoad(pods)) });
      if (nodes.length % NODES_PER_TURN === 0) await setImmediate();
    }
    return nodes;
  }

  /** The failure, if any, behind `boundPods()` being null. */
  get podsError(): KubeError | null {
    return this.podCache.watch.error;
  }

  /** The pods that have a node. Null until the pods have been listed. */
  boundPods(): SourcePod[] | null {
    if (!this.podCache.watch.listed) return null;
    return [...this.podCache.watch.items.values()].flatMap((pod) => {
      const { node, startedAt, running, runningContainers } = pod;
      return node === null ? [] : { ...referenceTo(pod), node, startedAt, running, runningContainers };
    });
  }

  pod(namespace: string, name: string, uid: string): PodFacts | null {
    const path = `${namespace}/${name}`;
    const present = this.podCache.present(path);
    const pod = present?.uid === uid ? present : this.podCache.deleted(path);
    if (pod?.uid !== uid) return null;
    const { labels, hostNetwork, requests, limits, containers } = pod;
    return {
      labels,
      hostNetwork,
      requests,
      limits,
      containers,
      finished: pod.finished || pod !== present,
      workload: this.workloadOf(namespace, name, pod),
    };
  }

  labelsOf({ level, namespace, name, workloadKind }: Subject): Labels | null {
    if (level === Level.NAMESPACE) return this.find('Namespace', name)?.labels ?? null;
    const kind = level === Level.CLAIM ? 'PersistentVolumeClaim' : workloadKind;
    return kind && namespace ? (this.find(kind, `${namespace}/${name}`)?.labels ?? null) : null;
  }

  /** What samples lack just now because a kind cannot be read. */
  warnings(): string[] {
    return [...this.caches.values()].flatMap(({ kind, watch: { error, listed } }) => {
      // An expired version is routine, and a new list follows at once.
      if (!error || error.kind === 'gone') return [];
      const use = USES[kind.kind] ?? `the labels and owners of ${kind.resource}`;
      const effect = listed ? 'may be out of date' : 'cannot be known';
      return `Cannot read ${kind.resource}, so ${use} ${effect}. ${error.message}`;
    });
  }

  private unfinishedPodsByNode(): Map<string, PodEntry[]> {
    const byNode = new Map<string, PodEntry[]>();
    for (const pod of this.podCache.watch.items.values()) {
      if (pod.node === null || pod.finished) continue;
      const pods = byNode.get(pod.node) ?? [];
      byNode.set(pod.node, pods);
      pods.push(pod);
    }
    return byNode;
  }

  private workloadOf(namespace: string, name: string, pod: PodEntry): Workload {
    const known = pod.owner && this.workloads.get(pod.owner);
    if (known?.namespace === namespace) return known.workload;
    const workload = workloadOf(name, pod, (owner) => this.ownerObject(namespace, owner));
    // A static pod is its own workload, though it shares its Node with others.
    if (pod.owner && workload.certain && workload.kind !== 'Pod')
      this.workloads.set(pod.owner, { namespace, workload });
    return workload;
  }

  private ownerObject(namespace: string, owner: Owner): Entry | 'missing' | 'unkept' {
    if (!kindOfOwner(owner) || !this.caches.has(owner.kind)) return 'unkept';
    return this.find(owner.kind, `${namespace}/${owner.name}`) ?? 'missing';
  }

  private find(kind: string, path: string): Entry | undefined {
    const cache = this.caches.get(kind);
    return cache?.present(path) ?? cache?.deleted(path);
  }
}
