// The pools here are Node objects without kubelets. The real scheduler binds pods to them, though none ever starts.
// Other specs count the cluster's nodes and pods, so this one must not run beside them.
import { randomUUID } from 'node:crypto';
import { afterAll, expect, jest, test } from '@jest/globals';
import { range } from 'es-toolkit';
import { eventually } from '../support/fleet.js';
import * as make from '../support/placement/objects.js';
import { kubeconfig, kubectl, Product } from './real-cluster.js';

jest.setTimeout(180_000);

const { DRIVER, HOST, ZONE } = make;
const RUN = `placement-${randomUUID().slice(0, 8)}`;
const OURS = `run=${RUN}`;
const LEASES = 'kube-node-lease';
const PATIENCE = { timeoutMs: 60_000, everyMs: 500 };
/** It keeps the cluster's own DaemonSets off these nodes. */
const TAINT = { key: RUN, effect: 'NoSchedule' };
const product = new Product();
let heartbeats;

const cpu = (amount) => ({ requests: { cpu: amount } });
const inZones = (...zones) => zones.map((zone) => ({ labels: { [ZONE]: zone } }));
const plain = (count, options = {}) => range(count).map(() => options);

/** Each node has 4 cores. In each pool, dividing the pods' requests by that would remove more nodes than can go. */
const POOLS = {
  requests: { removable: 1, nodes: plain(4), replicas: 5, pod: cpu('1400m') },
  daemons: { removable: 1, nodes: plain(4), replicas: 5, pod: cpu('1'), daemon: cpu('1500m') },
  capacity: { removable: 2, nodes: plain(5, { pods: '2' }), replicas: 5 },
  ports: {
    removable: 2,
    nodes: plain(4),
    replicas: 2,
    pod: { ports: [{ containerPort: 80, hostPort: 80 }] },
  },
  apart: {
    removable: 2,
    nodes: plain(5),
    replicas: 3,
    pod: { affinity: make.apart(make.term('apart', HOST)) },
  },
  taints: {
    removable: 2,
    nodes: [...plain(2), ...plain(2, { cpu: '16', taints: [{ key: 'special', effect: 'NoSchedule' }] })],
    replicas: 4,
    pod: cpu('1500m'),
  },
  selector: {
    removable: 2,
    nodes: [...inZones('a', 'a', 'a'), { cpu: '16' }],
    replicas: 3,
    pod: { ...cpu('1500m'), affinity: make.onNodes(make.where(ZONE, 'In', 'a')) },
  },
  spread: {
    removable: 3,
    nodes: inZones('a', 'a', 'b', 'b', 'c', 'c'),
    replicas: 3,
    pod: { topologySpreadConstraints: [make.spread('spread', ZONE, { minDomains: 3 })] },
  },
  volumes: { removable: 2, nodes: inZones('a', 'a', 'b', 'b'), replicas: 2, disks: ['a', 'b'] },
};
const eachPool = (valueOf) =>
  Object.fromEntries(Object.entries(POOLS).map(([name, pool]) => [name, valueOf(pool, name)]));

function nodesOf(pool, { nodes, disks }) {
  return nodes.flatMap(({ labels, taints = [], ...allocatable }, index) => {
    const name = `${RUN}-${pool}-${index}`;
    const node = make.node(name, {
      labels: { agentpool: pool, ...labels },
      spec: { taints: [TAINT, ...taints] },
      ...allocatable,
    });
    const drivers = [{ name: DRIVER, nodeID: name }];
    const csiNode = {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'CSINode',
      metadata: { name },
      spec: { drivers },
    };
    return disks ? [node, csiNode] : [node];
  });
}

function controller(kind, pool, app, options, rest) {
  const { spec } = make.pod(app, undefined, {
    nodeSelector: { run: RUN, agentpool: pool },
    tolerations: [TAINT],
    terminationGracePeriodSeconds: 0,
    ...options,
  });
  spec.containers[0].image = 'never-pulled';
  const template = { metadata: { labels: { app, pool } }, spec };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: app, namespace: RUN },
    spec: { selector: { matchLabels: { app } }, template, ...rest },
  };
}

function diskOf(zone, index) {
  const [name, size] = [`${RUN}-${index}`, { storage: '1Gi' }];
  const claim = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const csi = { driver: DRIVER, volumeHandle: name };
  return [
    {
      kind: 'PersistentVolume',
      metadata: { name },
      spec: { ...claim, ...make.zonalDisk(zone), csi, capacity: size },
    },
    {
      kind: 'PersistentVolumeClaim',
      metadata: { name: `data-${index}`, namespace: RUN },
      spec: { ...claim, volumeName: name, resources: { requests: size } },
    },
  ];
}

