import type { GpuDevices, PodGpuDevices, ResourceAmounts } from '#platform/kubernetes';
import type { Labels, ComponentInfo } from './sample.js';

/** The requests, limits and allocatable amounts from an object's spec or status. Unknown parts are absent. */
export interface SpecAmounts {
  requests?: ResourceAmounts;
  limits?: ResourceAmounts;
  allocatable?: ResourceAmounts;
}

export interface PodReference {
  namespace: string;
  name: string;
  /** The UID that the kubelet reports. For a static pod, it differs from that of the API object. */
  uid: string;
}

/** What the API server says about a node. */
export interface NodeFacts extends SpecAmounts {
  name: string;
  uid: string;
  labels: Labels;
  windows: boolean;
  capacityCores: number | null;
  /** A virtual node represents a serverless backend, so it has no capacity to allocate. */
  virtual?: boolean;
  /** Its unfinished pods that have no running container: starting, or waiting to be restarted. */
  idlePods?: readonly PodReference[];
  gpuCapacity?: GpuDevices | null;
  gpuAllocatable?: GpuDevices | null;
  /** The sum over its unfinished pods. Like `requests`, it is absent while the pods are unknown. */
  gpuRequests?: GpuDevices | null;
}

/** The workload that a pod belongs to. */
export interface WorkloadFacts {
  kind: string;
  name: string;
  /** False if the chain of owners ends at an object that could not be found. */
  certain: boolean;
  /** See `ComponentInfo.role` and `ComponentInfo.run`. */
  role?: string | null;
  run?: string | null;
}

/** What the API server says about a pod. */
export interface PodFacts extends SpecAmounts {
  labels: Labels;
  hostNetwork: boolean;
  finished: boolean;
  workload: WorkloadFacts;
  containers: ReadonlyMap<string, SpecAmounts>;
  gpuRequests?: PodGpuDevices | null;
}

/** A PVC that is bound to a volume. */
export interface PvcFacts {
  namespace: string;
  name: string;
  labels: Labels;
  /** The provisioned size. On a shared filesystem, it differs from the size that the kubelet reports. */
  bytes: number;
  /** Its filesystem has no fixed number of inodes, and may report that none is free. */
  hasNoInodeLimit?: boolean;
}

/** What the totals of a round need to know from the API server. */
export interface GroupFacts {
  /** The labels of a namespace, workload or PVC. Null if they are not known. */
  labelsOf(group: ComponentInfo): Labels | null;
  /** Lists every bound PVC, whether it is mounted or not. */
  claims?(): Iterable<PvcFacts>;
  /** Whether a cluster, node, namespace or workload has a scheduled, unfinished pod with a ResourceClaim. */
  hasResourceClaims?(component: Pick<ComponentInfo, 'key'>): boolean;
}

/** What processing needs to know from the API server. */
export interface ClusterFacts extends GroupFacts {
  /** `uid` is the kubelet's, which for a static pod is not that of the API object. */
  pod(namespace: string, name: string, uid: string): PodFacts | null;
}
