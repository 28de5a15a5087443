import { expect, test } from '@jest/globals';
import { T0 } from '../../../../test/support/manual-clock.js';
import { GIB, podStats, summary } from '../../../../test/support/objects.js';
import { ClusterProcessor } from './cluster-processor.js';
import { clusterComponent } from './components.js';
import { isPerNodeLabel, sizeInClassId } from './node-classes.js';
import { cpu, nodeResources } from './resources/index.js';
import { RoundTotals } from './round-totals.js';
import { ShareKind } from './share-kind.js';
import { nodeClassIdOf } from './usage-shares.js';

const POD = {
  labels: {},
  containers: new Map(),
  workload: { kind: 'DaemonSet', name: 'agent', certain: true },
  requests: { cpuCores: 1 },
};
const FACTS = { pod: () => POD, labelsOf: () => null };
const { allocatableCores, requestCores } = cpu.indexes('allocatableCores', 'requestCores');

/** Describes the classes of these nodes, each of which runs one pod that requests a core. */
async function classesOf(nodes, add = (totals, sample) => totals.addSample(sample)) {
  const [processor, totals] = [new ClusterProcessor(), new RoundTotals(clusterComponent('prod'), ['tenant'])];
  for (const [index, { labels = {}, cpuCores = 4, memoryBytes = 8 * GIB }] of nodes.entries()) {
    const node = { name: `node-${index}`, labels, allocatable: { cpuCores, memoryBytes } };
    add(totals, processor.process(summary(T0, [podStats(`agent-${index}`, T0)]), node, FACTS, T0));
  }
  const { rows } = await totals.toSample(T0, FACTS);
  const ofKind = (kind) => rows.cpu.filter(({ component }) => component.name === kind);
  return ofKind(ShareKind.NODES).map(({ component, values }) => {
    const id = nodeClassIdOf(component);
    const size = sizeInClassId(id);
    const share = ofKind(ShareKind.PODS).find((row) => nodeClassIdOf(row.component) === id);
    const [count, pods] = [values[allocatableCores] / size.cores, share.values[requestCores]];
    return { labels: component.labels, ...size, count, pods };
  });
}

test.each([
  ['kubernetes.io/hostname', true],
  ['alpha.eksctl.io/instance-id', true],
  ['k3s.io/internal-ip', true],
  ['openebs.io/nodename', true],
  ['topology.hostpath.csi/node', true],
  ['node.kubernetes.io/instance-type', false],
  ['node-role.kubernetes.io/node', false],
  ['topology.kubernetes.io/zone', false],
  ['alpha.eksctl.io/nodegroup-name', false],
  ['doks.digitalocean.com/node-pool-id', false],
])('whether %s identifies a node: %s', (key, expected) => {
  expect(isPerNodeLabel(key)).toBe(expected);
});

test('nodes of one size with the same labels are one class, from samples as from stored frames', async () => {
  const nodes = [
    { labels: { zone: 'a', spot: '', 'kubernetes.io/hostname': 'one' } },
    { labels: { 'kubernetes.io/hostname': 'two', spot: '', zone: 'a' }, memoryBytes: 8 * GIB - 4096 },
    { labels: { zone: 'a', spot: '' }, cpuCores: 3.92 },
    { labels: { zone: 'b' } },
  ];
  const expected = [
    { labels: { spot: '', zone: 'a' }, cores: 4, gib: 8, gpus: 0, count: 2, pods: 2 },
    { labels: { spot: '', zone: 'a' }, cores: 3.92, gib: 8, gpus: 0, count: 1, pods: 1 },
    { labels: { zone: 'b' }, cores: 4, gib: 8, gpus: 0, count: 1, pods: 1 },
  ];
  expect(await classesOf(nodes)).toEqual(expected);
  const addFrames = (totals, { rows }) => {
    for (const resource of nodeResources)
      if (rows[resource.name].length > 0) totals.add(resource, rows[resource.name].toReversed());
  };
  expect(await classesOf(nodes, addFrames)).toEqual(expected);
});

test('an unknown label that differs on every node is left out, but a pool or an instance type never is', async () => {
  const each = (key) =>
    Array.from({ length: 60 }, (_, index) => ({ labels: { zone: 'a', [key]: `${index}` } }));
  expect(await classesOf(each('serial'))).toMatchObject([{ labels: { zone: 'a' }, count: 60, pods: 60 }]);
  for (const key of ['tenant', 'cloud.google.com/gke-nodepool', 'node.kubernetes.io/instance-type'])
    expect(await classesOf(each(key))).toHaveLength(60);
  expect(await classesOf([...each('rack'), ...each('rack')])).toHaveLength(60);
});
