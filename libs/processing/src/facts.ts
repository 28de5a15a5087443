import type { Resources } from '#kubernetes';
import type { Labels, Subject } from './sample.js';

/** What an object's spec or status allows it. A part that is unknown is absent. */
export interface Allowance {
  requests?: Resources;
  limits?: Resources;
  allocatable?: Resources;
}

export interface PodReference {
  namespace: string;
  name: string;
  /** The kubelet's. */
  uid: string;
}

export interface NodeFacts extends Allowance {
  name: string;
  uid: string;
  labels: Labels;
  windows: boolean;
  capacityCores: number | null;
  /** Its unfinished pods that have no running container: starting, or waiting to be restarted. */
  idlePods?: readonly PodReference[];
}

export interface Workload {
  kind: string;
  name: string;
  /** False where the owner chain broke off at an object that could not be read. */
  certain: boolean;
}

export interface PodFacts extends Allowance {
  labels: Labels;
  hostNetwork: boolean;
  finished: boolean;
  workload: Workload;
  containers: ReadonlyMap<string, Allowance>;
}

/** What processing needs to know from the API server. */
export interface ClusterFacts {
  /** `uid` is the kubelet's, which for a static pod is not that of the API object. */
  pod(namespace: string, name: string, uid: string): PodFacts | null;
  /** The labels of a namespace, workload or claim. */
  labelsOf(group: Subject): Labels | null;
}