function workloadsOf(pool, { replicas, pod, daemon, disks }) {
  if (disks)
    return disks.flatMap((zone, index) => [
      ...diskOf(zone, index),
      controller('ReplicaSet', pool, `disk${index}`, { volumes: make.mounting(`data-${index}`) }),
    ]);
  return [
    ...(daemon ? [controller('DaemonSet', pool, 'agent', daemon)] : []),
    controller('ReplicaSet', pool, pool, pod, { replicas }),
  ];
}

function create(objects) {
  const items = objects.map(({ metadata, ...rest }) => ({
    apiVersion: 'v1',
    ...rest,
    metadata: { ...metadata, labels: { ...metadata.labels, run: RUN } },
  }));
  kubectl(
    ['create', '--validate=false', '-f', '-'],
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  );
}

/** Kubernetes marks a node as not Ready after 50 seconds without a heartbeat. */
function renewLeases(names) {
  const spec = { renewTime: new Date().toISOString().replace('Z', '000Z') };
  const items = names.map((name) => ({
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name, namespace: LEASES, labels: { run: RUN } },
    spec,
  }));
  kubectl(
    ['apply', '--server-side', '--validate=false', '-f', '-'],
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  );
}

const areNodesReady = () =>
  !kubectl(['get', 'nodes', '-l', OURS, '-o', 'jsonpath={..taints}']).includes('node.kubernetes.io/');

const deleted = new Set();
const deleteNow = (kind, names) =>
  kubectl(['delete', kind, ...names, '-n', RUN, '--wait=false', '--ignore-not-found']);

function deleteNodes(names) {
  deleteNow('nodes', names);
  for (const name of names) deleted.add(name);
}

/** Deletes the pods of deleted nodes, which Kubernetes would do a minute later. Resolves when each pool is in the state. */
async function untilEveryPool(wanted) {
  let states;
  const isReached = () => {
    const { items } = JSON.parse(kubectl(['get', 'pods', '-n', RUN, '-o', 'json']));
    const orphans = items.filter(({ spec }) => deleted.has(spec.nodeName));
    if (orphans.length > 0)
      deleteNow(
        'pods',
        orphans.map(({ metadata }) => metadata.name),
      );
    states = eachPool(({ replicas, nodes, daemon }, name) => {
      const pods = items.filter((pod) => pod.metadata.labels.pool === name && !orphans.includes(pod));
      const daemons = daemon ? nodes.filter((_, index) => !deleted.has(`${RUN}-${name}-${index}`)).length : 0;
      if (pods.length !== replicas + daemons) return 'changing';
      if (pods.every(({ spec }) => spec.nodeName)) return 'scheduled';
      return pods.some(({ status }) => status.conditions?.[0].reason === 'Unschedulable')
        ? 'unschedulable'
        : 'changing';
    });
    return Object.values(states).every((state) => state === wanted);
  };
  // The comparison says more than a timeout would.
  await eventually(isReached, PATIENCE).catch(() => undefined);
  expect(states).toEqual(eachPool(() => wanted));
}

afterAll(async () => {
  clearInterval(heartbeats);
  await product.remove();
  kubectl([
    'delete',
    'nodes,leases,csinodes,persistentvolumes,namespaces',
    '-n',
    LEASES,
    '-l',
    OURS,
    '--timeout=60s',
  ]);
});

test('the scheduler places every pod without the removable nodes, and fails without one more', async () => {
  const pools = Object.entries(POOLS);
  const nodes = pools.flatMap(([name, pool]) => nodesOf(name, pool));
  create([make.namespace(RUN), ...nodes]);
  heartbeats = setInterval(() => renewLeases(nodes.map(({ metadata }) => metadata.name)), 25_000);
  await product.start();
  // A new node is tainted until a controller has seen that it is Ready.
  await eventually(areNodesReady, PATIENCE);
  create(pools.flatMap(([name, pool]) => workloadsOf(name, pool)));
  await untilEveryPool('scheduled');

  await product.server.query(
    'mutation ($kubeconfig: String!) { clusterCreate(input: { name: "real", connection: { kubeconfig: $kubeconfig } }) { cluster { id } } }',
    { kubeconfig },
  );
  await eventually(
    async () => (await product.get('collection { lastRoundAt }')).collection.lastRoundAt,
    PATIENCE,
  );
  const { nodePools } = await product.get('nodePools { name removableNodeNames keptNodes { node } }');
  const answers = eachPool((_, name) => nodePools.find((pool) => pool.name === name));
  expect(eachPool((_, name) => answers[name].removableNodeNames.length)).toEqual(
    eachPool(({ removable }) => removable),
  );

  deleteNodes(Object.values(answers).flatMap(({ removableNodeNames }) => removableNodeNames));
  await untilEveryPool('scheduled');

  deleteNodes(Object.values(answers).map(({ keptNodes }) => keptNodes[0].node));
  await untilEveryPool('unschedulable');
  expect(areNodesReady()).toBe(true);
});
