import { uniqBy } from 'es-toolkit';
import {
  INVENTORY_KINDS,
  METRICS_GROUP,
  placementKinds,
  type Kind,
  type SourceDescriptor,
} from '#platform/kubernetes';

/** An RBAC permission that a connection test checks. */
export interface Permission {
  group: string;
  resource: string;
  subresource?: string;
  verbs: string[];
  required: boolean;
  /** What goes wrong without the permission. It completes a sentence, after "so". */
  consequence: string;
  /** Replaces the default remedy, which is to apply the RBAC manifest. */
  remedy?: string;
}

export const WITHOUT_CADVISOR = 'CPU throttling, disk IO, packets and page cache are unknown';

const withoutController = (kind: string): string =>
  `${kind} lack their labels, owners and rollouts, and missing replicas raise no alert`;

const CONSEQUENCES: Partial<Record<Kind['kind'], string>> = {
  Node: 'there are no nodes to read metrics from',
  Namespace: 'namespaces lack their labels',
  Pod: 'pods lack their workloads, labels, requests and limits, and host-network traffic is counted as theirs',
  PersistentVolumeClaim: 'PVCs lack their labels and sizes, and have no cost',
  Deployment: withoutController('Deployments'),
  StatefulSet: withoutController('StatefulSets'),
  DaemonSet: withoutController('DaemonSets'),
  Event: 'events cannot be shown, and the timeline lacks Warning events',
  ReplicaSet: 'pods are grouped by ReplicaSet and not by Deployment',
  Job: 'pods are grouped by Job and not by CronJob',
  ReplicationController: 'pods are grouped by ReplicationController and not by its owner',
  HorizontalPodAutoscaler: 'recommendations cannot allow for HPAs',
  VerticalPodAutoscaler: "recommendations know what a VPA controls only from its pods' annotations",
  ResourceQuota: 'recommendations keep CPU limits, and may exceed a quota',
  LimitRange: 'recommendations keep CPU limits, and may break a minimum, maximum or ratio',
};

const INVENTORY: Permission[] = INVENTORY_KINDS.map(({ kind, group, resource }) => ({
  group,
  resource,
  verbs: ['list', 'watch'],
  required: kind === 'Node',
  consequence: CONSEQUENCES[kind] ?? `${kind}s lack their labels and owners`,
}));

const PLACEMENT: Permission[] = Object.values(placementKinds).map(({ kind, group, resource }) => ({
  group,
  resource,
  verbs: ['list'],
  required: false,
  consequence:
    kind === 'PodDisruptionBudget'
      ? 'it is unknown which nodes could be removed'
      : 'nodes whose pods have volumes never count as removable',
}));

const LIVE_OBJECTS: Permission[] = [
  {
    group: '',
    resource: 'services',
    verbs: ['list'],
    required: false,
    consequence: 'services cannot be shown',
  },
  {
    group: '',
    resource: 'pods',
    subresource: 'log',
    verbs: ['get'],
    required: false,
    consequence: 'logs cannot be shown',
  },
];

/** A source with `needsPodList` requires this permission, in place of the optional one for pods in `INVENTORY`. */
const REQUIRED_POD_LIST: Permission = {
  group: '',
  resource: 'pods',
  verbs: ['list', 'watch'],
  required: true,
  consequence: 'their metrics cannot be placed on nodes, and nothing is collected',
};

/** Names the resource as kubectl does. Only the Metrics API needs its group, because it reuses the core API's names. */
export function targetOf({ group, resource, subresource }: Permission): string {
  if (group === METRICS_GROUP) return `${resource}.${group}`;
  return subresource ? `${resource}/${subresource}` : resource;
}

/** Lists the source's own permissions, followed by those that every source uses. */
export function permissionsOf({ rbac, needsPodList }: SourceDescriptor): Permission[] {
  const { group, resources, cadvisorResource, requiredVerb, remedy } = rbac;
  const own = resources.concat(cadvisorResource ?? []).map((path): Permission => {
    const [resource = path, subresource] = path.split('/');
    const required = path !== cadvisorResource;
    return {
      group,
      resource,
      subresource,
      verbs: [requiredVerb],
      required,
      consequence: required ? 'no metrics can be read' : WITHOUT_CADVISOR,
      remedy,
    };
  });
  return uniqBy(
    [...own, ...(needsPodList ? [REQUIRED_POD_LIST] : []), ...INVENTORY, ...PLACEMENT, ...LIVE_OBJECTS],
    targetOf,
  );
}
