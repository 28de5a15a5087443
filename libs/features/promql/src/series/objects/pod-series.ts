import { mapValues } from 'es-toolkit';
import type { SeriesEntry } from '../entry.js';
import { objectEntries, type Definition } from './object-entries.js';
import type { ObjectPeriod } from './object-history.js';
import {
  conditionStatus,
  CREATED,
  info,
  LABELS,
  oneOf,
  OWNER,
  resourceSamples,
  type Sample,
} from './samples.js';
import type { ContainerState } from './states/pod.js';

type Pod = ObjectPeriod<'Pod'>;

const POD = { kind: 'Pod', label: 'pod', identity: ({ own }: Pod) => ({ uid: own.uid }) } as const;
const PHASES = ['Pending', 'Running', 'Succeeded', 'Failed', 'Unknown'];
const REASONS = ['Evicted', 'NodeAffinity', 'NodeLost', 'Shutdown', 'UnexpectedAdmissionError'];

const POD_DEFINITIONS: Record<string, Definition<Pod>> = {
  info: [
    "A pod's node, addresses and controller. The value is always 1.",
    ({ own, common }) =>
      info({
        node: own.node,
        host_ip: own.hostIp,
        pod_ip: own.ip,
        host_network: common.hostNetwork === true,
        priority_class: common.priorityClass,
        ...(common.owner?.controller && {
          created_by_kind: common.owner.kind,
          created_by_name: common.owner.name,
        }),
      }),
  ],
  owner: OWNER,
  labels: LABELS,
  created: CREATED,
  start_time: ['When its kubelet accepted the pod, in seconds since the epoch.', ({ own }) => own.started],
  deletion_timestamp: [
    'When a terminating pod is due to be deleted, in seconds since the epoch.',
    ({ own }) => own.deleted,
  ],
  status_phase: [
    "1 for the pod's phase, and 0 for the others.",
    ({ common }) => oneOf('phase', PHASES, common.phase),
  ],
  status_qos_class: [
    "1 for the pod's QoS class, and 0 for the others.",
    ({ common }) => oneOf('qos_class', ['BestEffort', 'Burstable', 'Guaranteed'], common.qos),
  ],
  status_reason: [
    '1 for the reason why the pod failed, and 0 for the others.',
    ({ common }) => oneOf('reason', REASONS, common.reason ?? ''),
  ],
  status_ready: ["The pod's Ready condition.", ({ common }) => conditionStatus('condition', common.ready)],
  status_scheduled: [
    "The pod's PodScheduled condition.",
    ({ common }) => conditionStatus('condition', common.scheduled),
  ],
  status_unschedulable: [
    '1 while the pod cannot be scheduled.',
    ({ common }) => (common.scheduled === 'False' ? 1 : null),
  ],
  spec_volumes_persistentvolumeclaims_info: [
    'The PVCs that the pod mounts. The value is always 1.',
    ({ common: { pvcs = [] } }) =>
      pvcs.flatMap(({ volume, name }) => info({ volume, persistentvolumeclaim: name })),
  ],
};

type ContainerDefinition = [help: string, samples: (container: ContainerState, pod: Pod) => Sample[]];

const isIn = (state: string): ContainerDefinition => [
  `Whether the container is ${state}.`,
  ({ status }) => [[status && status.state === state]],
];

const reasonFor = (state: string): ContainerDefinition => [
  `Why the container is ${state}. The value is always 1.`,
  ({ status }) => (status?.state === state && status.reason ? info({ reason: status.reason }) : []),
];

const CONTAINER_DEFINITIONS: Record<string, ContainerDefinition> = {
  info: [
    "The container's image. The value is always 1.",
    ({ image, status, restartPolicy }) =>
      status ? info({ image_spec: image, image: status.image ?? image, restart_policy: restartPolicy }) : [],
  ],
  resource_requests: [
    "The container's requests.",
    ({ requests }, { own: { node } }) => resourceSamples(requests, { node }),
  ],
  resource_limits: [
    "The container's limits.",
    ({ limits }, { own: { node } }) => resourceSamples(limits, { node }),
  ],
  status_restarts_total: ['How often the container has restarted.', ({ status }) => [[status?.restarts]]],
  status_ready: ['Whether the container is ready.', ({ status }) => [[status?.ready]]],
  status_running: isIn('running'),
  status_waiting: isIn('waiting'),
  status_terminated: isIn('terminated'),
  status_waiting_reason: reasonFor('waiting'),
  status_terminated_reason: reasonFor('terminated'),
  status_last_terminated_reason: [
    "Why the container's previous run ended. The value is always 1.",
    ({ status }) => (status?.lastReason ? info({ reason: status.lastReason }) : []),
  ],
  status_last_terminated_exitcode: [
    "The exit code of the container's previous run.",
    ({ status }) => [[status?.lastExitCode]],
  ],
};

const containerEntries = (prefix: string, list: 'containers' | 'initContainers'): SeriesEntry[] =>
  objectEntries(
    prefix,
    POD,
    mapValues(CONTAINER_DEFINITIONS, ([help, samplesOf]): Definition<Pod> => [
      help,
      (pod) =>
        (pod.common[list] ?? []).flatMap((container) =>
          samplesOf(container, pod).map(([value, labels]): Sample => [
            value,
            { container: container.name, ...labels },
          ]),
        ),
    ]),
  );

export const POD_SERIES = [
  ...objectEntries('kube_pod', POD, POD_DEFINITIONS),
  ...containerEntries('kube_pod_container', 'containers'),
  ...containerEntries('kube_pod_init_container', 'initContainers'),
];
