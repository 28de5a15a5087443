import type { GroupFacts } from '../facts.js';
import type { Labels, ComponentInfo } from '../sample.js';

export interface ContainerStatus {
  name: string;
  restartCount: number;
  /** Why it is not running, such as CrashLoopBackOff. */
  status: string | null;
}

export interface PodStatus {
  /** The STATUS that kubectl shows, or null if the pod is running and ready. */
  status: string | null;
  ready: boolean;
  pending: boolean;
  /** The API object of a static pod can be recreated while the pod keeps running. */
  isStatic: boolean;
  /** The sum over all its containers. Null until the kubelet has reported them. */
  restartCount: number | null;
  /** Omits the containers that completed without ever restarting. */
  containers: readonly ContainerStatus[];
}

export interface ListedPod {
  /** The UID that the kubelet reports. */
  uid: string;
  node: string | null;
  finished: boolean;
  /** Milliseconds since the epoch, on the cluster's clock. */
  startedAt: number | null;
  status: PodStatus;
}

/** A Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController or Argo Rollout. */
export interface ListedController {
  /** The workload that its pods belong to. */
  workload: ComponentInfo;
  /** Whether the workload is an owner of the controller, and not the controller itself. */
  isOwned: boolean;
  /** NaN if unknown. */
  desiredPods: number;
}

/** What the status of a round needs to know from the API server. */
export interface StatusFacts<Pod extends ListedPod = ListedPod> extends Pick<GroupFacts, 'labelsOf'> {
  nodes: ReadonlyMap<string, { labels: Labels }>;
  pods: readonly Pod[];
  /** The recently deleted pods that had restarted, in their final state. */
  deletedPods: readonly Pod[];
  controllers(): Iterable<ListedController>;
  componentOf(pod: Pod): ComponentInfo;
}
