import type {
  V1CronJob,
  V1DaemonSet,
  V1Deployment,
  V1StatefulSet,
  V2HorizontalPodAutoscaler,
} from '@kubernetes/client-node';
import type { KubernetesObject } from '#platform/kubernetes';
import { conditions, created, labels, number, owner, text } from './fields.js';

/** Kubernetes omits a count of 0 from a status. Without a status, the counts are unknown. */
function counts<Status extends object, Name extends keyof Status>(status: Status | undefined, names: Name[]) {
  const entries = status ? names.map((name) => [name, number(status[name]) ?? 0]) : [];
  return Object.fromEntries(entries) as Partial<Record<Name, number>>;
}

const controller = (object: V1Deployment | V1StatefulSet | V1DaemonSet) => ({
  ...labels(object),
  generation: number(object.metadata?.generation),
  observedGeneration: number(object.status?.observedGeneration),
});

export const ownedState = (object: KubernetesObject) => ({
  own: created(object),
  common: { owner: owner(object) },
});

export const deploymentState = (object: V1Deployment) => ({
  own: created(object),
  common: {
    ...controller(object),
    desired: number(object.spec?.replicas),
    paused: object.spec?.paused,
    conditions: conditions(object.status?.conditions),
    ...counts(object.status, [
      'replicas',
      'readyReplicas',
      'availableReplicas',
      'unavailableReplicas',
      'updatedReplicas',
    ]),
  },
});

export const statefulSetState = (object: V1StatefulSet) => ({
  own: created(object),
  common: {
    ...controller(object),
    desired: number(object.spec?.replicas),
    ...counts(object.status, [
      'replicas',
      'readyReplicas',
      'availableReplicas',
      'currentReplicas',
      'updatedReplicas',
    ]),
  },
});

export const daemonSetState = (object: V1DaemonSet) => ({
  own: created(object),
  common: {
    ...controller(object),
    ...counts(object.status, [
      'desiredNumberScheduled',
      'currentNumberScheduled',
      'updatedNumberScheduled',
      'numberReady',
      'numberAvailable',
      'numberUnavailable',
      'numberMisscheduled',
    ]),
  },
});

export const cronJobState = (object: V1CronJob) => ({
  own: created(object),
  common: {
    ...labels(object),
    schedule: text(object.spec?.schedule),
    concurrencyPolicy: text(object.spec?.concurrencyPolicy),
    suspend: object.spec?.suspend,
  },
});

export const hpaState = (object: V2HorizontalPodAutoscaler) => ({
  own: created(object),
  common: {
    ...labels(object),
    targetKind: text(object.spec?.scaleTargetRef.kind),
    targetName: text(object.spec?.scaleTargetRef.name),
    minReplicas: number(object.spec?.minReplicas),
    maxReplicas: number(object.spec?.maxReplicas),
    ...counts(object.status, ['currentReplicas', 'desiredReplicas']),
  },
});
