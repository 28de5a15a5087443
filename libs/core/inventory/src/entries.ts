// An entry is an API object trimmed to the fields that kubetide uses, because the largest clusters have 150,000 pods.
// Entries are extended with Object.assign. With `{ ...entry, more }`, V8 would give each a hidden class of its own.
import { identity } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import {
  workloadComponent,
  type PvcFacts,
  type Labels,
  type PodReference,
  type PodStatus,
  type ComponentInfo,
} from '#core/processing';
import { parseQuantity, plainText, records } from '#platform/common';
import {
  isFinished,
  isNodeReady,
  isVirtualNode,
  kubeletUid,
  kubeletUrl,
  labelKeyProblem,
  labelValueProblem,
  ownerOf,
  podGpuDevices,
  podResources,
  resourceFields,
  toGpuDevices,
  toResources,
  type GpuDevices,
  type KubernetesObject,
  type Owner,
  type PodGpuDevices,
  type PodResources,
  type ResourceAmounts,
  type SourcePod,
  type V1Node,
  type V1PersistentVolumeClaim,
  type V1Pod,
} from '#platform/kubernetes';
import { argoRevisionOf, type ArgoRevision } from './argo-revision.js';
import { isMarkedByVpa } from './autoscalers.js';
import type { ObjectEntry } from './object-entry.js';
import { ownRoleOf } from './pod-role.js';
import { podScheduling, type PodScheduling } from './pod-scheduling.js';
import { podStatus } from './pod-status.js';
import { containersOf, podTemplateOf, type ContainerTemplate } from './templates.js';
import {
  desiredPods,
  pvcMounts,
  pvcTraits,
  missingReplicas,
  nodeHealth,
  podTrouble,
  type PvcMount,
  type PvcTraits,
  type NodeHealth,
  type PodTrouble,
  type ReplicaCounts,
} from './troubles.js';

const MAX_NAME_LENGTH = 253;
/** The size of each cache of shared parts, and roughly what an entry adds to the length of its key. */
const SHARED_PARTS_BYTES = 16 * 2 ** 20;
const SHARED_PART_BYTES = 256;
const PROVISIONER_ANNOTATIONS = [
  'volume.kubernetes.io/storage-provisioner',
  'volume.beta.kubernetes.io/storage-provisioner',
];

export interface NodeEntry extends ObjectEntry {
  ready: boolean;
  health: NodeHealth;
  virtual: boolean;
  kubeletUrl: string | null;
  windows: boolean;
  capacityCores: number | null;
  allocatable: ResourceAmounts;
  gpuCapacity: GpuDevices | null;
  gpuAllocatable: GpuDevices | null;
}

export interface PodEntry
  extends ObjectEntry, PodResources, Pick<SourcePod, 'startedAt' | 'running' | 'runningContainers'> {
  namespace: string;
  node: string | null;
  hostNetwork: boolean;
  /** The requests and limits in its spec, which a resize changes. The images are left out. */
  specified: ContainerTemplate[];
  gpuRequests: PodGpuDevices | null;
  /** The fields that its requests follow from, including extended resources. */
  resourceSpec: V1Pod;
  scheduling: PodScheduling;
  /** Its containers are not restarted once they have succeeded. */
  runsToCompletion: boolean;
  /** The role that follows from the pod's own labels and name. See pod-role.ts. */
  ownRole: string | null;
  markedByVpa: boolean;
  phase: string | null;
  /** Its Ready condition is True. */
  ready: boolean;
  finished: boolean;
  /** It is being deleted. */
  terminating: boolean;
  /** The kubelet has reported its containers, but none is running. */
  idle: boolean;
  trouble: PodTrouble | null;
  status: PodStatus;
  claims: readonly PvcMount[];
}

export interface ScaledEntry extends ObjectEntry {
  /** How many pods it should have. Null if that is unknown. */
  desiredPods: number | null;
}

export interface ReplicaSetEntry extends ScaledEntry {
  /** It rises whenever the spec changes. */
  generation: number | null;
  argo: ArgoRevision | null;
}

