import { isEqual } from 'es-toolkit';
import {
  kinds,
  supportingKinds,
  type Kind,
  type KubeClient,
  type KubernetesObject,
  type V1Node,
  type V1Pod,
  type WatchedListOptions,
} from '#platform/kubernetes';
import {
  referenceTo,
  trimPvc,
  trimController,
  trimNode,
  trimObject,
  trimPod,
  trimReplicaSet,
  trimScaled,
  type PodEntry,
  type ReplicaSetEntry,
} from './entries.js';
import type { ObjectEntry } from './object-entry.js';
import type { ObjectListener } from './object-listener.js';
import { KindCache } from './kind-cache.js';
import type { NodeStatus, NodeStatuses } from './node-statuses.js';
import { trimHpa, trimLimitRange, trimResourceQuota, trimVpa } from './policies.js';

export interface InventoryEvents {
  /** Called when the watch of nodes breaks, as it does when the API server goes down. */
  onInterrupted: () => void;
  onBadObject: (error: unknown) => void;
  onPod: (pod: V1Pod) => void;
  onNode: (node: V1Node, status: NodeStatus) => void;
}

/** Calls every listener of the inventory. */
type Notify = (call: (listener: ObjectListener) => void) => void;

type Trim<Item> = (object: KubernetesObject) => Item;

/** Passes each untrimmed object to a listener, after trimming has shown that the object is valid. */
function withListener<Item>(listener: (object: KubernetesObject) => void, trim: Trim<Item>): Trim<Item> {
  return (object) => {
    const item = trim(object);
    listener(object);
    return item;
  };
}

/** Creates a cache for each kind that the inventory watches, keyed by the kind's name. */
export function createCaches(
  client: KubeClient | null,
  { onInterrupted, onBadObject, onPod, onNode }: InventoryEvents,
  statuses: NodeStatuses,
  onPodDeleted: (pod: PodEntry) => void,
  notify: Notify,
) {
  const cache = <Item extends ObjectEntry>(
    kind: Kind,
    trim: Trim<Item>,
    options: Partial<WatchedListOptions<Item>> = {},
  ) =>
    new KindCache<Item>({
      client,
      kind,
      trim: withListener((object) => notify((listener) => listener.changed?.(object)), trim),
      onCallbackError: onBadObject,
      ...options,
      onRemoved(entry) {
        options.onRemoved?.(entry);
        notify((listener) => listener.removed?.(kind.kind, entry));
      },
    });
  const pods: KindCache<PodEntry> = cache(
    kinds.Pod,
    withListener(onPod, (object) => {
      const pod = trimPod(object);
      const before = pods.present(pod.path);
      if (before?.uid === pod.uid && !isEqual(before.specified, pod.specified))
        notify((listener) => listener.resized?.(referenceTo(pod), before.specified, pod.specified));
      return pod;
    }),
    { onRemoved: onPodDeleted },
  );
  const replicaSets: KindCache<ReplicaSetEntry> = cache(
    kinds.ReplicaSet,
    (object) => trimReplicaSet(object, (path) => replicaSets.present(path)),
    { metadataOnly: true },
  );
  const metadataOf = (kind: Kind) => cache(kind, trimObject, { metadataOnly: true });
  return {
    Node: cache(
      kinds.Node,
      withListener((node) => onNode(node, statuses.update(node)), trimNode),
      { onInterrupted },
    ),
    Pod: pods,
    Namespace: metadataOf(kinds.Namespace),
    PersistentVolumeClaim: cache(kinds.PersistentVolumeClaim, trimPvc),
    Deployment: cache(kinds.Deployment, trimController),
    StatefulSet: cache(kinds.StatefulSet, trimController),
    DaemonSet: cache(kinds.DaemonSet, trimController),
    CronJob: cache(kinds.CronJob, trimController),
    ReplicaSet: replicaSets,
    ReplicationController: cache(supportingKinds.ReplicationController, trimScaled),
    Job: metadataOf(kinds.Job),
    HorizontalPodAutoscaler: cache(supportingKinds.HorizontalPodAutoscaler, trimHpa),
    VerticalPodAutoscaler: cache(supportingKinds.VerticalPodAutoscaler, trimVpa),
    ResourceQuota: cache(supportingKinds.ResourceQuota, trimResourceQuota),
    LimitRange: cache(supportingKinds.LimitRange, trimLimitRange),
  };
}

export type Caches = ReturnType<typeof createCaches>;

/** Returns undefined for a kind that is not watched. */
export const cacheOf = (caches: Caches, kind: string): Caches[keyof Caches] | undefined =>
  Object.hasOwn(caches, kind) ? caches[kind as keyof Caches] : undefined;

/** Finds an object that exists or was recently deleted. */
export function findEntry(caches: Caches, kind: string, path: string): ObjectEntry | undefined {
  const cache = cacheOf(caches, kind);
  return cache?.present(path) ?? cache?.deleted(path);
}
