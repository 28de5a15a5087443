// Reads the health of pods, nodes and controllers from their status, and how PVCs are used. A healthy pod or controller
// gives null, which takes no memory.
import type { V1DaemonSetStatus, V1DeploymentStatus } from '@kubernetes/client-node';
import { plainText, records } from '#platform/common';
import {
  isFinished,
  withoutOutput,
  type KubernetesObject,
  type V1Node,
  type V1PersistentVolumeClaim,
  type V1Pod,
} from '#platform/kubernetes';

const MAX_REASON_LENGTH = 300;
/** A kubelet resets a container's restart back-off once it has run for this long. */
const BACK_OFF_RESET_MS = 600_000;
const MIN_RESTARTS_IN_LOOP = 2;
const PRESSURES = ['MemoryPressure', 'DiskPressure', 'PIDPressure'];
/** Matches the scheduler's message about nodes that are cordoned or tainted. */
const CORDONED_OR_TAINTED = /were unschedulable|untolerated taint/;

export interface CrashLoop {
  container: string;
  restarts: number;
  /** When the current run began, in ms since the epoch. Infinity while the container is not running. */
  startedAt: number;
  /** When that run will have lasted long enough to end the loop. */
  endsAt: number;
}

/** What is wrong with a pod that is not ready or has a container in a crash loop. */
export interface PodTrouble {
  /** Why the pod is not ready. Null if it is ready, or is not expected to be. */
  unready: string | null;
  loops: CrashLoop[];
  /**
   * When the pod became unschedulable, in ms since the epoch, or Infinity if that is not recorded. Null unless
   * cordoned or tainted nodes are among the reasons.
   */
  unschedulableSince: number | null;
}

export interface PvcMount {
  name: string;
  readOnly: boolean;
}

export interface ReplicaCounts {
  desired: number;
  available: number;
  /** The number of updated replicas, which shows whether a rollout is making progress. */
  updated: number;
}

interface ControllerObject extends KubernetesObject {
  spec?: { replicas?: number };
  status?: Partial<V1DeploymentStatus & V1DaemonSetStatus>;
}

/** Returns ms since the epoch, or NaN for a missing time. */
export const timeOf = (time: Date | string | undefined): number => new Date(time ?? NaN).getTime();
/** Alerts quote the result to any key, and to receivers. */
const joinReasons = (...parts: (string | undefined)[]): string =>
  plainText(withoutOutput(parts.filter(Boolean).join(': ')), MAX_REASON_LENGTH);

const restartsAlways = ({ spec }: V1Pod): boolean => (spec?.restartPolicy ?? 'Always') === 'Always';

/** Whether the container stays stopped after exiting with code 0, as an init container does unless it is a sidecar. */
export function mayComplete(pod: V1Pod, container: string): boolean {
  const init = records(pod.spec?.initContainers).find(({ name }) => name === container);
  return init ? init.restartPolicy !== 'Always' : !restartsAlways(pod);
}

/** Finds the pod's crash loops. Recent restarts count too, because a crash-looping container is often running. */
function crashLoops(pod: V1Pod): CrashLoop[] {
  return [...records(pod.status?.initContainerStatuses), ...records(pod.status?.containerStatuses)].flatMap(
    ({ name, restartCount: restarts, state, lastState }) => {
      const ended = state?.terminated ?? lastState?.terminated;
      const began = timeOf(ended?.startedAt);
      // A container that could not be started reports the epoch as its start time.
      const wasShort = began <= 0 || timeOf(ended?.finishedAt) - began < BACK_OFF_RESET_MS;
      const completed = state?.terminated?.exitCode === 0 && mayComplete(pod, name);
      const looping =
        state?.waiting?.reason === 'CrashLoopBackOff' ||
        (restarts >= MIN_RESTARTS_IN_LOOP && wasShort && !completed);
      if (!looping) return [];
      const startedAt = state?.running ? timeOf(state.running.startedAt) : Infinity;
      const container = plainText(name, MAX_REASON_LENGTH);
      return { container, restarts, startedAt, endsAt: startedAt + BACK_OFF_RESET_MS };
    },
  );
}

