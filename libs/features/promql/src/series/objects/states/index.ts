import type { KubernetesObject } from '#platform/kubernetes';
import type { StateText } from '../storage/object-state.entity.js';
import { namespaceState, nodeState, pvcState, quotaState } from './infrastructure.js';
import { podState } from './pod.js';
import {
  cronJobState,
  daemonSetState,
  deploymentState,
  hpaState,
  ownedState,
  statefulSetState,
} from './workloads.js';

/** Reduces each kind of API object to the facts that its series need. */
const STATES = {
  Namespace: namespaceState,
  Node: nodeState,
  Pod: podState,
  ReplicaSet: ownedState,
  ReplicationController: ownedState,
  Job: ownedState,
  Deployment: deploymentState,
  StatefulSet: statefulSetState,
  DaemonSet: daemonSetState,
  CronJob: cronJobState,
  HorizontalPodAutoscaler: hpaState,
  PersistentVolumeClaim: pvcState,
  ResourceQuota: quotaState,
};

export type RecordedKind = keyof typeof STATES;

export type State<Kind extends RecordedKind> = ReturnType<(typeof STATES)[Kind]>;

export const RECORDED_KINDS = Object.keys(STATES) as RecordedKind[];

export const isRecordedKind = (kind: string): kind is RecordedKind => Object.hasOwn(STATES, kind);

export function stateText(kind: RecordedKind, object: KubernetesObject): StateText {
  const { own, common } = STATES[kind](object);
  return { own: JSON.stringify(own), common: JSON.stringify(common) };
}
