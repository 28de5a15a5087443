import type { Subject } from '#processing';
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

/** What the API server says is wrong just now. Each is null while its kind cannot be read, and so may be out of date. */
export interface ClusterState {
  nodes(): NodeState[] | null;
  troubledPods(): PodState[] | null;
  shortWorkloads(): WorkloadState[] | null;
}
