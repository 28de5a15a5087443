// API objects trimmed to what collection uses, since the largest clusters have 150,000 pods.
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
import type { Labels } from '#processing';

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
}

export function trimObject({ metadata = {} }: KubernetesObject): Entry {
  const { namespace, name = '', uid = '', labels } = metadata;
  if (name !== plainText(name, MAX_NAME_LENGTH))
    throw new Error('An object has a name that cannot be stored');
  return {
    path: namespace ? `${namespace}/${name}` : name,
    uid,
    labels: Object.fromEntries(Object.entries(labels ?? {}).filter(isLabel)),
    owner: ownerOf({ metadata }),
  };
}

export function trimNode(object: KubernetesObject): NodeEntry {
  const { status } = object as V1Node;
  const entry = trimObject(object);
  return {
    ...entry,
    ready: isNodeReady(object),
    kubeletUrl: kubeletUrl(object),
    windows: (status?.nodeInfo?.operatingSystem ?? entry.labels['kubernetes.io/os']) === 'windows',
    capacityCores: toResources(status?.capacity).cpuCores,
    allocatable: toResources(status?.allocatable),
  };
}

export function trimPod(object: KubernetesObject): PodEntry {
  const pod = object as V1Pod;
  const entry = trimObject(object);
  return {
    ...entry,
    ...podResources(pod),
    uid: kubeletUid(pod),
    node: pod.spec?.nodeName ?? null,
    hostNetwork: pod.spec?.hostNetwork ?? false,
    finished: isFinished(pod),
    startedAt: startOf(pod),
    running: pod.status?.phase === 'Running',
    runningContainers: [
      ...(pod.status?.initContainerStatuses ?? []),
      ...(pod.status?.containerStatuses ?? []),
    ]
      .filter(({ state }) => state?.running)
      .map(({ name }) => name),
  };
}

/** The kubelet's own time is preferred, since it is on the clock that also dates the pod's figures. */
function startOf({ status, metadata }: V1Pod): number | null {
  const time = new Date(status?.startTime ?? metadata?.creationTimestamp ?? NaN).getTime();
  return Number.isNaN(time) ? null : time;
}

function isLabel([key, value]: [string, unknown]): boolean {
  return typeof value === 'string' && labelKeyProblem(key) === null && labelValueProblem(value) === null;
}
