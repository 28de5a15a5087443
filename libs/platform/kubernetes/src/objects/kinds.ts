function define<const Name extends string>(
  kind: Name,
  group: string,
  resource: string,
  namespaced: boolean,
  version = 'v1',
) {
  const path = `${group ? `/apis/${group}` : '/api'}/${version}/${resource}`;
  return { kind, group, resource, namespaced, path } as const;
}

/** The kinds that are served as live components. `group` is '' for the core API, and `path` spans all namespaces. */
export const kinds = {
  Node: define('Node', '', 'nodes', false),
  Namespace: define('Namespace', '', 'namespaces', false),
  Pod: define('Pod', '', 'pods', true),
  PersistentVolumeClaim: define('PersistentVolumeClaim', '', 'persistentvolumeclaims', true),
  Service: define('Service', '', 'services', true),
  Event: define('Event', '', 'events', true),
  ReplicaSet: define('ReplicaSet', 'apps', 'replicasets', true),
  Deployment: define('Deployment', 'apps', 'deployments', true),
  DaemonSet: define('DaemonSet', 'apps', 'daemonsets', true),
  StatefulSet: define('StatefulSet', 'apps', 'statefulsets', true),
  Job: define('Job', 'batch', 'jobs', true),
  CronJob: define('CronJob', 'batch', 'cronjobs', true),
} as const;

/** The kinds that are read only for what they say about pods and workloads. They are not served as live components. */
export const supportingKinds = {
  ReplicationController: define('ReplicationController', '', 'replicationcontrollers', true),
  ResourceQuota: define('ResourceQuota', '', 'resourcequotas', true),
  LimitRange: define('LimitRange', '', 'limitranges', true),
  HorizontalPodAutoscaler: define(
    'HorizontalPodAutoscaler',
    'autoscaling',
    'horizontalpodautoscalers',
    true,
    'v2',
  ),
  /** A custom resource, which most clusters do not have. */
  VerticalPodAutoscaler: define(
    'VerticalPodAutoscaler',
    'autoscaling.k8s.io',
    'verticalpodautoscalers',
    true,
  ),
} as const;

/** The kinds that are listed only to find which nodes could be removed. */
export const placementKinds = {
  PersistentVolume: define('PersistentVolume', '', 'persistentvolumes', false),
  CSINode: define('CSINode', 'storage.k8s.io', 'csinodes', false),
  PodDisruptionBudget: define('PodDisruptionBudget', 'policy', 'poddisruptionbudgets', true),
} as const;

const everyKind = { ...kinds, ...supportingKinds, ...placementKinds };

export type KindName = keyof typeof kinds;
export type Kind = (typeof everyKind)[keyof typeof everyKind];

/** Everything that is read from a cluster. */
export const ALL_KINDS: readonly Kind[] = Object.values(everyKind);

/** The kinds that the inventory watches. Of events, it watches only warnings. Services are listed when asked for. */
export const INVENTORY_KINDS: readonly Kind[] = ALL_KINDS.filter(
  ({ kind }) => kind !== 'Service' && !(kind in placementKinds),
);

/** Returns the path of a kind's objects in one namespace. */
export const pathInNamespace = ({ path, resource }: Kind, namespace: string): string =>
  `${path.slice(0, -resource.length)}namespaces/${encodeURIComponent(namespace)}/${resource}`;