function whyUnready(pod: V1Pod): string | null {
  const { metadata, status } = pod;
  const condition = (type: string) => records(status?.conditions).find((entry) => entry.type === type);
  const [scheduled, ready] = [condition('PodScheduled'), condition('Ready')];
  const waiting = [...records(status?.initContainerStatuses), ...records(status?.containerStatuses)]
    .map(({ state }) => state?.waiting)
    .find((state) => state?.reason && state.reason !== 'PodInitializing');
  if (status?.phase === 'Pending') {
    // A scheduling gate holds a pod back on purpose, for example in a queue of batch jobs.
    if (scheduled?.reason === 'SchedulingGated') return null;
    const cause = scheduled?.status === 'False' ? scheduled : waiting;
    return joinReasons('Pending', cause?.reason, cause?.message);
  }
  // The pod of a Job or a pipeline stops being ready as its containers finish one by one.
  const ofJob = records(metadata?.ownerReferences).some(({ kind }) => kind === 'Job');
  const isFinishing =
    !restartsAlways(pod) &&
    records(status?.containerStatuses).some(({ state }) => state?.terminated?.exitCode === 0);
  if (ready?.status !== 'False' || ofJob || isFinishing) return null;
  const cause = waiting ?? ready;
  return joinReasons('not ready', cause.reason, cause.message);
}

function unschedulableSince({ status }: V1Pod): number | null {
  const scheduled = records(status?.conditions).find(({ type }) => type === 'PodScheduled');
  if (!CORDONED_OR_TAINTED.test(scheduled?.message ?? '')) return null;
  return timeOf(scheduled?.lastTransitionTime) || Infinity;
}

const NO_MOUNTS: readonly PvcMount[] = [];

export function pvcMounts({ metadata, spec }: V1Pod): readonly PvcMount[] {
  const mounts = records(spec?.volumes).flatMap(({ name, ephemeral, persistentVolumeClaim: pvc }) => {
    if (ephemeral) return { name: `${metadata?.name ?? ''}-${name}`, readOnly: false };
    if (!pvc) return [];
    const uses = [...records(spec?.initContainers), ...records(spec?.containers)]
      .flatMap(({ volumeMounts }) => records(volumeMounts))
      .filter((use) => use.name === name);
    const readOnly = pvc.readOnly === true || (uses.length > 0 && uses.every((use) => use.readOnly));
    return { name: pvc.claimName, readOnly };
  });
  return mounts.length > 0 ? mounts : NO_MOUNTS;
}

export function podTrouble(pod: V1Pod): PodTrouble | null {
  if (isFinished(pod) || pod.metadata?.deletionTimestamp) return null;
  const [unready, loops] = [whyUnready(pod), crashLoops(pod)];
  if (unready === null && loops.length === 0) return null;
  return { unready, loops, unschedulableSince: unschedulableSince(pod) };
}

export interface NodeHealth {
  /** The reason and message of the Ready condition. */
  readiness: string;
  pressures: string[];
}

export function nodeHealth({ status }: V1Node): NodeHealth {
  const conditions = records(status?.conditions);
  const ready = conditions.find(({ type }) => type === 'Ready');
  return {
    readiness: joinReasons(ready?.reason, ready?.message),
    pressures: conditions
      .filter((condition) => PRESSURES.includes(condition.type) && condition.status === 'True')
      .map(({ type }) => type),
  };
}

export interface PvcTraits {
  accessModes: string[];
  /** The node that the volume was provisioned for, if its binding mode is WaitForFirstConsumer. */
  selectedNode: string | null;
}

export const pvcTraits = ({ metadata, spec }: V1PersistentVolumeClaim): PvcTraits => ({
  accessModes: spec?.accessModes ?? [],
  selectedNode: metadata?.annotations?.['volume.kubernetes.io/selected-node'] ?? null,
});

/** Returns how many pods a controller should have, or null if the object has only its metadata. */
export function desiredPods({ kind, spec, status }: ControllerObject): number | null {
  const count =
    kind === 'DaemonSet' ? status && (status.desiredNumberScheduled ?? 0) : spec && (spec.replicas ?? 1);
  return Number.isSafeInteger(count) ? (count ?? null) : null;
}

/**
 * Returns the replica counts of a Deployment, StatefulSet or DaemonSet if replicas are missing or its rollout has
 * stalled, and otherwise null. Kubernetes omits a count of 0 from a status.
 */
export function missingReplicas({ kind, metadata, spec, status }: ControllerObject): ReplicaCounts | null {
  if (!status || metadata?.deletionTimestamp) return null;
  const replicas =
    kind === 'DaemonSet'
      ? {
          desired: status.desiredNumberScheduled ?? 0,
          available: status.numberAvailable ?? 0,
          updated: status.updatedNumberScheduled ?? 0,
        }
      : {
          desired: spec?.replicas ?? 1,
          available: status.availableReplicas ?? status.readyReplicas ?? 0,
          updated: status.updatedReplicas ?? 0,
        };
  const stalled =
    replicas.desired > 0 &&
    records(status.conditions).some(({ reason }) => reason === 'ProgressDeadlineExceeded');
  return stalled || replicas.available < replicas.desired ? replicas : null;
}
