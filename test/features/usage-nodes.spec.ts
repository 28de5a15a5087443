// Usage reports by the nodes that pods ran on: pools, GPUs, stored prices, and costs that are shared out.
import { beforeAll, describe, expect, jest, test } from '@jest/globals';
import { PartReader } from '#core/storage';
import { ADMIN_KEY } from '../support/app.js';
import { useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { T0 } from '../support/manual-clock.js';
import { node, object, pod, podStats } from '../support/objects.js';
import { DAY, HOUR, upkeep } from '../support/past.js';
import { simulatedPast } from '../support/simulated-past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const at = (hours) => new Date(T0 + hours * HOUR).toISOString();
const hours = (start, end) => `range: { start: "${at(start)}", end: "${at(end)}" }`;
const near = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expect.closeTo(value, 9)]));
const inPool = (name, pool, more = {}) => ({
  'kubernetes.io/hostname': name,
  'karpenter.sh/nodepool': pool,
  ...more,
});

const reportOf = (column, args) =>
  `{ usage(${args}) { periods { rows { kind pool namespace ${column} } total { kind ${column} } } } }`;

/** One column's known values, by each row's pool, namespace and kind. */
function columnIn({ usage }, column) {
  const [{ rows, total }] = usage.periods;
  const nameOf = ({ kind, pool, namespace }) =>
    [pool, namespace, kind !== 'GROUP' && kind].filter(Boolean).join(' ');
  return Object.fromEntries(
    [...rows, total].filter((row) => row[column] !== null).map((row) => [nameOf(row), row[column]]),
  );
}

const columnOf = async (fleet, column, args) =>
  columnIn(await fleet.app.query(reportOf(column, args)), column);

async function setPrice(fleet, input) {
  const { priceSet } = await fleet.app.query(
    'mutation ($input: PriceInput!) { priceSet(input: $input) { userErrors { message } } }',
    { input: { from: at(0), ...input } },
  );
  expect(priceSet.userErrors).toEqual([]);
}

/** Each node has 4 cores and 8 GiB, and each pod requests a quarter of that. `train` also has 2 of its node's 4 GPUs. */
async function startCluster(fleet) {
  const prod = await fleet.cluster('prod', { nodes: [] });
  prod.addNode('a', { labels: inPool('a', 'general') });
  prod.addNode('b', { labels: inPool('b', 'general', { spot: 'true' }), memory: '8190Mi' });
  prod.addNode('empty', { labels: inPool('empty', 'spare') });
  prod.addNode('g');
  const withGpus = node('g', { labels: inPool('g', 'gpu') });
  for (const amounts of [withGpus.status.capacity, withGpus.status.allocatable])
    amounts['nvidia.com/gpu'] = '4';
  prod.api.apply(withGpus);
  prod.api.apply(object('StatefulSet', 'web'));
  const pods = [
    { name: 'web-0', node: 'a', namespace: 'shop', owner: 'StatefulSet/web' },
    { name: 'web-1', node: 'b', namespace: 'shop', owner: 'StatefulSet/web' },
    { name: 'dns', node: 'a', namespace: 'kube-system' },
    { name: 'train', node: 'g', namespace: 'ml', gpus: { 'nvidia.com/gpu': '2' } },
  ];
  for (const { name, gpus, ...options } of pods) {
    prod.api.apply(pod(name, { ...options, requests: { cpu: '1', memory: '2Gi', ...gpus }, limits: gpus }));
    prod.pods[options.node] = (time) =>
      pods.filter((each) => each.node === options.node).map((each) => podStats(each.name, time, each));
  }
  await prod.register();
  return prod;
}

async function setPrices(fleet) {
  await setPrice(fleet, { nodeHour: 1 });
  await setPrice(fleet, { nodeSelector: 'spot=true', nodeHour: 0.5 });
  // The node weighs 4 + 8 / 8 + 4 * 40 cores, so a core costs 1 and a GPU 40.
  await setPrice(fleet, { nodeSelector: 'karpenter.sh/nodepool=gpu', nodeHour: 165 });
}

const FIRST_HOUR = { shop: 0.375, 'kube-system': 0.25, ml: 81.25, IDLE: 85.625, TOTAL: 167.5 };

