// What is wrong with an object, by its status. Most have nothing, and then cost no memory.
import { isFinished, plainText, records, type KubernetesObject, type V1Node, type V1Pod } from '#kubernetes';

const MAX_REASON_LENGTH = 300;
/** A kubelet forgives a container's restarts once it has run for this long. */
const BACK_OFF_RESET_MS = 600_000;
const LEAST_RESTARTS_IN_LOOP = 2;
const PRESSURES = ['MemoryPressure', 'DiskPressure', 'PIDPressure'];

export interface CrashLoop {
  container: string;
  restarts: number;
  /** When its present run will have lasted long enough to end the loop, in ms since the epoch. */
  endsAt: number;
}

export interface PodTrouble {
  /** Why it is not ready, if it should be. */
  unready: string | null;
  loops: CrashLoop[];
}

export interface Replicas {
  desired: number;
  available: number;
  /** It changes while a rollout gets on. */
  updated: number;
}

interface ControllerObject extends KubernetesObject {
  spec?: { replicas?: number };
  status?: Partial<Record<string, number>>;
}

const timeOf = (time: Date | string | undefined): number => new Date(time ?? NaN).getTime();
const explained = (...parts: (string | undefined)[]): string =>
  plainText(parts.filter(Boolean).join(': '), MAX_REASON_LENGTH);

/** A looping container is running for much of the time, so its state at one moment would not do. */
function crashLoops({ status }: V1Pod): CrashLoop[] {
  return [...records(status?.initContainerStatuses), ...records(status?.containerStatuses)].flatMap(
    ({ name, restartCount: restarts, state, lastState }) => {
      const ended = state?.terminated ?? lastState?.terminated;
      const wasShort = timeOf(ended?.finishedAt) - timeOf(ended?.startedAt) < BACK_OFF_RESET_MS;
      // An init container that has at last succeeded keeps its restarts.
      const succeeded = state?.terminated?.exitCode === 0;
      const looping =
        state?.waiting?.reason === 'CrashLoopBackOff' ||
        (restarts >= LEAST_RESTARTS_IN_LOOP && wasShort && !succeeded);
      if (!looping) return [];
      const endsAt = state?.running ? timeOf(state.running.startedAt) + BACK_OFF_RESET_MS : Infinity;
      return { container: plainText(name, MAX_REASON_LENGTH), restarts, endsAt };
    },
  );
}

function whyUnready({ metadata, status }: V1Pod): string | null {
  const condition = (type: string) => records(status?.conditions).find((entry) => entry.type === type);
  const [scheduled, ready] = [condition('PodScheduled'), condition('Ready')];
  const waiting = [...records(status?.initContainerStatuses), ...records(status?.containerStatuses)]
    .map(({ state }) => state?.waiting)
    .find((state) => state?.reason && state.reason !== 'PodInitializing');
  if (status?.phase === 'Pending') {
    // A gate holds a pod back on purpose, as a queue of batch jobs does.
    if (scheduled?.reason === 'SchedulingGated') return null;
    const cause = scheduled?.status === 'False' ? scheduled : waiting;
    return explained('Pending', cause?.reason, cause?.message);
  }
  // A Job's pod stops being ready as its containers finish one by one.
  const ofJob = records(metadata?.ownerReferences).some(({ kind }) => kind === 'Job');
  if (ready?.status !== 'False' || ofJob) return null;
  const cause = waiting ?? ready;
  return explained('not ready', cause.reason, cause.message);
}

export function podTrouble(pod: V1Pod): PodTrouble | null {
  if (isFinished(pod) || pod.metadata?.deletionTimestamp) return null;
  const trouble = { unready: whyUnready(pod), loops: crashLoops(pod) };
  return trouble.unready !== null || trouble.loops.length > 0 ? trouble : null;
}

export function pressuresOn({ status }: V1Node): string[] {
  return records(status?.conditions)
    .filter((condition) => PRESSURES.includes(condition.type) && condition.status === 'True')
    .map(({ type }) => type);
}

/** What the Ready condition says. */
export function readinessOf({ status }: V1Node): string {
  const ready = records(status?.conditions).find(({ type }) => type === 'Ready');
  return explained(ready?.reason, ready?.message);
}

/** Of a Deployment, StatefulSet or DaemonSet. Null unless some are missing. A count of 0 is left out of a status. */
export function missingReplicas({ kind, metadata, spec, status }: ControllerObject): Replicas | null {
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
  return replicas.available < replicas.desired ? replicas : null;
}
