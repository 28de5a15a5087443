import { objectEntries, type Definition } from './object-entries.js';
import { conditionSamples, CREATED, info, LABELS, OWNER } from './samples.js';

/** Declares a number that is copied from a field of the object. */
const copied = <Field extends string>(
  field: Field,
  from = `status.${field}`,
): Definition<{ common: Partial<Record<Field, number>> }> => [
  `The object's ${from}.`,
  ({ common }) => common[field],
];

const OWNED = { owner: OWNER, created: CREATED };

const CONTROLLER = {
  labels: LABELS,
  created: CREATED,
  metadata_generation: copied('generation', 'metadata.generation'),
  status_observed_generation: copied('observedGeneration'),
};

const REPLICAS = {
  status_replicas: copied('replicas'),
  status_replicas_ready: copied('readyReplicas'),
  status_replicas_available: copied('availableReplicas'),
  status_replicas_updated: copied('updatedReplicas'),
};

export const WORKLOAD_SERIES = [
  ...objectEntries('kube_replicaset', { kind: 'ReplicaSet', label: 'replicaset' }, OWNED),
  ...objectEntries(
    'kube_replicationcontroller',
    { kind: 'ReplicationController', label: 'replicationcontroller' },
    OWNED,
  ),
  ...objectEntries(
    'kube_job',
    { kind: 'Job', label: 'job_name' },
    { ...OWNED, info: ['A Job. The value is always 1.', () => 1] },
  ),
  ...objectEntries(
    'kube_deployment',
    { kind: 'Deployment', label: 'deployment' },
    {
      ...CONTROLLER,
      ...REPLICAS,
      spec_replicas: copied('desired', 'spec.replicas'),
      spec_paused: ['Whether the Deployment is paused.', ({ common }) => common.paused === true],
      status_replicas_unavailable: copied('unavailableReplicas'),
      status_condition: ["The Deployment's conditions.", ({ common }) => conditionSamples(common.conditions)],
    },
  ),
  ...objectEntries(
    'kube_statefulset',
    { kind: 'StatefulSet', label: 'statefulset' },
    {
      ...CONTROLLER,
      ...REPLICAS,
      replicas: copied('desired', 'spec.replicas'),
      status_replicas_current: copied('currentReplicas'),
    },
  ),
  ...objectEntries(
    'kube_daemonset',
    { kind: 'DaemonSet', label: 'daemonset' },
    {
      ...CONTROLLER,
      status_desired_number_scheduled: copied('desiredNumberScheduled'),
      status_current_number_scheduled: copied('currentNumberScheduled'),
      status_updated_number_scheduled: copied('updatedNumberScheduled'),
      status_number_ready: copied('numberReady'),
      status_number_available: copied('numberAvailable'),
      status_number_unavailable: copied('numberUnavailable'),
      status_number_misscheduled: copied('numberMisscheduled'),
    },
  ),
  ...objectEntries(
    'kube_cronjob',
    { kind: 'CronJob', label: 'cronjob' },
    {
      labels: LABELS,
      created: CREATED,
      info: [
        "A CronJob's schedule. The value is always 1.",
        ({ common }) => info({ schedule: common.schedule, concurrency_policy: common.concurrencyPolicy }),
      ],
      spec_suspend: ['Whether the CronJob is suspended.', ({ common }) => common.suspend === true],
    },
  ),
  ...objectEntries(
    'kube_horizontalpodautoscaler',
    { kind: 'HorizontalPodAutoscaler', label: 'horizontalpodautoscaler' },
    {
      labels: LABELS,
      info: [
        'What an HPA scales. The value is always 1.',
        ({ common }) =>
          info({ scaletargetref_kind: common.targetKind, scaletargetref_name: common.targetName }),
      ],
      spec_min_replicas: copied('minReplicas', 'spec.minReplicas'),
      spec_max_replicas: copied('maxReplicas', 'spec.maxReplicas'),
      status_current_replicas: copied('currentReplicas'),
      status_desired_replicas: copied('desiredReplicas'),
    },
  ),
  // Dashboards still count HPAs by the name that kube-state-metrics 1 used.
  ...objectEntries('kube_hpa', { kind: 'HorizontalPodAutoscaler', label: 'hpa' }, { labels: LABELS }),
];
