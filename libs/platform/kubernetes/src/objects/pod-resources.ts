import type { V1Container, V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { addQuantities, records } from '#platform/common';
import { eachResource, largerResources, toResources, type ResourceAmounts } from './resources.js';

export interface ContainerResources {
  requests: ResourceAmounts;
  limits: ResourceAmounts;
}

export interface PodResources {
  /** What the scheduler reserves. */
  requests: ResourceAmounts;
  /**
   * The effective limits of the whole pod. CPU and memory are null if a container has no limit and the pod has none of
   * its own.
   */
  limits: ResourceAmounts;
  /** The sum of the limits that are set, as `kubectl describe node` shows it. */
  declaredLimits: ResourceAmounts;
  /** All containers by name, including init containers and sidecars. */
  containers: Map<string, ContainerResources>;
}

type ContainerRole = 'regular' | 'sidecar' | 'init';

interface PodContainer extends ContainerResources {
  name: string;
  role: ContainerRole;
}

/** Whether the pod has succeeded or failed. It then holds no resources on its node, so it counts in no total. */
export function isFinished(pod: V1Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}

function toLimits(resourceList: unknown): ResourceAmounts {
  const limits = toResources(resourceList);
  return eachResource((resource) => (limits[resource] === 0 ? null : limits[resource]));
}

function isResizeInfeasible({ status }: V1Pod): boolean {
  return (
    status?.resize === 'Infeasible' || // Before Kubernetes 1.33.
    records(status?.conditions).some(
      ({ type, reason }) => type === 'PodResizePending' && reason === 'Infeasible',
    )
  );
}

/** During a resize, the larger of spec and status applies, unless the node has rejected the resize as infeasible. */
function containerResources(
  { resources }: V1Container,
  status: V1ContainerStatus | undefined,
  resizeInfeasible: boolean,
): ContainerResources {
  const wanted = { requests: toResources(resources?.requests), limits: toLimits(resources?.limits) };
  if (!status?.resources) return wanted;

  const held = {
    requests: largerResources(toResources(status.resources.requests), toResources(status.allocatedResources)),
    limits: toLimits(status.resources.limits),
  };
  if (resizeInfeasible) return held;
  return {
    requests: largerResources(wanted.requests, held.requests),
    limits: largerResources(wanted.limits, held.limits),
  };
}

/** The pod's containers in the order in which they start. */
export const containerSpecs = ({ spec: pod }: V1Pod): { spec: V1Container; role: ContainerRole }[] => [
  ...records(pod?.initContainers).map((spec) => ({
    spec,
    role: spec.restartPolicy === 'Always' ? ('sidecar' as const) : ('init' as const),
  })),
  ...records(pod?.containers).map((spec) => ({ spec, role: 'regular' as const })),
];

function containersOf(pod: V1Pod): PodContainer[] {
  const statuses = [...records(pod.status?.containerStatuses), ...records(pod.status?.initContainerStatuses)];
  const resizeInfeasible = isResizeInfeasible(pod);
  return containerSpecs(pod).map(({ spec, role }) => {
    // A plain init container cannot be resized.
    const status = role === 'init' ? undefined : statuses.find(({ name }) => name === spec.name);
    return { name: spec.name, role, ...containerResources(spec, status, resizeInfeasible) };
  });
}

/** The highest total at any one time. Each init container ends before the next starts, and the others keep running. */
export function peakAmount<Container extends { role: ContainerRole }>(
  containers: readonly Container[],
  amountOf: (container: Container) => number | null,
): number | null {
  let longRunning: number | null = null;
  let highest: number | null = null;
  for (const container of containers) {
    const running: number | null = addQuantities(longRunning, amountOf(container));
    if (running !== null) highest = Math.max(highest ?? 0, running);
    if (container.role !== 'init') longRunning = running;
  }
  return highest;
}

const peak = (containers: PodContainer[], side: keyof ContainerResources): ResourceAmounts =>
  eachResource((resource) => peakAmount(containers, (container) => container[side][resource]));

/** Returns only the fields that `podResources` reads. They are equal for most replicas of a workload. */
export function resourceFields(pod: V1Pod): V1Pod {
  const { spec, status } = pod;
  const ofContainer = ({ name, resources, restartPolicy }: V1Container) => ({
    name,
    resources,
    restartPolicy,
  });
  const ofStatus = ({ name, resources, allocatedResources }: V1ContainerStatus) =>
    ({ name, resources, allocatedResources }) as V1ContainerStatus;
  return {
    spec: {
      initContainers: records(spec?.initContainers).map(ofContainer),
      containers: records(spec?.containers).map(ofContainer),
      overhead: spec?.overhead,
      resources: spec?.resources,
    },
    status: {
      containerStatuses: records(status?.containerStatuses).map(ofStatus),
      initContainerStatuses: records(status?.initContainerStatuses).map(ofStatus),
      resize: isResizeInfeasible(pod) ? 'Infeasible' : undefined,
    },
  };
}

/** Computes a pod's effective requests and limits as Kubernetes does, with init containers, overhead and resizes. */
export function podResources(pod: V1Pod): PodResources {
  const containers = containersOf(pod);
  const overhead = toResources(pod.spec?.overhead);
  // Kubernetes takes only CPU and memory at pod level.
  const ownRequests = { ...toResources(pod.spec?.resources?.requests), ephemeralStorageBytes: null };
  const ownLimits = { ...toLimits(pod.spec?.resources?.limits), ephemeralStorageBytes: null };
  const peakRequests = peak(containers, 'requests');
  const peakLimits = peak(containers, 'limits');

  const declaredLimits = eachResource((resource) => {
    const limit = ownLimits[resource] ?? peakLimits[resource];
    return limit === null ? null : addQuantities(limit, overhead[resource]);
  });
  // As for the kubelet's pod cgroup, a plain init container without a limit also leaves the pod without one.
  // Ephemeral storage has no cgroup: the kubelet evicts the pod at the sum of the limits that are set.
  const isBounded = (resource: keyof ResourceAmounts) =>
    resource === 'ephemeralStorageBytes' ||
    ownLimits[resource] !== null ||
    containers.every(({ limits }) => limits[resource] !== null);

  return {
    requests: eachResource((resource) =>
      addQuantities(ownRequests[resource] ?? peakRequests[resource], overhead[resource]),
    ),
    limits: eachResource((resource) => (isBounded(resource) ? declaredLimits[resource] : null)),
    declaredLimits,
    containers: new Map(containers.map(({ name, requests, limits }) => [name, { requests, limits }])),
  };
}
