import type { ContainerTemplate, LimitRule, NodeSizes, Quota, QuotaScope } from '#core/inventory';
import type { ComponentEntity } from '#core/storage';
import type { OomKill } from '#features/incidents';
import type { ContainerResources } from '#platform/kubernetes';

/** The rules that constrain the pods of a namespace, as last seen. */
export interface NamespaceConstraints {
  quotas: readonly Quota[];
  limitRules: readonly LimitRule[];
  nodeSizes: NodeSizes | null;
  /** The kinds that cannot be listed now. HPAs are included only if they have never been listed. */
  unreadable: readonly (
    'HorizontalPodAutoscaler' | 'VerticalPodAutoscaler' | 'ResourceQuota' | 'LimitRange'
  )[];
}

/** What is known about the pods of one workload that have the same role, and so are replicas of each other. */
export interface PodEvidence {
  workload: ComponentEntity;
  role: string | null;
  /** The kind of the built-in controller that creates the pods, or else the workload's kind. */
  controllerKind: string;
  /** Whether the pods are the runs of a batch job. */
  batch: boolean;
  /** Whether the pods differ from each other, with nothing to show which of them are replicas. */
  mixed: boolean;
  /** The containers in the controller's pod template, or null if it is unknown. */
  template: readonly ContainerTemplate[] | null;
  quotaScope: QuotaScope | null;
  policies: NamespaceConstraints;
  containers: ContainerEvidence[];
}

/** CPU throttling in one pod on one day, or in all the runs of a batch job that had the same limit. */
export interface Throttling {
  /** Throttled CFS periods divided by all periods. */
  fraction: number;
  limitCores: number;
}

/** What is known about the containers of one name in those pods, over the history window. */
export interface ContainerEvidence {
  container: string;
  pods: number;
  /** The number running now. For a batch job, or while none is running, it is the average over time. */
  replicas: number;
  /** The node of each running replica, or of each past one while none is running. */
  nodes: readonly string[];
  /** How long at least one of the containers was measured. */
  historySeconds: number;
  /** The time from the first measurement to the last. */
  lifeSeconds: number;
  /** Whether rounds have covered all 24 hours of the day since the first measurement. */
  everyHourSeen: boolean;
  /** The highest of the pods' CPU usage percentiles. */
  cpuCores: number | null;
  /** The peak CPU usage. It is null unless the CPU limit equals the request. */
  peakCores: number | null;
  peakBytes: number | null;
  /** The newest pod's requests and limits, or the template's if the pod's samples have none. */
  current: ContainerResources;
  kills: readonly OomKill[];
  /** The throttling that was heavy and long enough to matter, at the highest limit first, and then the worst first. */
  throttling: readonly Throttling[];
  /** The resources (cpu, memory) whose utilization an HPA scales on. */
  scaledByHpa: readonly string[];
  /** The resources that an active VPA sets. */
  setByVpa: readonly string[];
  /** The container's entry in the pod template. It is null if there is none, or the template is unknown. */
  inTemplate: ContainerTemplate | null;
}