describe('in an hour on four nodes', () => {
  let fleet, withoutPrices, partlyPriced;
  const column = (name, args = '') => columnOf(fleet, name, `${hours(0, 1)} ${args}`);

  beforeAll(async () => {
    fleet = await startFleet({ keep: true, intervalMs: HOUR });
    await startCluster(fleet);
    withoutPrices = await Promise.all([column('cost', 'shareIdle: true'), column('unpricedCoreHours')]);
    await setPrice(fleet, { nodeSelector: 'spot=true', nodeHour: 0.5 });
    partlyPriced = await Promise.all(
      ['cost', 'unpricedCoreHours', 'unpricedGpuHours'].map((name) => column(name)),
    );
    await setPrices(fleet);
  });

  test('each pool has its own usage, idle capacity and unallocated GPUs', async () => {
    expect(await column('allocatedCoreHours', 'groupBy: POOL')).toEqual({
      ...{ general: 3, gpu: 1, TOTAL: 16 },
      ...{ 'general IDLE': 5, 'gpu IDLE': 3, 'spare IDLE': 4 },
    });
    expect(await column('gpuHours', 'groupBy: [POOL, NAMESPACE]')).toEqual({
      'gpu ml': 2,
      'gpu IDLE': 2,
      TOTAL: 4,
    });
  });

  test('pods pay the price of their own nodes, and the rows add up to what the nodes cost', async () => {
    expect(await column('cost')).toEqual(near(FIRST_HOUR));
  });

  test('usage without a price is counted apart, and is not free', () => {
    expect(withoutPrices).toEqual([{}, { shop: 2, 'kube-system': 1, ml: 1, IDLE: 12, TOTAL: 16 }]);
    const [cost, cores, gpus] = partlyPriced;
    expect(cost).toEqual(near({ shop: 0.125, IDLE: 0.375, TOTAL: 0.5 }));
    expect([cores, gpus]).toMatchObject([
      { shop: 1, TOTAL: 12 },
      { ml: 2, TOTAL: 4 },
    ]);
  });

  test('the prices argument replaces the stored prices', async () => {
    expect(await column('cost', 'prices: { coreHour: 1, gpuHour: 10 }')).toEqual(
      near({ shop: 2, 'kube-system': 1, ml: 21, IDLE: 32, TOTAL: 56 }),
    );
  });

  test('idle cost goes to the pods on the same nodes, or to all pods if those have none', async () => {
    const ofEmpty = (cost) => cost / 81.875;
    expect(await column('cost', 'shareIdle: true')).toEqual(
      near({
        ...{ shop: 1 + ofEmpty(0.375), 'kube-system': 0.5 + ofEmpty(0.25), ml: 165 + ofEmpty(81.25) },
        ...{ IDLE: 0, TOTAL: 167.5 },
      }),
    );
  });

  test('a shared namespace is paid for by the others, whatever the filter', async () => {
    const args = 'sharedNamespaces: [" kube-system"]';
    const [shop, ml] = [0.375, 81.25].map((cost) => (0.25 * cost) / 81.625);
    expect(await column('sharedCost', args)).toEqual(near({ shop, ml, 'kube-system': -0.25, TOTAL: 0 }));
    expect(await column('cost', `${args} namespaces: ["shop"]`)).toEqual(
      near({ shop: 0.375 + shop, TOTAL: 0.375 + shop }),
    );
    expect(await column('cost', 'sharedNamespaces: ["shop", "ml", "kube-system"]')).toEqual(near(FIRST_HOUR));
  });

  test('a shared namespace must be in some cluster that the key can see', async () => {
    const other = await fleet.cluster('other', { nodes: [] });
    await other.register({ enabled: false });
    const { secret } = await createKey(fleet, { name: 'other', role: 'VIEWER', clusterIds: [other.id] });
    async function refusal(key, name) {
      const args = `${hours(0, 1)} clusterId: "${other.id}" sharedNamespaces: ["${name}"]`;
      const { errors } = await graphqlClient(fleet.app.url, key).request(reportOf('cost', args));
      return errors?.[0].message.replace(name, 'NAME');
    }
    const misspelt = await refusal(ADMIN_KEY, 'kube-sytem');
    expect(misspelt).toMatch(/^Cannot share out the namespace "NAME"/);
    expect(await refusal(ADMIN_KEY, 'kube-system')).toBeUndefined();
    expect(await refusal(secret, 'kube-system')).toBe(misspelt);
  });

  test('the CSV has the same pools, GPU-hours and shared costs', async () => {
    const query = `start=${at(0)}&end=${at(1)}&groupBy=pool&coreHour=1&gpuHour=10&shareIdle=true`;
    const reply = await fetch(`${fleet.app.url}/export/usage.csv?${query}`, {
      headers: { authorization: `Bearer ${ADMIN_KEY}` },
    });
    const [header, ...rows] = (await reply.text())
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(','));
    expect(header.slice(-6, -2)).toEqual(['cost', 'pool', 'gpuHours', 'sharedCost']);
    expect(rows.slice(0, 2).map((row) => row.slice(-6, -2))).toEqual([
      ['47.5', 'gpu', '2', '26.5'],
      ['8.5', 'general', '', '5.5'],
    ]);
  });

  test('a key for one namespace sees its own cost and pools, and cannot share costs out', async () => {
    const { secret } = await createKey(fleet, { name: 'shop', role: 'VIEWER', namespaces: ['shop'] });
    const ask = (args) =>
      graphqlClient(fleet.app.url, secret).request(reportOf('cost', `${hours(0, 1)} ${args}`));
    expect(columnIn((await ask('groupBy: POOL')).data, 'cost')).toEqual(
      near({ general: 0.375, TOTAL: 0.375 }),
    );
    for (const args of ['shareIdle: true', 'sharedNamespaces: ["ml"]'])
      expect((await ask(args)).errors[0].extensions.code).toBe('FORBIDDEN');
  });
});

