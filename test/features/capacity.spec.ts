import { beforeAll, describe, expect, test } from '@jest/globals';
import { sumBy } from 'es-toolkit';
import { ClusterRegistry } from '#core/clusters';
import { Backfill } from '#core/collection';
import { cells, useOperator } from '../support/cli.js';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { GIB, summary } from '../support/objects.js';
import { DAY, HOUR, upkeep } from '../support/past.js';
import { addPoolNode, inPool, poolCluster, setPrice } from '../support/pool-cluster.js';

const startFleet = useFleets();
const operator = useOperator();

async function poolsOf(cluster, selection, args = '') {
  const { nodePools } = await cluster.get(`nodePools${args && `(${args})`} { name ${selection} }`);
  return nodePools && Object.fromEntries(nodePools.map(({ name, ...pool }) => [name, pool]));
}

describe('two pools with a few hours of history', () => {
  let fleet, prod;
  beforeAll(async () => {
    fleet = await startFleet({ keep: true, intervalMs: HOUR });
    prod = await poolCluster(fleet);
    await fleet.rounds(4);
  });

  test('each has the sums of its nodes', async () => {
    const latest = (...values) => values.map((value) => ({ latest: value }));
    const { general, gpu } = await poolsOf(
      prod,
      `nodeCount metrics { cpu { usageCores { latest } requestCores { latest } allocatableCores { latest } }
        memory { workingSetBytes { latest } requestBytes { latest } allocatableBytes { latest } }
        gpu { requestGpus { latest } allocatableGpus { latest } } }`,
    );
    expect([general.nodeCount, gpu.nodeCount]).toEqual([3, 1]);
    expect(Object.values(general.metrics.cpu)).toEqual(latest(3, 6, 12));
    expect(Object.values(general.metrics.memory)).toEqual(latest(6 * GIB, 3 * GIB, 24 * GIB));
    expect(Object.values(general.metrics.gpu)).toEqual(latest(0, 0));
    expect(Object.values(gpu.metrics.gpu)).toEqual(latest(1, 2));
  });

  test('a live node names its pool, and one pool can be asked for by name', async () => {
    expect((await prod.get('node(name: "g") { pool }')).node).toEqual({ pool: 'gpu' });
    expect(await poolsOf(prod, 'nodeCount', 'name: " gpu\\n"')).toEqual({ gpu: { nodeCount: 1 } });
    expect(await poolsOf(prod, 'nodeCount', 'name: "constructor"')).toEqual({});
  });

  test('there is no forecast yet, and no money without prices', async () => {
    expect((await poolsOf(prod, 'fullAt fullAtReason monthlyCost monthlySavings')).general).toEqual({
      fullAt: null,
      fullAtReason: 'A forecast needs 7 days of recent history.',
      monthlyCost: null,
      monthlySavings: null,
    });
  });

  test('the recommendations free one more node, and each node is counted at its own price', async () => {
    await setPrice(fleet, { nodeSelector: 'spot=true', nodeHour: 0.1 });
    expect(await poolsOf(prod, 'monthlyCost unpricedNodes')).toEqual({
      general: { monthlyCost: expect.closeTo(146), unpricedNodes: 1 },
      gpu: { monthlyCost: null, unpricedNodes: 1 },
    });
    await setPrice(fleet, { coreHour: 0.1, gibHour: 0.01, gpuHour: 1 });
    const monthly = { a: 0.48 * 730, b: 73, c: 73 };

    for (const [withRecommendations, count] of [
      [false, 1],
      [true, 2],
    ]) {
      const args = `(withRecommendations: ${withRecommendations})`;
      const { general, gpu } = await poolsOf(
        prod,
        `monthlyCost removableNodes${args} removableNodeNames${args} monthlySavings${args} keptNodes${args} { node }`,
      );
      expect(general.removableNodes).toBe(count);
      const names = [...general.removableNodeNames, ...general.keptNodes.map(({ node }) => node)];
      expect(names.toSorted()).toEqual(['a', 'b', 'c']);
      expect(general.monthlyCost).toBeCloseTo(monthly.a + 146);
      expect(general.monthlySavings).toBeCloseTo(
        general.removableNodeNames.reduce((sum, name) => sum + monthly[name], 0),
      );
      expect(gpu).toMatchObject({
        monthlyCost: expect.closeTo(2.48 * 730),
        removableNodes: 0,
        monthlySavings: 0,
      });
    }
  });

  test('pools cost what the Prices page says that their nodes do', async () => {
    const { nodePools, nodePrices } = await prod.get(
      'nodePools { monthlyCost } nodePrices { nodeCount nodeHour }',
    );
    expect(sumBy(nodePools, ({ monthlyCost }) => monthlyCost)).toBeCloseTo(
      730 * sumBy(nodePrices, ({ nodeCount, nodeHour }) => nodeCount * nodeHour),
    );
  });

  test('a replica that collects nothing gives the same answers', async () => {
    const other = await startFleet({ databaseUrl: fleet.databaseUrl, intervalMs: HOUR, clock: fleet.clock });
    const query = `{ clusters { nodePools { name nodeCount monthlyCost removableNodeNames(withRecommendations: true)
      metrics(range: ${SO_FAR}) { cpu { requestCores { values } } } } } }`;
    expect(await other.app.query(query)).toEqual(await fleet.app.query(query));
  });

  test('a key that is limited to namespaces sees no pools', async () => {
    const { secret } = await createKey(fleet, { name: 'shop', role: 'VIEWER', namespaces: ['shop'] });
    const { clusters } = await graphqlClient(fleet.app.url, secret).query(
      '{ clusters { nodePools { name } } }',
    );
    expect(clusters).toEqual([{ nodePools: null }]);
    operator.runsServerAt(fleet.app.url, secret);
    expect(await operator.run('capacity')).toMatchObject({
      code: 3,
      stdout: '',
      stderr: expect.stringContaining('It sees no nodes'),
    });
  });

  test('a key that is limited to clusters sees the pools of only those', async () => {
    const other = await fleet.cluster('other');
    await other.register();
    const poolsFor = async ({ id }) => {
      const { secret } = await createKey(fleet, { name: `of ${id}`, role: 'VIEWER', clusterIds: [id] });
      const query = '{ clusters { nodePools { name removableNodes(withRecommendations: true) } } }';
      return (await graphqlClient(fleet.app.url, secret).query(query)).clusters.flatMap(
        ({ nodePools }) => nodePools,
      );
    };
    expect(await poolsFor(prod)).toEqual([
      { name: 'general', removableNodes: 2 },
      { name: 'gpu', removableNodes: 0 },
    ]);
    expect(await poolsFor(other)).toMatchObject([{ name: '(none)' }]);
  });

  test('kubetide capacity prints them', async () => {
    operator.runsServerAt(fleet.app.url);
    const { code, stdout } = await operator.run('capacity prod');
    expect(code).toBe(0);
    expect(cells(stdout).map((row) => row.slice(0, 11).join(' '))).toEqual([
      'POOL NODES CPU CPU-REQ CPU-ALLOC MEMORY MEMORY-REQ MEMORY-ALLOC GPU-REQ GPU-ALLOC FULL-BY',
      'general 3 3000m 6000m 12000m 6144Mi 3072Mi 24576Mi 0 0 -',
      'gpu 1 1000m 1000m 4000m 2048Mi 1024Mi 8192Mi 1 2 -',
    ]);
    expect(await operator.json('capacity prod --pool general --removable')).toMatchObject([
      { cluster: 'prod', name: 'general', removableNodes: 1, advisedRemovableNodes: 2 },
    ]);
    const ofFleet = await operator.json('capacity');
    expect(ofFleet.map(({ cluster, name }) => `${cluster}/${name}`)).toEqual([
      'other/(none)',
      'prod/general',
      'prod/gpu',
    ]);
    expect(await operator.run('capacity --pool genral')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('No node pool is named genral.'),
    });
  });
});

