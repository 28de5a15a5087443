import type { V1ContainerStatus } from '@kubernetes/client-node';
import { records } from '#platform/common';
import type { V1Container, V1Pod } from '#platform/kubernetes';
import { created, labels, number, owner, seconds, text, texts } from './fields.js';

const PHASES = ['running', 'waiting', 'terminated'] as const;

function containerStatus(
  { image, ready, restartCount, state, lastState }: V1ContainerStatus,
  spec: V1Container,
) {
  return {
    /** Absent if it is the spec's. */
    image: image === spec.image ? undefined : text(image),
    ready,
    restarts: number(restartCount),
    state: PHASES.find((phase) => state?.[phase]),
    reason: text((state?.waiting ?? state?.terminated)?.reason),
    lastReason: text(lastState?.terminated?.reason),
    lastExitCode: number(lastState?.terminated?.exitCode),
  };
}

function containers(specs: V1Container[] | undefined, statuses: V1ContainerStatus[] | undefined) {
  const states = records(specs).map((spec) => {
    const status = records(statuses).find(({ name }) => name === spec.name);
    return {
      name: text(spec.name),
      image: text(spec.image),
      requests: texts(spec.resources?.requests),
      limits: texts(spec.resources?.limits),
      restartPolicy: text(spec.restartPolicy),
      status: status && containerStatus(status, spec),
    };
  });
  return states.length > 0 ? states : undefined;
}

export type ContainerState = NonNullable<ReturnType<typeof containers>>[number];

export function podState(pod: V1Pod) {
  const { metadata, spec, status } = pod;
  const condition = (wanted: string) =>
    text(records(status?.conditions).find(({ type }) => type === wanted)?.status);
  const pvcs = records(spec?.volumes).flatMap(({ name, persistentVolumeClaim: pvc }) =>
    pvc ? { volume: text(name), name: text(pvc.claimName) } : [],
  );
  return {
    own: {
      uid: text(metadata?.uid),
      ...created(pod),
      started: seconds(status?.startTime),
      deleted: seconds(metadata?.deletionTimestamp),
      node: text(spec?.nodeName),
      hostIp: text(status?.hostIP),
      ip: text(status?.podIP),
    },
    common: {
      owner: owner(pod),
      ...labels(pod),
      hostNetwork: spec?.hostNetwork,
      priorityClass: text(spec?.priorityClassName),
      phase: text(status?.phase),
      reason: text(status?.reason),
      qos: text(status?.qosClass),
      ready: condition('Ready'),
      scheduled: condition('PodScheduled'),
      pvcs: pvcs.length > 0 ? pvcs : undefined,
      containers: containers(spec?.containers, status?.containerStatuses),
      initContainers: containers(spec?.initContainers, status?.initContainerStatuses),
    },
  };
}