export interface ControllerEntry extends ScaledEntry {
  /** The replica counts, if replicas are missing or the rollout has stalled. */
  missing: ReplicaCounts | null;
  /** The labels of its pod template. Null if it has none. */
  templateLabels: Labels | null;
}

export interface PvcEntry extends ObjectEntry {
  /** Details of the bound PVC, or null until it is bound to a volume. */
  bound: PvcFacts | null;
  traits: PvcTraits;
}

export function trimObject({ metadata = {} }: KubernetesObject, trimLabels = validLabels): ObjectEntry {
  const { namespace, name = '', uid = '', labels, generateName } = metadata;
  if (name !== plainText(name, MAX_NAME_LENGTH))
    throw new Error('An object has a name that cannot be stored');
  const owner = ownerOf({ metadata });
  return {
    // A template literal would make three strings: the result, and its two halves.
    path: namespace ? [namespace, name].join('/') : name,
    uid,
    labels: trimLabels(labels ?? {}),
    owner,
    generateName: generateName && !owner ? plainText(generateName, MAX_NAME_LENGTH) : null,
  };
}

export function trimNode(object: KubernetesObject): NodeEntry {
  const { status } = object as V1Node;
  const entry = trimObject(object);
  return Object.assign(entry, {
    ready: isNodeReady(object),
    health: nodeHealth(object),
    virtual: isVirtualNode(object),
    kubeletUrl: kubeletUrl(object),
    windows: (status?.nodeInfo?.operatingSystem ?? entry.labels['kubernetes.io/os']) === 'windows',
    capacityCores: toResources(status?.capacity).cpuCores,
    allocatable: toResources(status?.allocatable),
    gpuCapacity: toGpuDevices(status?.capacity),
    gpuAllocatable: toGpuDevices(status?.allocatable),
  });
}

export const trimScaled = (object: KubernetesObject): ScaledEntry =>
  Object.assign(trimObject(object), { desiredPods: desiredPods(object) });

/** `find` returns the previous entry. Replicas that were read for it still hold if the spec has not changed. */
export function trimReplicaSet(
  object: KubernetesObject,
  find: (path: string) => ReplicaSetEntry | undefined,
): ReplicaSetEntry {
  const entry = Object.assign(trimScaled(object), {
    generation: object.metadata?.generation ?? null,
    argo: argoRevisionOf(object),
  });
  const before = find(entry.path);
  if (before?.uid === entry.uid && entry.generation !== null && before.generation === entry.generation)
    entry.desiredPods ??= before.desiredPods;
  return entry;
}

export function trimController(object: KubernetesObject): ControllerEntry {
  const labels = podTemplateOf(object)?.metadata?.labels;
  return Object.assign(trimScaled(object), {
    missing: object.kind === 'CronJob' ? null : missingReplicas(object),
    templateLabels: labels ? validLabels(labels) : null,
  });
}

export function trimPvc(object: KubernetesObject): PvcEntry {
  const { metadata, spec, status } = object as V1PersistentVolumeClaim;
  const entry = trimObject(object);
  const { namespace, name } = referenceTo(entry);
  // A volume may be larger than was requested, and its full size is paid for.
  const bytes = parseQuantity(status?.capacity?.storage ?? spec?.resources?.requests?.storage) ?? -1;
  const isBound = (status?.phase ?? 'Bound') === 'Bound' && bytes >= 0 && bytes < 2 ** 62;
  const provisioner = PROVISIONER_ANNOTATIONS.map((key) => metadata?.annotations?.[key]).find(Boolean);
  const hasNoInodeLimit = /cephfs/i.test(provisioner ?? spec?.storageClassName ?? '');
  return Object.assign(entry, {
    bound: isBound ? { namespace, name, labels: entry.labels, bytes, hasNoInodeLimit } : null,
    traits: pvcTraits(object),
  });
}

/**
 * Returns `derive` with a cache. The replicas of a workload have equal labels, owners and resources, so each is computed
 * once, and they share one copy of it.
 */
