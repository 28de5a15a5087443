import { describe, expect, it } from '@jest/globals';
import { range } from 'es-toolkit';
import { trimPod } from '#core/inventory';
import { objectKey } from '#platform/kubernetes';
import { faultOf } from '../../../../../test/support/placement/checker.js';
import { canRemove } from '../../../../../test/support/placement/exhaustive.js';
import * as make from '../../../../../test/support/placement/objects.js';
import { randomCluster } from '../../../../../test/support/placement/random-pool.js';
import {
  attachLimitsOf,
  budgetFacts,
  nodeFacts,
  volumeFacts,
  volumeNameOf,
} from './facts/scheduling-facts.js';
import { indexPods } from './model/cluster-pods.js';
import { placePool } from './place-pool.js';

const { apart, HOST, mounting, near, node, pod, spread, term, volume, ZONE } = make;
const SEEDS = Number(process.env.PLACEMENT_SEEDS ?? 100);

async function place(objects, requests, unread = {}) {
  const ofKind = (kind) => objects.filter((each) => each.kind === kind);
  const mapOf = (kind, trim) => new Map(ofKind(kind).map((each) => [objectKey(each), trim(each)]));
  const facts = {
    nodes: ofKind('Node').map(nodeFacts),
    pods: ofKind('Pod').map(trimPod),
    namespaceLabels: mapOf('Namespace', ({ metadata }) => metadata.labels),
    volumeNames: mapOf('PersistentVolumeClaim', volumeNameOf),
    volumes: mapOf('PersistentVolume', volumeFacts),
    attachLimits: mapOf('CSINode', attachLimitsOf),
    budgets: ofKind('PodDisruptionBudget').map(budgetFacts),
    ...unread,
  };
  return placePool(await indexPods(facts), make.poolNodes(objects), requests);
}

describe('on seeded random pools', () => {
  it('gives placements that an independent checker accepts', async () => {
    let removed = 0;
    for (const seed of range(1, SEEDS + 1)) {
      const objects = randomCluster(seed, { nodes: 12, apps: 10, replicas: 5 });
      const placement = await place(objects);
      expect({ seed, fault: faultOf(objects, placement) }).toEqual({ seed, fault: null });
      expect(placement.removals.length + placement.kept.length).toBe(12);
      removed += placement.removals.length;
    }
    expect(removed / SEEDS).toBeGreaterThan(3);
  });

  it('does so with other requests, both lower and higher', async () => {
    let relieved = 0;
    for (const seed of range(1, SEEDS / 2 + 1)) {
      const today = randomCluster(seed, { nodes: 10, apps: 8, replicas: 5 });
      const millicoresOf = (name) => [100, 1800, null][(seed + Number(name[3])) % 3];
      const objects = structuredClone(today);
      for (const { kind, metadata, spec } of objects) {
        const millicores = kind === 'Pod' && millicoresOf(metadata.name);
        if (millicores)
          spec.containers[0].resources.requests = {
            ...spec.containers[0].resources.requests,
            cpu: `${millicores}m`,
          };
      }
      const placement = await place(today, (_, name) =>
        millicoresOf(name)
          ? new Map([['main', { cpuCores: millicoresOf(name) / 1000, memoryBytes: null }]])
          : undefined,
      );
      expect({ seed, fault: faultOf(objects, placement, today) }).toEqual({ seed, fault: null });
      relieved += placement.firstMoves.length;
    }
    expect(relieved).toBeGreaterThan(0);
  });

  it('comes within one node of the best on small pools', async () => {
    // In these, a waiting pod fits only after some nodes have gone.
    for (const seed of [164, 211, 338, 685, ...range(1, SEEDS + 1)]) {
      const objects = randomCluster(seed, { nodes: 4 + (seed % 3), apps: 5, replicas: 3 });
      const placement = await place(objects);
      const { removals } = placement;
      expect({ seed, fault: faultOf(objects, placement) }).toEqual({ seed, fault: null });
      expect({ seed, isBeaten: canRemove(objects, removals.length + 2) }).toEqual({ seed, isBeaten: false });
    }
  });

  it('gives the same answer whatever order the pods are in', async () => {
    for (const seed of range(1, 11)) {
      const objects = randomCluster(seed, { nodes: 12, apps: 10, replicas: 5 });
      const [pods, rest] = [true, false].map((is) => objects.filter(({ kind }) => (kind === 'Pod') === is));
      expect((await place([...rest, ...pods.reverse()])).removals).toEqual((await place(objects)).removals);
    }
  });

  it('is judged by a checker and a search that can fail it', () => {
    const objects = [
      node('a'),
      node('b'),
      node('c'),
      ...['a', 'b'].map((name) => pod(`web-${name}`, name, { requests: { cpu: '3' } })),
    ];
    const moving = (to) => ({
      firstMoves: [],
      removals: [{ node: 'a', moves: [{ pod: 'shop/web-a', to }] }],
    });
    expect([faultOf(objects, moving('b')), faultOf(objects, moving('c'))]).toEqual([
      'shop/web-a on b: room',
      null,
    ]);
    expect([canRemove(objects, 1), canRemove(objects, 2)]).toEqual([true, false]);
  });
});

