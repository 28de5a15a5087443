// The READY, STATUS and RESTARTS columns of `kubectl get pods`, as `printPod` in current Kubernetes fills them.
import type {
  V1ContainerStateTerminated,
  V1ContainerStatus,
  V1Pod,
  V1PodCondition,
} from '@kubernetes/client-node';
import { sumBy } from 'es-toolkit';
import { records, textOrNull } from '#platform/common';
import { isFinished } from './pod-resources.js';

interface PodSummary {
  status: string;
  restarts: number;
  ready: number;
  total: number;
}

export const conditionOf = (pod: V1Pod, type: string): V1PodCondition | undefined =>
  records(pod.status?.conditions).find((condition) => condition.type === type);

export const isConditionTrue = (pod: V1Pod, type: string): boolean =>
  conditionOf(pod, type)?.status === 'True';

const restartsOf = (statuses: Partial<V1ContainerStatus>[]): number =>
  sumBy(statuses, ({ restartCount = 0 }) => restartCount);

const isServing = ({ ready, state }: V1ContainerStatus): boolean => ready && state?.running !== undefined;

function terminationReason({ reason, signal, exitCode }: V1ContainerStateTerminated): string {
  return textOrNull(reason) ?? (signal ? `Signal:${signal}` : `ExitCode:${exitCode}`);
}

/** Returns why a container is not running, if its status gives a reason. */
export function notRunningReason({ state }: V1ContainerStatus): string | null {
  return (
    textOrNull(state?.waiting?.reason) ?? (state?.terminated ? terminationReason(state.terminated) : null)
  );
}

/**
 * The first container that is waiting or has ended gives the status. If that one completed, a container that failed
 * or is still ready gives it instead.
 */
function containersStatus(pod: V1Pod, statuses: V1ContainerStatus[], fallback: string): string {
  const status = statuses.map(notRunningReason).find((reason) => reason !== null) ?? fallback;
  if (status !== 'Completed') return status;
  const serving = statuses.some(isServing);
  if (serving && isConditionTrue(pod, 'Ready')) return 'Running';
  const failure = statuses.map(({ state }) => state?.terminated).find((termination) => termination?.exitCode);
  if (failure) return terminationReason(failure);
  return serving ? 'NotReady' : status;
}

function ownStatus(pod: V1Pod): string {
  if (conditionOf(pod, 'PodScheduled')?.reason === 'SchedulingGated') return 'SchedulingGated';
  return textOrNull(pod.status?.reason) ?? pod.status?.phase ?? 'Unknown';
}

function deletionStatus(pod: V1Pod): string | null {
  if (!pod.metadata?.deletionTimestamp) return null;
  if (pod.status?.reason === 'NodeLost') return 'Unknown';
  return isFinished(pod) ? null : 'Terminating';
}

/** Returns the progress of the init containers. Those after the one that blocks the pod are ignored. */
function initProgress(pod: V1Pod) {
  const declared = records(pod.spec?.initContainers);
  const sidecars = new Set(
    declared.filter(({ restartPolicy }) => restartPolicy === 'Always').map(({ name }) => name),
  );
  const hasSucceeded = ({ state }: V1ContainerStatus) => state?.terminated?.exitCode === 0;
  const hasStarted = ({ name, started }: V1ContainerStatus) => sidecars.has(name) && started === true;

  const statuses = pod.status?.initContainerStatuses ?? [];
  const blockerIndex = statuses.findIndex((status) => !hasSucceeded(status) && !hasStarted(status));
  const blocker = statuses[blockerIndex];
  const reached = blocker ? statuses.slice(0, blockerIndex + 1) : statuses;
  const reason = blocker && notRunningReason(blocker);
  return {
    status:
      blocker &&
      `Init:${reason && reason !== 'PodInitializing' ? reason : `${blockerIndex}/${declared.length}`}`,
    restarts: restartsOf(reached),
    sidecars: sidecars.size,
    sidecarRestarts: restartsOf(reached.filter(({ name }) => sidecars.has(name))),
    readySidecars: reached.filter((status) => !hasSucceeded(status) && hasStarted(status) && status.ready)
      .length,
  };
}

export function summarizePod(pod: V1Pod): PodSummary {
  const init = initProgress(pod);
  const initializing = init.status !== undefined && !isConditionTrue(pod, 'Initialized');
  const statuses = initializing ? [] : (pod.status?.containerStatuses ?? []);
  return {
    status: deletionStatus(pod) ?? containersStatus(pod, statuses, init.status ?? ownStatus(pod)),
    restarts: initializing ? init.restarts : init.sidecarRestarts + restartsOf(statuses),
    ready: init.readySidecars + statuses.filter(isServing).length,
    total: init.sidecars + records(pod.spec?.containers).length,
  };
}