function shared<Source, Part extends object | string>(
  derive: (source: Source) => Part,
): (source: Source) => Part {
  const parts = new LRUCache<string, Part>({
    maxSize: SHARED_PARTS_BYTES,
    sizeCalculation: (_, key) => key.length + SHARED_PART_BYTES,
  });
  return (source) => {
    const key = JSON.stringify(source);
    let part = parts.get(key);
    if (!part) parts.set(key, (part = derive(source)));
    return part;
  };
}

const sharedResources = shared((pod: V1Pod) => ({
  specified: containersOf(pod),
  ...podResources(pod),
  gpuRequests: podGpuDevices(pod),
  resourceSpec: pod,
}));
const sharedLabels = shared(validLabels);
const sharedOwner = shared<Owner, Owner>(identity);
const sharedStatus = shared<PodStatus, PodStatus>(identity);
const sharedScheduling = shared<PodScheduling, PodScheduling>(identity);
const sharedText = shared<string, string>(identity);
const sharedNames = shared<string[], string[]>(identity);
const sharedOrNull = (text: string | null = null): string | null => text && sharedText(text);

export function trimPod(object: KubernetesObject): PodEntry {
  const pod = object as V1Pod;
  const { path, labels, owner, generateName } = trimObject(object, sharedLabels);
  const { requests, limits, declaredLimits, containers, specified, gpuRequests, resourceSpec } =
    sharedResources(resourceFields(pod));
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const runningContainers = sharedNames(
    statuses.filter(({ state }) => state?.running).map(({ name }) => name),
  );
  return {
    path,
    uid: kubeletUid(pod),
    labels,
    owner: owner && sharedOwner(owner),
    generateName,
    requests,
    limits,
    declaredLimits,
    containers,
    specified,
    gpuRequests,
    resourceSpec,
    scheduling: sharedScheduling(podScheduling(pod)),
    namespace: sharedText(pod.metadata?.namespace ?? ''),
    node: sharedOrNull(pod.spec?.nodeName),
    hostNetwork: pod.spec?.hostNetwork ?? false,
    runsToCompletion: (pod.spec?.restartPolicy ?? 'Always') !== 'Always',
    ownRole: ownRoleOf(pod, labels),
    markedByVpa: isMarkedByVpa(pod),
    phase: pod.status?.phase ?? null,
    ready: isReady(pod),
    finished: isFinished(pod),
    terminating: Boolean(pod.metadata?.deletionTimestamp),
    idle: statuses.length > 0 && runningContainers.length === 0,
    trouble: podTrouble(pod),
    status: sharedStatus(podStatus(pod)),
    claims: pvcMounts(pod),
    startedAt: startOf(pod),
    running: pod.status?.phase === 'Running',
    runningContainers,
  };
}

export function referenceTo({ path, uid }: ObjectEntry): PodReference {
  const [namespace = '', name = ''] = path.split('/');
  return { namespace, name, uid };
}

/** Returns a controller as a workload component, even if the controller has an owner. */
export function controllerComponent(kind: string, entry: ObjectEntry): ComponentInfo {
  const { namespace, name } = referenceTo(entry);
  return { ...workloadComponent(namespace, kind, name), labels: entry.labels };
}

const isReady = ({ status }: V1Pod): boolean =>
  records(status?.conditions).find(({ type }) => type === 'Ready')?.status === 'True';

/** Prefers the kubelet's start time, because the pod's metrics are timed by the same clock. */
function startOf({ status, metadata }: V1Pod): number | null {
  const time = new Date(status?.startTime ?? metadata?.creationTimestamp ?? NaN).getTime();
  return Number.isNaN(time) ? null : time;
}

function validLabels(labels: Labels): Labels {
  return Object.fromEntries(Object.entries(labels).filter(isLabel));
}

function isLabel([key, value]: [string, unknown]): boolean {
  return typeof value === 'string' && labelKeyProblem(key) === null && labelValueProblem(value) === null;
}