test.each([
  ['a well-known label', [], inPool],
  ['a configured label', ['role'], (role) => inPool('ignored', { role })],
])(
  'by %s, history follows nodes that go or are relabeled, and agrees with groups',
  async (_, poolLabels, labelsOf) => {
    const fleet = await startFleet({ poolLabels });
    const prod = await fleet.cluster('prod', { nodes: ['bare'] });
    addPoolNode(prod, 'a', labelsOf('blue'));
    addPoolNode(prod, 'b', labelsOf('blue'));
    addPoolNode(prod, 'v', { type: 'virtual-kubelet' }, { cpu: '10k' });
    await prod.register();
    await prod.change(() => addPoolNode(prod, 'a', labelsOf('green')));
    await fleet.rounds();
    await prod.change((api) => api.remove('Node', null, 'b'));
    await fleet.rounds();

    const CPU = 'cpu { allocatableCores { values average latest } usageCores { values max } }';
    const pools = await poolsOf(prod, `nodeCount metrics(range: ${SO_FAR}) { ${CPU} }`);
    const summaries = Object.entries(pools).map(([name, { nodeCount, metrics }]) => [
      name,
      nodeCount,
      metrics.cpu.allocatableCores.values,
    ]);
    expect(summaries).toEqual([
      ['(none)', 1, [4, 4, 4]],
      ['blue', 0, [8, 4, null]],
      ['green', 1, [null, 4, 4]],
      ['virtual', 1, [null, null, null]],
    ]);
    const { groups } = await fleet.app.query(
      `{ groups(level: NODE, by: ["pool"], range: ${SO_FAR}) { items { values ${CPU} } } }`,
    );
    expect(groups.items).toHaveLength(4);
    for (const { values, cpu } of groups.items) expect(pools[values[0] ?? '(none)'].metrics.cpu).toEqual(cpu);

    await setPrice(fleet, { nodeHour: 1 });
    expect(await poolsOf(prod, 'monthlyCost removableNodes fullAtReason')).toMatchObject({
      blue: { monthlyCost: null, removableNodes: 0, fullAtReason: 'The pool has no nodes.' },
      green: { monthlyCost: expect.closeTo(730) },
      virtual: { monthlyCost: null, removableNodes: 0, fullAtReason: 'Virtual nodes do not fill.' },
    });
    expect(Object.keys(await poolsOf(prod, '', 'range: { last: "1s" }'))).toEqual([
      '(none)',
      'green',
      'virtual',
    ]);
  },
);

