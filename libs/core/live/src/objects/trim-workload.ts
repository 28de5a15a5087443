import type {
  V1CronJob,
  V1DaemonSet,
  V1Deployment,
  V1Job,
  V1LabelSelector,
  V1PodTemplateSpec,
  V1ReplicaSet,
  V1StatefulSet,
} from '@kubernetes/client-node';
import { records } from '#platform/common';
import type { KubernetesObject, LabelSelector, SelectorRequirement } from '#platform/kubernetes';
import { pick, pickEach } from './pick.js';
import { trimConditions, trimMetadata, type RawCondition } from './trim-metadata.js';

export const WORKLOAD_KINDS = [
  'CronJob',
  'DaemonSet',
  'Deployment',
  'Job',
  'ReplicaSet',
  'StatefulSet',
] as const;
export type WorkloadKind = (typeof WORKLOAD_KINDS)[number];

export const isWorkloadKind = (kind: string | null | undefined): kind is WorkloadKind =>
  WORKLOAD_KINDS.some((known) => known === kind);

/** One shape for all six workload kinds. Fields that a kind does not have are absent. */
export interface WorkloadObject extends KubernetesObject {
  kind: WorkloadKind;
  selector: LabelSelector;
  containers: { name: string; image?: string }[];
  conditions: RawCondition[];
  desired?: number;
  current?: number;
  ready?: number;
  upToDate?: number;
  available?: number;
  succeeded?: number;
  failed?: number;
  activeJobs?: number;
  nodeSelector?: Record<string, string>;
  suspended?: boolean;
  schedule?: string;
  timeZone?: string;
  startTime?: Date;
  completionTime?: Date;
  lastScheduleTime?: Date;
  lastSuccessfulTime?: Date;
}

const OPERATORS: Record<string, SelectorRequirement['operator']> = {
  In: 'in',
  NotIn: 'notin',
  Exists: 'exists',
  DoesNotExist: 'absent',
  // Only node affinity has these.
  Gt: 'gt',
  Lt: 'lt',
};

export function toSelector({ matchLabels, matchExpressions }: V1LabelSelector = {}): LabelSelector {
  return [
    ...Object.entries(matchLabels ?? {}).map(([key, value]): SelectorRequirement => ({
      key,
      operator: 'in',
      values: [value],
    })),
    ...records(matchExpressions).flatMap(({ key, operator: name, values = [] }) => {
      const operator = OPERATORS[name];
      return operator ? { key, operator, values } : [];
    }),
  ];
}

function commonFields(
  kind: WorkloadKind,
  object: KubernetesObject,
  spec: { selector?: V1LabelSelector; template?: V1PodTemplateSpec } | undefined,
  conditions?: RawCondition[],
): WorkloadObject {
  return {
    kind,
    metadata: trimMetadata(object),
    selector: toSelector(spec?.selector),
    containers: pickEach(spec?.template?.spec?.containers, 'name', 'image'),
    conditions: trimConditions(conditions),
    ...pick(spec?.template?.spec, 'nodeSelector'),
  };
}

// Kubernetes omits zero counts from a status, so a missing count means 0.

function trimReplicated(
  kind: WorkloadKind,
  object: V1Deployment | V1ReplicaSet | V1StatefulSet,
): WorkloadObject {
  const { spec, status } = object;
  return {
    ...commonFields(kind, object, spec, status?.conditions),
    desired: spec?.replicas,
    current: status?.replicas ?? 0,
    ready: status?.readyReplicas ?? 0,
    available: status?.availableReplicas ?? 0,
  };
}

export const workloadTrimmers = {
  ReplicaSet: (object: V1ReplicaSet) => trimReplicated('ReplicaSet', object),

  Deployment: (object: V1Deployment): WorkloadObject => ({
    ...trimReplicated('Deployment', object),
    upToDate: object.status?.updatedReplicas ?? 0,
  }),

  StatefulSet: (object: V1StatefulSet): WorkloadObject => ({
    ...trimReplicated('StatefulSet', object),
    upToDate: object.status?.updatedReplicas ?? 0,
  }),

  DaemonSet: ({ spec, status, ...object }: V1DaemonSet): WorkloadObject => ({
    ...commonFields('DaemonSet', object, spec, status?.conditions),
    desired: status?.desiredNumberScheduled,
    current: status?.currentNumberScheduled ?? 0,
    ready: status?.numberReady ?? 0,
    upToDate: status?.updatedNumberScheduled ?? 0,
    available: status?.numberAvailable ?? 0,
  }),

  Job: ({ spec, status, ...object }: V1Job): WorkloadObject => ({
    ...commonFields('Job', object, spec, status?.conditions),
    ...pick(status, 'ready', 'startTime', 'completionTime'),
    desired: spec?.completions ?? 1,
    current: status?.active ?? 0,
    succeeded: status?.succeeded ?? 0,
    failed: status?.failed ?? 0,
    suspended: spec?.suspend ?? false,
  }),

  CronJob: ({ spec, status, ...object }: V1CronJob): WorkloadObject => ({
    ...commonFields('CronJob', object, { template: spec?.jobTemplate.spec?.template }),
    ...pick(spec, 'schedule', 'timeZone'),
    ...pick(status, 'lastScheduleTime', 'lastSuccessfulTime'),
    activeJobs: status?.active?.length ?? 0,
    suspended: spec?.suspend ?? false,
  }),
};
