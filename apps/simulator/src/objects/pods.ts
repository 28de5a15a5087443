import type { Container } from '../model/container.js';
import type { Pod, Replica } from '../model/pod.js';
import { SHORTEST_BACKOFF, type Failure } from '../model/script.js';
import type { Topology } from '../model/topology.js';
import { SECOND, timestamp } from '../model/units.js';
import { ownedBy, type ApiObject, type Collection } from './collection.js';
import { imageOf, podSpec, restartAnnotation } from './pod-spec.js';

export const UNSCHEDULABLE = "No node is available: none matches the pod's node selector.";

const CONTROLLERS = {
  Deployment: 'ReplicaSet',
  Rollout: 'ReplicaSet',
  CronJob: 'Job',
  Workflow: 'Workflow',
  StatefulSet: 'StatefulSet',
  DaemonSet: 'DaemonSet',
} as const;

function terminated({ kind, start }: Failure, startedAt: number): object {
  // A container that hangs ignores SIGTERM, so the kubelet kills it.
  const exit = { exitCode: kind === 'Error' ? 1 : 137, reason: kind === 'OOMKilled' ? kind : 'Error' };
  return { terminated: { ...exit, startedAt: timestamp(startedAt), finishedAt: timestamp(start) } };
}

function statesOf(pod: Pod, container: Container, time: number): { state: object; lastState: object } {
  const { restarts, startedAt } = pod.runAt(container, time);
  const lastState =
    restarts === 0 ? {} : terminated(pod.deathBefore(restarts), pod.runs.startOf(restarts - 1));
  const death = pod.pendingDeath(container, time);
  if (death) {
    const backoff = death.end - death.start;
    if (backoff < SHORTEST_BACKOFF) return { state: terminated(death, startedAt), lastState };
    const message = `back-off ${backoff / SECOND}s restarting failed container=${container.name} pod=${pod.name}`;
    return {
      state: { waiting: { reason: 'CrashLoopBackOff', message } },
      lastState: terminated(death, startedAt),
    };
  }
  const started = { startedAt: timestamp(startedAt) };
  if (time < pod.finishesAt) return { state: { running: started }, lastState };
  const completed = { exitCode: 0, reason: 'Completed', ...started, finishedAt: timestamp(pod.finishesAt) };
  return { state: { terminated: completed }, lastState };
}

function containerStatus(pod: Pod, container: Container, time: number): object {
  const running = time < pod.finishesAt && !pod.pendingDeath(container, time);
  return {
    name: container.name,
    image: imageOf(pod.workload, container, pod.revision),
    ready: running && !(container.position === 0 && pod.replica.isFailingAt(time)),
    started: running,
    restartCount: pod.runAt(container, time).restarts,
    ...statesOf(pod, container, time),
  };
}

function podStatus(pod: Pod, time: number): object {
  const { node, index, script } = pod.replica;
  const condition = (type: string, holds: boolean, since = pod.startTime) => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime: since,
  });
  if (!node) {
    const conditions = [
      { ...condition('PodScheduled', false), reason: 'Unschedulable', message: UNSCHEDULABLE },
    ];
    return { phase: 'Pending', conditions, qosClass: 'Burstable' };
  }
  const running = time < pod.finishesAt;
  const ready = running && !pod.replica.isFailingAt(time);
  const readiness = script?.periodsAround(script.failures, pod.startedAt);
  const readySince = readiness && timestamp(readiness.startOf(readiness.indexAt(time)));
  return {
    phase: running ? 'Running' : 'Succeeded',
    conditions: [
      condition('Initialized', true),
      condition('Ready', ready, readySince),
      condition('ContainersReady', ready, readySince),
      condition('PodScheduled', true),
    ],
    hostIP: node.address,
    podIP: pod.workload.hostNetwork
      ? node.address
      : `10.${64 + (index >> 15)}.${(index >> 7) & 255}.${(index & 127) + 2}`,
    startTime: pod.startTime,
    containerStatuses: pod.workload.containers.map((container) => containerStatus(pod, container, time)),
    qosClass: 'Burstable',
  };
}

function podObject(replica: Replica, time: number): ApiObject | null {
  if (!replica.hasPodAt(time)) return null;
  const pod = replica.podAt(time);
  const { workload, revision } = pod;
  const { world, namespace, kind, claimBytes } = workload;
  return {
    metadata: {
      name: pod.name,
      namespace,
      uid: pod.uid,
      creationTimestamp: pod.startTime,
      labels: workload.podLabels(revision),
      ...restartAnnotation(workload, revision),
      ownerReferences: ownedBy(world, CONTROLLERS[kind], namespace, workload.controllerName(revision)),
    },
    spec: {
      ...podSpec(workload, revision),
      nodeName: pod.instance?.name,
      volumes: [
        { name: pod.tokenVolume, projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } },
        ...(claimBytes ? [{ name: 'data', persistentVolumeClaim: { claimName: replica.claimName } }] : []),
      ],
    },
    status: podStatus(pod, time),
  };
}

export function pods({ replicas }: Topology): Collection<Replica> {
  return {
    origins: replicas,
    namespaceOf: ({ workload }) => workload.namespace,
    objectAt: podObject,
    existsAt: (replica, time) => replica.hasPodAt(time),
    nextChange: (replica, time) => replica.nextChange(time),
    selectorFieldsAt(replica, time) {
      const { name, workload, revision, instance } = replica.podAt(time);
      return { name, labels: workload.podLabels(revision), nodeName: instance?.name ?? '' };
    },
  };
}
