import { parseQuantity } from '#platform/common';
import { objectEntries } from './object-entries.js';
import {
  conditionSamples,
  CREATED,
  info,
  LABELS,
  labelSamples,
  oneOf,
  resourceSamples,
  type Sample,
} from './samples.js';

const ROLE_PREFIX = 'node-role.kubernetes.io/';

export const INFRASTRUCTURE_SERIES = [
  ...objectEntries(
    'kube_node',
    { kind: 'Node', label: 'node' },
    {
      info: [
        "A node's versions and addresses. The value is always 1.",
        ({ own, common }) =>
          info({
            kernel_version: common.kernel,
            os_image: common.osImage,
            container_runtime_version: common.runtime,
            kubelet_version: common.kubelet,
            provider_id: own.providerId,
            pod_cidr: own.podCidr,
            system_uuid: own.systemUuid,
            internal_ip: own.ip,
          }),
      ],
      created: CREATED,
      labels: [LABELS[0], ({ own }) => labelSamples(own.labels)],
      role: [
        "The node's roles. The value is always 1.",
        ({ own: { labels = {} } }) =>
          Object.keys(labels).flatMap((key) =>
            key.startsWith(ROLE_PREFIX) ? info({ role: key.slice(ROLE_PREFIX.length) }) : [],
          ),
      ],
      spec_unschedulable: ['Whether the node is cordoned.', ({ common }) => common.unschedulable === true],
      spec_taint: ["The node's taints. The value is always 1.", ({ common }) => common.taints.flatMap(info)],
      status_capacity: ["The node's capacity.", ({ common }) => resourceSamples(common.capacity)],
      status_allocatable: [
        'What is allocatable to pods.',
        ({ common }) => resourceSamples(common.allocatable),
      ],
      status_condition: ["The node's conditions.", ({ common }) => conditionSamples(common.conditions)],
    },
  ),
  ...objectEntries(
    'kube_namespace',
    { kind: 'Namespace', label: 'namespace' },
    {
      created: CREATED,
      labels: LABELS,
      status_phase: [
        "1 for the namespace's phase, and 0 for the other.",
        ({ common }) => oneOf('phase', ['Active', 'Terminating'], common.phase),
      ],
    },
  ),
  ...objectEntries(
    'kube_persistentvolumeclaim',
    { kind: 'PersistentVolumeClaim', label: 'persistentvolumeclaim' },
    {
      info: [
        "A PVC's StorageClass and volume. The value is always 1.",
        ({ own, common }) =>
          info({ storageclass: common.storageClass, volumename: own.volume, volumemode: common.volumeMode }),
      ],
      created: CREATED,
      labels: LABELS,
      access_mode: [
        "The PVC's access modes. The value is always 1.",
        ({ common: { accessModes = [] } }) => accessModes.flatMap((mode) => info({ access_mode: mode })),
      ],
      resource_requests_storage_bytes: [
        'The size that the PVC requests.',
        ({ common }) => parseQuantity(common.request),
      ],
      status_phase: [
        "1 for the PVC's phase, and 0 for the others.",
        ({ common }) => oneOf('phase', ['Pending', 'Bound', 'Lost'], common.phase),
      ],
    },
  ),
  ...objectEntries(
    'kube',
    { kind: 'ResourceQuota', label: 'resourcequota' },
    {
      resourcequota: [
        "A ResourceQuota's limits, and how much of each is used.",
        ({ common }) =>
          (['hard', 'used'] as const).flatMap((type) =>
            Object.entries(common[type] ?? {}).map(([resource, amount]): Sample => [
              parseQuantity(amount),
              { resource, type },
            ]),
          ),
      ],
      resourcequota_created: CREATED,
    },
  ),
];
