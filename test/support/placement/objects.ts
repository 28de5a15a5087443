// Builders of the API objects that a placement reads.
export const HOST = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';
export const DRIVER = 'disks.example.com';

export function node(name, { labels, annotations, ready = true, spec = {}, ...allocatable } = {}) {
  return {
    kind: 'Node',
    metadata: { name, labels: { [HOST]: name, pool: 'main', ...labels }, annotations },
    spec,
    status: {
      allocatable: { cpu: '4', memory: '8Gi', pods: '110', ...allocatable },
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'Unknown' }],
    },
  };
}

/** The part of its name before the dash is its `app` label. Other options go into its spec. */
export function pod(name, nodeName, options = {}) {
  const { namespace = 'shop', owner = 'ReplicaSet', requests, ports, metadata, status, ...spec } = options;
  const [app] = name.split('-');
  const ownerReferences = owner
    ? [{ apiVersion: 'apps/v1', kind: owner, name: app, uid: app, controller: true }]
    : [];
  return {
    kind: 'Pod',
    metadata: { name, namespace, labels: { app }, ownerReferences, ...metadata },
    spec: { nodeName, containers: [{ name: 'main', resources: { requests }, ports }], ...spec },
    status: { phase: nodeName ? 'Running' : 'Pending', ...status },
  };
}

export const term = (app, topologyKey, rest = {}) => ({
  labelSelector: { matchLabels: { app } },
  topologyKey,
  ...rest,
});
export const near = (...terms) => ({
  podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms },
});
export const apart = (...terms) => ({
  podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms },
});
export const spread = (app, key, rest = {}) =>
  term(app, key, { maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...rest });
export const where = (key, operator, ...values) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values }] }],
});
export const onNodes = (required) => ({
  nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required },
});

export const mounting = (claimName) => [{ name: 'data', persistentVolumeClaim: { claimName } }];

/** Returns a PVC and its volume. */
export function volume(name, spec, { namespace = 'shop', labels } = {}) {
  return [
    { kind: 'PersistentVolumeClaim', metadata: { name, namespace }, spec: { volumeName: `pv-${name}` } },
    {
      kind: 'PersistentVolume',
      metadata: { name: `pv-${name}`, labels },
      spec: { accessModes: ['ReadWriteOnce'], ...spec },
    },
  ];
}

export const zonalDisk = (zone) => ({
  csi: { driver: DRIVER, volumeHandle: 'disk' },
  nodeAffinity: { required: where(ZONE, 'In', zone) },
});

export const csiNode = (name, count, driver = DRIVER) => ({
  kind: 'CSINode',
  metadata: { name },
  spec: { drivers: [{ name: driver, allocatable: count && { count } }] },
});

export const budget = (app, disruptionsAllowed, name = app) => ({
  kind: 'PodDisruptionBudget',
  metadata: { name, namespace: 'shop' },
  spec: { selector: { matchLabels: { app } } },
  status: { disruptionsAllowed },
});

export const namespace = (name, labels) => ({ kind: 'Namespace', metadata: { name, labels } });

export const poolNodes = (objects) =>
  objects
    .filter(({ kind, metadata }) => kind === 'Node' && metadata.labels.pool === 'main')
    .map(({ metadata }) => metadata.name);