test('past hours keep their prices and pools after a crash, a new price, a relabel and the expiry of samples', async () => {
  const fleet = await startFleet({ intervalMs: HOUR, retentionDays: 1 });
  const prod = await startCluster(fleet);
  await setPrices(fleet);
  await sql(
    fleet.databaseUrl,
    'ALTER TABLE round ADD CONSTRAINT never CHECK (finished_at IS NULL) NOT VALID',
  );
  await fleet.rounds();
  await fleet.app.stop();
  await sql(fleet.databaseUrl, 'ALTER TABLE round DROP CONSTRAINT never');
  await fleet.start({ retentionDays: 1 });
  await setPrice(fleet, { nodeSelector: 'spot=true', nodeHour: 2, from: at(2) });
  await fleet.rounds();
  await prod.change((api) => api.apply(node('a', { labels: inPool('a', 'blue', { spot: 'true' }) })));
  await fleet.rounds();

  const reports = () =>
    Promise.all([
      columnOf(fleet, 'cost', hours(1, 2)),
      columnOf(fleet, 'cost', `${hours(0, 24)} groupBy: POOL, namespaces: ["shop"]`),
    ]);
  const expected = [near(FIRST_HOUR), near({ general: 2 * 0.375 + 0.75 + 0.5, blue: 0.5, TOTAL: 2.5 })];
  expect(await reports()).toEqual(expected);

  for (const day of [1, 2]) {
    fleet.clock.time = T0 + day * DAY + HOUR / 2;
    await fleet.rounds();
    await upkeep(fleet);
  }
  await upkeep(fleet);
  expect(await sql(fleet.databaseUrl, 'SELECT FROM day WHERE NOT has_samples')).toHaveLength(1);
  expect(await reports()).toEqual(expected);
});

test('hourly prices take no more reads than one change of price', async () => {
  const fleet = await startFleet({ intervalMs: HOUR });
  const span = { start: T0, end: T0 + 6 * HOUR, intervalMs: HOUR };
  await simulatedPast(fleet, { name: 'prod', seed: 1, nodes: 1, podsPerNode: 3 }, span);
  await upkeep(fleet, span.end + HOUR);
  const { scanner } = fleet.app.nest.get(PartReader).pieces;
  const spies = [jest.spyOn(scanner, 'rollups'), jest.spyOn(scanner, 'piece')];
  async function readsAfterChanges(...changes) {
    for (const hour of changes)
      await setPrice(fleet, { from: at(hour), nodeHour: 1 + hour, changeFinishedMonths: true });
    for (const spy of spies) spy.mockClear();
    const { TOTAL } = await columnOf(fleet, 'cost', hours(0, 6));
    return { cost: TOTAL, reads: spies.flatMap(({ mock }) => mock.calls).length };
  }
  const { reads } = await readsAfterChanges(0, 3);
  expect(reads).toBeGreaterThan(0);
  expect(await readsAfterChanges(1, 2, 4, 5)).toEqual({ cost: expect.closeTo(21, 6), reads });
});
