import { Resource } from '../fields.js';
import { Level } from '../level.js';
import { COMPUTE_LEVELS } from './shared.js';

const PODS_AND_TOTALS = COMPUTE_LEVELS.filter((level) => level !== Level.CONTAINER);

export const status = new Resource(
  'status',
  "Restarts and numbers of pods. They come from the API server's objects, so they cover Pending and crash-looping pods too. Null while the pods cannot be listed.",
  COMPUTE_LEVELS,
  [
    { kind: 'counter', id: 16, name: 'restartCount' },
    {
      kind: 'computed',
      id: 17,
      name: 'restarts',
      label: 'restarts',
      unit: 'count',
      ranked: true,
      countOf: 'restartCount',
      description:
        'The number of container restarts, including those of init containers and sidecars. A sample has those since the previous round, and a step or a total has their sum.',
    },
    {
      kind: 'computed',
      id: 18,
      name: 'readyPods',
      label: 'ready pods',
      unit: 'count',
      ranked: true,
      levels: PODS_AND_TOTALS,
      description: 'The number of pods that are Ready and are not being deleted. For a pod, 0 or 1.',
    },
    {
      kind: 'computed',
      id: 19,
      name: 'pendingPods',
      label: 'pending pods',
      unit: 'count',
      ranked: true,
      levels: PODS_AND_TOTALS,
      description: 'The number of pods in the Pending phase, with or without a node. For a pod, 0 or 1.',
    },
    {
      kind: 'computed',
      id: 20,
      name: 'desiredPods',
      label: 'desired pods',
      unit: 'count',
      levels: [Level.WORKLOAD],
      description:
        'The number of pods that a workload should have. For an Argo Rollout, its replicas. For another custom resource, the sum over the controllers that it owns. Null for Jobs, CronJobs and bare pods.',
    },
  ],
);
