import { expect, test } from '@jest/globals';
import { poolOf } from '#core/processing';
import { parseQuantity } from '#platform/common';
import { SimulatedCluster } from './index.js';
import { PROVIDERS } from './model/providers.js';
import { HOUR } from './model/units.js';

const T0 = Date.parse('2026-03-02T10:00:00Z');
const make = (options = {}) =>
  new SimulatedCluster({ name: 'prod', seed: 1, nodes: 2, podsPerNode: 12, ...options });
const objectsOf = ({ collections }, kind, time = T0) =>
  collections[kind].origins.flatMap((origin) => collections[kind].objectAt(origin, time) ?? []);

test.each(PROVIDERS)('the pools of %s are recognized', (provider) => {
  const nodes = objectsOf(make({ provider, gpuNodes: 4 }), 'Node');
  const pools = nodes.map(({ metadata }) => poolOf(metadata.labels, []));
  expect(pools).toEqual(['general', 'general', 'gpu', 'gpu', 'mig', 'shared-gpu']);
});

test('a growing pool leaves the other nodes as they were, and its requests rise daily within its node', () => {
  const [plain, growing] = [false, true].map((growing) => make({ growing, provider: 'aks' }));
  for (const name of plain.nodeNames) expect(growing.summary(name, T0)).toEqual(plain.summary(name, T0));
  const { metadata, status } = objectsOf(growing, 'Node').at(-1);
  const requests = Array.from({ length: 200 }, (_, day) => {
    const pod = objectsOf(growing, 'Pod', T0 + day * 24 * HOUR).find(
      ({ spec }) => spec.nodeName === metadata.name,
    );
    return parseQuantity(pod.spec.containers[0].resources.requests.memory);
  });
  expect(requests.filter((bytes, day) => bytes - requests[day - 1] === 128 * 2 ** 20)).toHaveLength(198);
  expect(Math.max(...requests)).toBeLessThan(parseQuantity(status.allocatable.memory));
  // A forecast looks a year ahead.
  expect(parseQuantity(status.allocatable.memory) / (128 * 2 ** 20)).toBeLessThan(365);
});

test('GPU nodes leave the rest of a cluster as it was, and their pods may run on them', () => {
  const [plain, withGpus] = [0, 3].map((gpuNodes) => make({ gpuNodes, faults: 'daily' }));
  for (const name of plain.nodeNames) expect(withGpus.summary(name, T0)).toEqual(plain.summary(name, T0));
  for (const { metadata, spec } of objectsOf(withGpus, 'Node').slice(2)) {
    const pods = objectsOf(withGpus, 'Pod').filter((pod) => pod.spec.nodeName === metadata.name);
    expect(pods.length).toBeGreaterThan(1);
    for (const pod of pods) {
      expect(metadata.labels).toMatchObject(pod.spec.nodeSelector);
      expect(pod.spec.tolerations).toMatchObject([{ key: spec.taints[0].key }]);
    }
  }
});

test('with inherited teams, only the overrides have a team of their own', () => {
  const cluster = make({ inheritedTeams: true });
  const teamsOf = (kind) =>
    objectsOf(cluster, kind).flatMap(({ metadata: { labels } }) =>
      labels.team ? `${labels.app} ${labels.team}` : [],
    );
  expect(teamsOf('Deployment')).toEqual(['cart fulfilment']);
  expect(new Set(teamsOf('Pod'))).toEqual(new Set(['cart fulfilment', 'wiki discovery']));
});

test('relabels reach the watches at their time', () => {
  const at = T0 + HOUR;
  const relabels = [
    { at: at + HOUR, kind: 'Namespace', name: 'shop', labels: { team: 'last' } },
    { at, kind: 'Namespace', name: 'shop', labels: { team: 'growth' } },
    { at, kind: 'Deployment', name: 'shop/cart', labels: { team: null } },
    { at, kind: 'Node', name: 1, labels: { team: 'data' } },
  ];
  const cluster = make({ eventful: false, relabels });
  const changes = (from, to) =>
    [...cluster.changesBetween(from, to)]
      .map(({ object: { metadata } }) => `${metadata.name} ${metadata.labels.team}`)
      .sort();
  expect(changes(T0, at - 1)).toEqual([]);
  expect(changes(at - 1, at)).toEqual(['cart undefined', `${cluster.nodeNames[1]} data`, 'shop growth']);
  expect(changes(at, at + HOUR)).toEqual(['shop last']);
  expect(() => make({ relabels: [{ ...relabels[0], name: 'shoop' }] })).toThrow(
    'There is no Namespace shoop',
  );
});
