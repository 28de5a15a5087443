import type { Labels, Subject } from '#processing';
import type { Autoscaled, ContainerTemplate } from './templates.js';
import type { PodTrouble, Replicas } from './troubles.js';

export interface NodeState {
  subject: Subject;
  ready: boolean;
  readiness: string;
  pressures: string[];
}

export interface PodState extends PodTrouble {
  subject: Subject;
}

export interface WorkloadState extends Replicas {
  subject: Subject;
}

export interface WorkloadTemplate {
  /** The controller's own. */
  key: string;
  /** The controller, or the custom resource that owns it. */
  subject: Subject;
  /** It stays the same array until the API server next speaks of the workload. */
  containers: ContainerTemplate[];
  podLabels: Labels;
}

/** What the API server says just now. A list is null while its kind cannot be read, and so may be out of date. */
export interface ClusterState {
  nodes(): NodeState[] | null;
  troubledPods(): PodState[] | null;
  shortWorkloads(): WorkloadState[] | null;
  templates(wanted: (containers: ContainerTemplate[]) => boolean): WorkloadTemplate[];
  autoscaled(): Autoscaled[] | null;
  cronJobKeys(): string[] | null;
}
