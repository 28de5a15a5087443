// API objects trimmed to what collection uses, since the largest clusters have 150,000 pods.
import { LRUCache } from 'lru-cache';
import {
  isFinished,
  isNodeReady,
  kubeletUid,
  kubeletUrl,
  labelKeyProblem,
  labelValueProblem,
  ownerOf,
  plainText,
  podResources,
  toResources,
  type KubernetesObject,
  type Owner,
  type PodResources,
  type Resources,
  type SourcePod,
  type V1Node,
  type V1Pod,
} from '#kubernetes';
import type { Labels, PodReference } from '#processing';
import {
  autoscaledBy,
  containersOf,
  podTemplateOf,
  type Autoscaled,
  type ContainerTemplate,
} from './templates.js';
import {
  missingReplicas,
  podTrouble,
  pressuresOn,
  readinessOf,
  type PodTrouble,
  type Replicas,
} from './troubles.js';

const MAX_NAME_LENGTH = 253;

export interface Entry {
  /** `namespace/name`, or `name`. */
  path: string;
  uid: string;
  labels: Labels;
  owner: Owner | null;
}

export interface NodeEntry extends Entry {
  ready: boolean;
  readiness: string;
  pressures: string[];
  kubeletUrl: string | null;
  windows: boolean;
  capacityCores: number | null;
  allocatable: Resources;
}

export interface PodEntry
  extends Entry, PodResources, Pick<SourcePod, 'startedAt' | 'running' | 'runningContainers'> {
  node: string | null;
  hostNetwork: boolean;
  finished: boolean;
  /** The kubelet has it, but none of its containers is running. */
  idle: boolean;
  trouble: PodTrouble | null;
}

export interface ControllerEntry extends Entry {
  missing: Replicas | null;
  /** Null if it has no pod template. */
  containers: ContainerTemplate[] | null;
  podLabels: Labels;
}

export interface AutoscalerEntry extends Entry {
  autoscaled: Autoscaled[];
}

export function trimObject({ metadata = {} }: KubernetesObject): Entry {
  const { namespace, name = '', uid = '', labels } = metadata;
  if (name !== plainText(name, MAX_NAME_LENGTH))
    throw new Error('An object has a name that cannot be stored');
  return {
    path: namespace ? `${namespace}/${name}` : name,
    uid,
    labels: validLabels(labels),
    owner: ownerOf({ metadata }),
  };
}

export function trimNode(object: KubernetesObject): NodeEntry {
  const { status } = object as V1Node;
  const entry = trimObject(object);
  return {
    ...entry,
    ready: isNodeReady(object),
    readiness: readinessOf(object),
    pressures: pressuresOn(object),
    kubeletUrl: kubeletUrl(object),
    windows: (status?.nodeInfo?.operatingSystem ?? entry.labels['kubernetes.io/os']) === 'windows',
    capacityCores: toResources(status?.capacity).cpuCores,
    allocatable: toResources(status?.allocatable),
  };
}

export function trimController(object: KubernetesObject): ControllerEntry {
  const template = podTemplateOf(object);
  return {
    ...trimObject(object),
    missing: object.kind === 'CronJob' ? null : missingReplicas(object),
    containers: template ? containersOf(template) : null,
    podLabels: validLabels(template?.metadata?.labels),
  };
}

export const trimAutoscaler = (object: KubernetesObject): AutoscalerEntry => ({
  ...trimObject(object),
  autoscaled: autoscaledBy(object),
});

/** The replicas of a workload are alike, so one copy of these parts serves them all. */
const sharedParts = new LRUCache<string, object>({ max: 50_000 });

function shared<Part extends object>(part: Part, identity: unknown = part): Part {
  const key = JSON.stringify(identity);
  const known = sharedParts.get(key);
  if (!known) sharedParts.set(key, part);
  return (known ?? part) as Part;
}

export function trimPod(object: KubernetesObject): PodEntry {
  const pod = object as V1Pod;
  const { path, labels, owner } = trimObject(object);
  const resources = podResources(pod);
  const { requests, limits, declaredLimits, containers } = shared(resources, [
    resources,
    [...resources.containers],
  ]);
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const runningContainers = shared(statuses.filter(({ state }) => state?.running).map(({ name }) => name));
  return {
    path,
    uid: kubeletUid(pod),
    labels: shared(labels),
    owner: owner && shared(owner),
    requests,
    limits,
    declaredLimits,
    containers,
    node: pod.spec?.nodeName ?? null,
    hostNetwork: pod.spec?.hostNetwork ?? false,
    finished: isFinished(pod),
    idle: statuses.length > 0 && runningContainers.length === 0,
    trouble: podTrouble(pod),
    startedAt: startOf(pod),
    running: pod.status?.phase === 'Running',
    runningContainers,
  };
}

export function referenceTo({ path, uid }: Entry): PodReference {
  const [namespace = '', name = ''] = path.split('/');
  return { namespace, name, uid };
}

/** The kubelet's own time is preferred, since it is on the clock that also dates the pod's figures. */
function startOf({ status, metadata }: V1Pod): number | null {
  const time = new Date(status?.startTime ?? metadata?.creationTimestamp ?? NaN).getTime();
  return Number.isNaN(time) ? null : time;
}

const validLabels = (labels: Labels | undefined): Labels =>
  Object.fromEntries(Object.entries(labels ?? {}).filter(isLabel));

function isLabel([key, value]: [string, unknown]): boolean {
  return typeof value === 'string' && labelKeyProblem(key) === null && labelValueProblem(value) === null;
}