test('a configured label that differs on every node gives each its own history and price', async () => {
  const fleet = await startFleet({ poolLabels: ['tenant'] });
  const prod = await fleet.cluster('prod', { nodes: [] });
  const tenants = Array.from({ length: 52 }, (_, index) => `t${index}`);
  for (const tenant of tenants) addPoolNode(prod, tenant, { tenant });
  await prod.register();
  const pool = { nodeCount: 1, metrics: { cpu: { allocatableCores: { latest: 4 } } } };
  expect(await poolsOf(prod, 'nodeCount metrics { cpu { allocatableCores { latest } } }')).toEqual(
    Object.fromEntries(tenants.map((tenant) => [tenant, pool])),
  );
  await setPrice(fleet, { nodeSelector: 'tenant=t7', nodeHour: 1 });
  expect(await poolsOf(prod, 'monthlyCost')).toMatchObject({
    t7: { monthlyCost: 730 },
    t8: { monthlyCost: null },
  });
});

test('an unreachable cluster has its last pools, and an unknown number of removable nodes', async () => {
  const fleet = await startFleet();
  const never = await fleet.cluster('never');
  await never.register({ enabled: false });
  expect(await poolsOf(never, 'nodeCount')).toBeNull();

  const prod = await poolCluster(fleet);
  await setPrice(fleet, { nodeHour: 1 });
  await prod.api.stop();
  await fleet.rounds(2);
  expect(
    (await poolsOf(prod, 'nodeCount removableNodes removableNodeNames monthlySavings reason')).general,
  ).toEqual({
    nodeCount: 3,
    removableNodes: null,
    removableNodeNames: null,
    monthlySavings: null,
    reason: expect.stringMatching(/connect/i),
  });
  operator.runsServerAt(fleet.app.url);
  const { code, stdout } = await operator.run('capacity prod --removable -o json');
  expect(code).toBe(4);
  expect(JSON.parse(stdout)[0]).toMatchObject({ nodeCount: 3, cpuRequestCores: null, removableNodes: null });
});

test('what is saved is unknown if no removable node has a price', async () => {
  const fleet = await startFleet();
  const prod = await poolCluster(fleet);
  await setPrice(fleet, { nodeSelector: 'spot=false', nodeHour: 1 });
  expect(
    (await poolsOf(prod, 'monthlyCost unpricedNodes removableNodeNames monthlySavings')).general,
  ).toEqual({
    monthlyCost: 730,
    unpricedNodes: 2,
    removableNodeNames: [expect.stringMatching(/^[bc]$/)],
    monthlySavings: null,
  });
});

test('the resource that fills first gives the date, also from days whose samples have expired', async () => {
  const fleet = await startFleet({ intervalMs: HOUR, retentionDays: 3 });
  const prod = await fleet.cluster('prod');
  await prod.register({ enabled: false });
  const registered = await fleet.app.nest.get(ClusterRegistry).find(Number(prod.id));
  const nodeOf = (name, cpuCores, gib) => ({
    name,
    uid: name,
    labels: inPool(name),
    windows: false,
    capacityCores: 100,
    allocatable: { cpuCores: 100, memoryBytes: 100 * GIB },
    requests: { cpuCores, memoryBytes: gib * GIB },
  });
  for (let day = 0; day <= 8; day++) {
    const span = { start: T0 + day * DAY, end: T0 + day * DAY + HOUR, intervalMs: HOUR };
    fleet.clock.time = span.end;
    await fleet.app.nest.get(Backfill).storeMetrics(registered, span, (time) => ({
      facts: { labelsOf: () => null, pod: () => null },
      summaryOf: () => summary(time),
      nodes: [nodeOf('growing', 20 + day, 44 + 2 * day), nodeOf('flat', 90, 90)],
    }));
  }
  await upkeep(fleet, fleet.clock.now() + MINUTE);

  // On day 8, 60 of 100 GiB are requested.
  expect(await poolsOf(prod, 'fullAt fullAtReason')).toEqual({
    flat: { fullAt: null, fullAtReason: 'Requests are not growing.' },
    growing: {
      fullAt: new Date(T0 + 28 * DAY + HOUR).toISOString(),
      fullAtReason: 'Memory requests grow by 2 GiB a day.',
    },
  });
});