describe('a node with one pod, beside a node that must stay', () => {
  const annotated = (key, value) => ({ metadata: { annotations: { [key]: value } } });
  const SAFE = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
  const hostPath = { volumes: [{ name: 'cache', hostPath: { path: '/cache' } }] };
  const cpu = (name, amount, rest) => ({ name, resources: { requests: { cpu: amount } }, ...rest });
  const disk = { volumes: mounting('data') };
  const deleted = { metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' }, requests: { cpu: '5' } };
  const local = (key, ...nodes) =>
    volume('data', {
      csi: { driver: make.DRIVER },
      nodeAffinity: { required: make.where(key, 'In', ...nodes) },
    });
  const gpus = { requests: { 'nvidia.com/gpu': '1' } };
  const taint = (effect) => ({ spec: { taints: [{ key: 'gpu', value: 'yes', effect }] } });

  /** Returns why node `a` stays, or null. */
  async function reasonFor(options, { a, b, others = [], unread } = {}) {
    const keeper = node('b', { annotations: { 'karpenter.sh/do-not-disrupt': 'true' }, ...b });
    const { kept } = await place(
      [node('a', { cpu: '16', ...a }), keeper, pod('web-1', 'a', options), ...others],
      undefined,
      unread,
    );
    return kept.find(({ node }) => node === 'a')?.reason ?? null;
  }

  it.each([
    ['fits exactly', { containers: range(40).map((index) => cpu(`c${index}`, '100m')) }],
    ['is a Job', { owner: 'Job', restartPolicy: 'Never' }],
    ['is static', { owner: 'Node', requests: { cpu: '5' }, ...hostPath }],
    ['has finished', { owner: null, status: { phase: 'Failed' } }],
    ['has been replaced', deleted],
    ['is a daemon with a local volume', { owner: 'DaemonSet', ...disk }, { others: local(HOST, 'a') }],
    ['leaves a volume that two nodes have', {}, { others: local(HOST, 'a', 'b') }],
    ['leaves a zonal volume', {}, { a: { labels: { [ZONE]: 'z' } }, others: local(ZONE, 'z') }],
    ['finds a free GPU', gpus, { b: { 'nvidia.com/gpu': '1' } }],
    ['has an emptyDir', { volumes: [{ name: 'scratch', emptyDir: {} }] }],
    ['is bare, but safe to evict', { owner: null, ...annotated(SAFE, 'true') }],
    ['can lose its hostPath', { ...hostPath, ...annotated(`${SAFE}-local-volumes`, 'logs, cache') }],
    ["uses GKE's scheduler", { schedulerName: 'gke.io/optimize-utilization-scheduler' }],
    ['has a budget that allows it', {}, { others: [make.budget('web', 1)] }],
    ['only prefers to avoid a taint', {}, { b: taint('PreferNoSchedule') }],
    ['tolerates a taint', { tolerations: [{ key: 'gpu', value: 'yes' }] }, { b: taint('NoSchedule') }],
    [
      'shares an NFS volume',
      disk,
      { others: [...volume('data', { nfs: {}, accessModes: ['ReadWriteMany'] }), pod('db-1', 'b', disk)] },
    ],
    [
      'leaves no room for a pod that could never run here',
      {},
      { others: [pod('huge-1', undefined, { requests: { cpu: '64' } })] },
    ],
    [
      'leaves no room for a gated pod',
      {},
      { others: [pod('job-1', undefined, { requests: { cpu: '8' }, schedulingGates: [{ name: 'quota' }] })] },
    ],
  ])('can go if the pod %s', async (_, options, cluster = {}) => {
    expect(await reasonFor(options, cluster)).toBeNull();
  });

  it.each([
    ['too little CPU on 1 node', { containers: [cpu('main', '4001m')] }],
    [
      'too little CPU',
      { initContainers: [cpu('proxy', '2', { restartPolicy: 'Always' }), cpu('setup', '3')] },
    ],
    ['too little CPU', { requests: { cpu: '1' }, status: { containerStatuses: [cpu('main', '5')] } }],
    ['too little CPU', { ...deleted, owner: 'StatefulSet' }],
    [
      'too little CPU',
      { requests: { cpu: '3' } },
      {
        others: [
          pod('agent-1', undefined, {
            owner: 'DaemonSet',
            requests: { cpu: '2' },
            affinity: make.onNodes({
              nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['b'] }] }],
            }),
          }),
        ],
      },
    ],
    [
      'shop/job-1 would fit on no other node',
      {},
      { others: [pod('job-1', undefined, { requests: { cpu: '8' } })] },
    ],
    [
      'shop/job-1 would fit on no other node',
      {},
      { others: [pod('job-1', 'deleted', { requests: { cpu: '8' } })] },
    ],
    [
      'too little nvidia.com/gpu',
      gpus,
      { b: { 'nvidia.com/gpu': '1' }, others: [pod('old-1', 'b', { ...deleted, ...gpus })] },
    ],
    ['local volume of PVC shop/data', {}, { others: local(HOST, 'a') }],
    [
      'local volume of PVC shop/data',
      { ...disk, status: { phase: 'Succeeded' } },
      { others: local(HOST, 'a') },
    ],
    [
      'local volume of PVC shop/data',
      {},
      {
        a: { labels: { 'topology.topolvm.io/node': 'a' }, spec: { unschedulable: true } },
        others: [...local('topology.topolvm.io/node', 'a'), pod('db-1', undefined, disk)],
      },
    ],
    ['too little example.com/fpga', { overhead: { 'example.com/fpga': '1' } }],
    ['too many pods', {}, { b: { pods: '0' } }],
    [
      'none that takes pods',
      { tolerations: [{ operator: 'Exists' }] },
      { b: { spec: { taints: [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' }] } } },
    ],
    ['taints', { tolerations: [{ key: 'gpu', value: 'no' }] }, { b: taint('NoSchedule') }],
    [
      'taints',
      { tolerations: [{ key: 'gpu', operator: 'Exists', tolerationSeconds: 60 }] },
      { b: taint('NoExecute') },
    ],
    ['node selector or affinity', { nodeSelector: { constructor: 'x' } }],
    ['node selector or affinity', { affinity: make.onNodes(make.where('pool', 'Unheard', 'main')) }],
    ['OS or architecture', {}, { b: { labels: { 'kubernetes.io/arch': 'arm64' } } }],
    [
      'pod anti-affinity',
      {},
      {
        b: { labels: { [ZONE]: 'z' } },
        others: [
          node('c', { labels: { pool: 'other', [ZONE]: 'z' } }),
          pod('db-1', 'c', { affinity: apart(term('web', ZONE)) }),
        ],
      },
    ],
    [
      "another pod's affinity",
      {},
      {
        a: { labels: { [ZONE]: 'z' } },
        others: [
          node('c', { labels: { pool: 'other', [ZONE]: 'z' } }),
          pod('db-1', 'c', { affinity: near(term('web', ZONE)) }),
        ],
      },
    ],
    [
      'topology spread constraints',
      { topologySpreadConstraints: [spread('web', HOST, { minDomains: 2 })] },
      { others: [pod('web-2', 'b')] },
    ],
    [
      'host ports',
      { ports: [{ hostPort: 80 }] },
      { others: [pod('agent-1', 'b', { owner: 'DaemonSet', ports: [{ hostPort: 80, protocol: 'TCP' }] })] },
    ],
    [
      'volume zone or node',
      disk,
      { others: volume('data', { local: {}, nodeAffinity: { required: make.where(HOST, 'In', 'a') } }) },
    ],
    [
      'volume zone or node',
      disk,
      { others: volume('data', { gcePersistentDisk: {} }, { labels: { [ZONE]: 'x__y' } }) },
    ],
    [`too many volumes of ${make.DRIVER}`, { volumes: [{ name: 'keys', csi: { driver: make.DRIVER } }] }],
    ['PersistentVolume of a type that is not modelled', disk, { others: volume('data', { hostPath: {} }) }],
    [
      'shares a ReadWriteOnce volume',
      disk,
      { others: [...volume('data', { nfs: {} }), pod('web-2', 'a', disk)] },
    ],
    [
      'shares a ReadWriteOnce volume',
      disk,
      {
        others: [
          ...volume('data', { nfs: {}, accessModes: ['ReadWriteOnce', 'ReadOnlyMany'] }),
          pod('web-2', 'a', disk),
        ],
      },
    ],
    [
      'selects namespaces',
      {},
      {
        unread: { namespaceLabels: null },
        others: [
          pod('db-1', 'b', {
            affinity: near(term('web', 'pool', { namespaceSelector: { matchLabels: { team: 'shop' } } })),
          }),
        ],
      },
    ],
    ['PVC that is not bound', disk],
    ['inline volume', { volumes: [{ name: 'data', iscsi: {} }] }],
    ['hostPath volume', hostPath],
    ['no controller', { owner: null }],
    ['runs once', { owner: 'Workflow', restartPolicy: 'Never' }],
    ['another scheduler', { schedulerName: 'volcano' }],
    ['resource claims', { resourceClaims: [{ name: 'gpu' }] }],
    ['names its node', { metadata: { managedFields: [{ fieldsV1: { 'f:spec': { 'f:nodeName': {} } } }] } }],
    ['not safe to evict', annotated(SAFE, 'false')],
    ['do-not-disrupt', annotated('karpenter.sh/do-not-disrupt', 'true')],
    ['allows no disruption', {}, { others: [make.budget('web', 0)] }],
    [
      'more than one PodDisruptionBudget',
      {},
      { others: [make.budget('web', 1), make.budget('web', 1, 'second')] },
    ],
    ['control plane', {}, { a: { labels: { 'node-role.kubernetes.io/control-plane': '' } } }],
    ['virtual node', {}, { a: { labels: { type: 'virtual-kubelet' } } }],
  ])('stays because of: %s (case %#)', async (reason, options, cluster = {}) => {
    expect(await reasonFor(options, cluster)).toContain(reason);
  });

  it.each([
    ['awsElasticBlockStore', 'ebs.csi.aws.com'],
    ['gcePersistentDisk', 'pd.csi.storage.gke.io'],
    ['azureDisk', 'disk.csi.azure.com'],
    ['cinder', 'cinder.csi.openstack.org'],
    ['portworxVolume', 'pxd.portworx.com'],
    ['vsphereVolume', 'csi.vsphere.vmware.com'],
  ])('needs an attachment that no inline %s has taken', async (type, driver) => {
    const withLimit = (count) => ({
      others: [
        ...volume('data', { csi: { driver } }),
        ...['a', 'b'].map((name) => make.csiNode(name, count, driver)),
        pod('db-1', 'b', { volumes: [{ name: 'old', [type]: {} }] }),
      ],
    });
    expect(await reasonFor(disk, withLimit(1))).toContain(`too many volumes of ${driver}`);
    expect(await reasonFor(disk, withLimit(2))).toBeNull();
  });

  it('counts only its own revision under matchLabelKeys', async () => {
    const options = (revision, matchLabelKeys) => ({
      metadata: { labels: { app: 'web', revision } },
      topologySpreadConstraints: [spread('web', HOST, { minDomains: 2, matchLabelKeys })],
    });
    const others = [pod('web-2', 'b', options('old'))];
    expect(await reasonFor(options('new', ['revision']), { others })).toBeNull();
    expect(await reasonFor(options('new'), { others })).toContain('topology spread');
  });
});

it('shares one copy of the constraints and requests between replicas', () => {
  const options = () => ({ requests: { cpu: '1' }, affinity: apart(term('web', HOST)) });
  const [first, second] = ['a', 'b'].map((name) => trimPod(pod(`web-${name}`, name, options())));
  expect(first.scheduling).toBe(second.scheduling);
  expect(first.resourceSpec).toBe(second.resourceSpec);
});

describe('the reason', () => {
  const names = ['a', 'b', 'c', 'd'];
  const nodes = names.map((name) => node(name));

  it('gives an example of each cause, though a division would remove a node', async () => {
    const pods = names.map((name) =>
      pod(`web-${name}`, name, { requests: { cpu: '2100m' }, owner: name === 'd' ? null : 'Job' }),
    );
    expect((await place([...nodes, ...pods])).reason).toBe(
      '3 nodes stay, such as a. Pod shop/web-a would fit on no other node: too little CPU on 3 nodes. ' +
        'd stays. Pod shop/web-d has no controller to create it again.',
    );
  });

  it('keeps every node while a Pending pod lacks only room', async () => {
    const pods = names.map((name) => pod(`web-${name}`, name, { requests: { cpu: '1' } }));
    expect(
      await place([...nodes, ...pods, pod('big-1', undefined, { requests: { cpu: '3500m' } })]),
    ).toMatchObject({
      removals: [],
      reason: 'Pod shop/big-1 is Pending, and fits on no node: too little CPU on 4 nodes.',
    });
  });

  it('keeps every node if the pods outgrow them', async () => {
    const pods = range(8).map((index) => pod(`web-${index}`, names[index % 4], { requests: { cpu: '1' } }));
    const grown = new Map([['main', { cpuCores: 3, memoryBytes: null }]]);
    expect((await place([...nodes, ...pods])).removals).toHaveLength(2);
    expect(await place([...nodes, ...pods], () => grown)).toMatchObject({
      removals: [],
      reason: 'At these requests, the pods of a would not fit on it or on the other nodes.',
    });
  });

  it('says so if the pool is not needed', async () => {
    const { removals, reason } = await place(nodes);
    expect([removals.length, reason]).toEqual([4, 'No pod needs a node of this pool.']);
  });
});
