import { beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { sumBy } from 'es-toolkit';
import { backUp, restoreInto } from '../support/backup.js';
import { cells, useOperator } from '../support/cli.js';
import { startPostgres } from '../support/database.js';
import { download } from '../support/exports.js';
import { eventually, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { MINUTE } from '../support/manual-clock.js';
import { GIB, MIB, node, object, pod, podStats } from '../support/objects.js';
import { upkeep } from '../support/past.js';
import { deletePrice, endPrice, listPrices, setPrice } from '../support/prices.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const operator = useOperator();
const RATES = { coreHour: 0.04, gibHour: 0.005 };
const TYPE = 'node.kubernetes.io/instance-type';
const codesOf = ({ userErrors }) => userErrors.map(({ code }) => code);

describe('editing', () => {
  let fleet, prod;

  /** The cluster is registered on 2 March 2026, and the tests run on 10 April. */
  beforeAll(async () => {
    fleet = await startFleet({ keep: true });
    prod = await fleet.cluster();
    await prod.register({ enabled: false });
  });
  beforeEach(async () => {
    fleet.clock.time = Date.parse('2026-04-10T12:30:00Z');
    await sql(fleet.databaseUrl, 'DELETE FROM price');
  });

  test('a selector and a start mean the same however they are written', async () => {
    const writings = [
      { nodeSelector: 'b in (y,x),a=1', from: '2026-05' },
      { nodeSelector: ' a == 1 ,\tb in (x, y), a in (1)\n', from: ' 2026-05-01 00:59 ' },
      { nodeSelector: 'a=1,b in (x,y)', from: '2026-05-01t02:00:00+02:00' },
      { nodeSelector: 'a=1,b in (x,y)', from: '2026-05-01T02:00', timeZone: 'Europe/Berlin' },
    ];
    await Promise.all(writings.map((input, index) => setPrice(fleet, { ...input, nodeHour: index })));
    expect(await listPrices(fleet)).toMatchObject([
      { nodeSelector: 'a=1,b in (x,y)', from: '2026-05-01T00:00:00.000Z' },
    ]);
  });

  test('a change leaves earlier hours alone, and setting the same price again adds nothing', async () => {
    await setPrice(fleet, { nodeHour: 1, from: '2026-04' });
    await setPrice(fleet, { nodeHour: 1 });
    await setPrice(fleet, { nodeHour: 2 });
    await endPrice(fleet, { from: '2026-06' });
    expect((await listPrices(fleet)).map(({ nodeHour, from, until }) => [nodeHour, from, until])).toEqual([
      [null, '2026-06-01T00:00:00.000Z', null],
      [2, '2026-04-10T12:00:00.000Z', '2026-06-01T00:00:00.000Z'],
      [1, '2026-04-01T00:00:00.000Z', '2026-04-10T12:00:00.000Z'],
    ]);
    expect(codesOf(await endPrice(fleet, { nodeSelector: 'typo' }))).toEqual(['NOT_FOUND']);
  });

  test.each([
    [{}, 'input', /at least one amount/],
    [{ nodeHour: -1 }, 'nodeHour', /from 0 to a trillion/],
    [{ coreHour: 1 }, 'gibHour', /CPU and memory together/],
    [{ claimGibHour: 1, nodeSelector: 'spot' }, 'claimGibHour', /not on nodes/],
    [{ ...RATES, nodeSelector: 'a in (' }, 'nodeSelector', /not valid. Expected/],
    [{ ...RATES, nodeSelector: 'kubernetes.io/hostname=a' }, 'nodeSelector', /identify one node/],
    [{ ...RATES, clusterId: '' }, 'clusterId', /no such cluster/],
    [{ ...RATES, clusterId: '99' }, 'clusterId', /no such cluster/],
    [{ ...RATES, from: '12:00' }, 'from', /a month, a day or a time/],
    [{ ...RATES, from: '2026-04-31' }, 'from', /a month, a day or a time/],
    [{ ...RATES, from: '2062-04' }, 'from', /5 years from now/],
    [{ ...RATES, timeZone: 'Mars/Olympus' }, 'timeZone', /IANA name/],
  ])('%j is refused', async (input, field, message) => {
    const { userErrors } = await setPrice(fleet, input);
    expect(userErrors.map((error) => [error.field.at(-1), error.message])).toEqual([
      [field, expect.stringMatching(message)],
    ]);
    expect(await listPrices(fleet)).toEqual([]);
  });

  test('nothing changes a finished month without the flag', async () => {
    const march = { ...RATES, from: '2026-03-31T23:00' };
    const refused = ['MONTH_FINISHED'];
    expect(codesOf(await setPrice(fleet, march))).toEqual(refused);
    const { price } = await setPrice(fleet, { ...march, changeFinishedMonths: true });

    expect(codesOf(await setPrice(fleet, march))).toEqual([]);
    expect(codesOf(await setPrice(fleet, { ...march, coreHour: 1 }))).toEqual(refused);
    expect(codesOf(await setPrice(fleet, { ...march, clusterId: prod.id }))).toEqual(refused);
    expect(codesOf(await endPrice(fleet, { from: march.from }))).toEqual(refused);
    expect(codesOf(await deletePrice(fleet, price.id))).toEqual(refused);
    expect(await listPrices(fleet)).toEqual([price]);

    expect(await deletePrice(fleet, price.id, 'changeFinishedMonths: true')).toMatchObject({
      deletedId: price.id,
    });
    expect(codesOf(await deletePrice(fleet, price.id))).toEqual(['NOT_FOUND']);
    const { auditTrail } = await fleet.app.query(
      '{ auditTrail(first: 2) { items { action subjectName arguments } } }',
    );
    expect(auditTrail.items[1]).toEqual({
      action: 'Delete price',
      subjectName: 'All clusters, from 2026-03-31 23:00 UTC',
      arguments: { id: price.id, changeFinishedMonths: true },
    });
  });

  test('a month ends in the given time zone, and those before the cluster was registered do not count', async () => {
    const codesAt = async (from, timeZone) =>
      codesOf(
        await setPrice(fleet, { nodeHour: 1, nodeSelector: `from=${from.slice(0, 10)}`, from, timeZone }),
      );
    expect(await codesAt('2026-04', 'Asia/Kolkata')).toEqual([]);
    expect(await codesAt('2026-04-01T00:00Z', 'America/Denver')).toEqual(['MONTH_FINISHED']);
    fleet.clock.time = Date.parse('2026-03-31T12:00:00Z');
    expect(await codesAt('2025-01', 'UTC')).toEqual([]);
  });

  test('only a key for the whole fleet reads prices, and only an admin sets them', async () => {
    const ask = async (input, text) => {
      const { secret } = await createKey(fleet, {
        name: JSON.stringify([input, text.length]),
        role: 'VIEWER',
        ...input,
      });
      return (await graphqlClient(fleet.app.url, secret).request(text)).errors?.[0].extensions.code;
    };
    const nodePrices = '{ clusters { nodePrices { nodeHour } } }';
    expect(await ask({}, '{ prices { id nodeHour } }')).toBeUndefined();
    expect(await ask({ namespaces: ['shop'] }, nodePrices)).toBe('FORBIDDEN');
    expect(await ask({ clusterIds: [prod.id] }, '{ prices { id } }')).toBe('FORBIDDEN');
    expect(await ask({}, 'mutation { priceSet(input: { nodeHour: 1 }) { price { id } } }')).toBe('FORBIDDEN');
  });

  test('the commands set, list, end and delete prices, and name their own flags', async () => {
    operator.runsServerAt(fleet.app.url);
    const price = (args) => operator.run(`price ${args}`);
    expect(await price('set --node-hour 1 --from 2026-03')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('or pass --change-finished-months.'),
    });
    expect((await price('set --node-hour 1 --from soon')).stderr).toContain('--from must be a month');
    expect((await operator.run(['price', 'set', '--node-hour', '1', '-l', ''])).code).toBe(2);

    await price(
      'set --core-hour 0.03 --gib-hour 0.004 --sent-gib 0.01 --from 2026-03 --change-finished-months',
    );
    expect((await price('set --core-hour 0.02 --gib-hour 0.004')).stderr).toContain(
      'also had --sent-gib 0.01',
    );
    await price('set --cluster PROD -l spot --node-hour 0.5 --from 2026-04-01');
    const table = async () => cells((await price('list')).stdout).map((row) => row.slice(1).join(' '));
    expect(await table()).toEqual([
      'CLUSTER NODES FROM UNTIL NODE-HOUR CORE-HOUR GIB-HOUR',
      'prod spot 2026-04-01T00:00:00.000Z - 0.5 - -',
      '* * 2026-04-10T12:00:00.000Z - - 0.02 0.004',
    ]);
    await price('end --cluster prod -l spot');
    expect(await table()).toHaveLength(2);
    const [ending] = await operator.json('price list --all');
    expect((await price(`delete ${ending.id} --yes`)).code).toBe(0);
    expect(await table()).toHaveLength(3);
  });
});

test('a backup has the prices, and a deleted cluster takes its own with it', async () => {
  const fleet = await startFleet();
  const prod = await fleet.cluster();
  await prod.register({ enabled: false });
  await setPrice(fleet, { coreHour: 0.1 + 0.2, gibHour: 1e-9 });
  await setPrice(fleet, { clusterId: prod.id, nodeSelector: 'spot', nodeHour: 1 });
  const prices = await listPrices(fleet);

  const postgres = await startPostgres();
  const databaseUrl = await postgres.createDatabase();
  await restoreInto(databaseUrl, await backUp(fleet.databaseUrl));
  const all = (url) => sql(url, 'SELECT * FROM price ORDER BY id');
  expect(await all(databaseUrl)).toEqual(await all(fleet.databaseUrl));
  await postgres.stop();

  await fleet.app.query(`mutation { clusterDelete(id: ${prod.id}) { deletedId } }`);
  await upkeep(fleet);
  await eventually(async () => (await listPrices(fleet)).length === 1);
  expect(await listPrices(fleet)).toEqual([prices[1]]);
});

describe('on nodes of 4 cores and 8 GiB', () => {
  let fleet, prod;
  const savings = async (client = fleet.app) => {
    const { recommendations } = await client.query(
      '{ recommendations { netMonthlySavings items { workload { name } monthlySavings } } }',
    );
    const items = recommendations.items.map(({ workload, monthlySavings }) => [
      workload.name,
      monthlySavings,
    ]);
    return { net: recommendations.netMonthlySavings, items };
  };
  /** Each replica frees 800m and 794 MiB. */
  const saved = (coreHour, gibHour) => 730 * (0.8 * coreHour + ((794 * MIB) / GIB) * gibHour);
  const near = (value) => expect.closeTo(value, 4);

  beforeAll(async () => {
    fleet = await startFleet({ keep: true, intervalMs: 60 * MINUTE });
    prod = await fleet.cluster('prod', { nodes: [] });
    const placement = { cheap: ['a', 'a'], mixed: ['a', 'b'], dear: ['b'], unpriced: ['c'] };
    const pods = Object.entries(placement).flatMap(([workload, nodes]) =>
      nodes.map((node, index) => ({ name: `${workload}-${index}`, node, owner: `StatefulSet/${workload}` })),
    );
    const requests = { cpu: '1', memory: '1Gi' };
    for (const name of Object.keys(placement)) prod.api.apply(object('StatefulSet', name));
    for (const { name, ...rest } of pods) prod.api.apply(pod(name, { ...rest, requests }));
    for (const [name, type] of Object.entries({ a: 'small', b: 'large', c: 'other' })) {
      prod.addNode(name, { labels: { [TYPE]: type } });
      const own = pods.filter(({ node }) => node === name);
      prod.pods[name] = (time) =>
        own.map((each) => podStats(each.name, time, { cores: 0.2, memory: 200 * MIB }));
    }
    await prod.register();
    await fleet.rounds(4);
  });

  test('recommendations show money at the prices of their own nodes, most first', async () => {
    const before = await savings();
    expect([before.net, ...before.items.map(([, money]) => money)]).toEqual([null, null, null, null, null]);

    await setPrice(fleet, { nodeSelector: `${TYPE}=small`, ...RATES });
    await setPrice(fleet, { nodeSelector: `${TYPE}=large`, nodeHour: 2 });
    await setPrice(fleet, { nodeSelector: `${TYPE}=large`, nodeHour: 50, from: '2026-04' });
    const [small, large] = [saved(0.04, 0.005), saved(0.4, 0.05)];
    const expected = {
      net: near(3 * small + 2 * large),
      items: [
        ['mixed', near(small + large)],
        ['dear', near(large)],
        ['cheap', near(2 * small)],
        ['unpriced', null],
      ],
    };
    expect(await savings()).toEqual(expected);
    const { secret } = await createKey(fleet, { name: 'shop', role: 'VIEWER', namespaces: ['shop'] });
    expect(await savings(graphqlClient(fleet.app.url, secret))).toEqual(expected);

    operator.runsServerAt(fleet.app.url);
    const { stdout, stderr } = await operator.run('recommend');
    const [header, first] = cells(stdout);
    expect(first[header.indexOf('SAVED/MONTH')]).toBe((small + large).toFixed(2));
    expect(stderr).toContain(`which saves ${(3 * small + 2 * large).toFixed(2)} a month`);
    const csv = await (await download(fleet.app, '/export/recommendations.csv')).text();
    const rows = parse(csv, { columns: true, bom: true });
    expect(rows.map((row) => [row.workload, row.monthlySavings ? Number(row.monthlySavings) : null])).toEqual(
      expected.items,
    );

    expect(cells((await operator.run('price nodes')).stdout).map((row) => row.join(' '))).toEqual([
      'CLUSTER INSTANCE-TYPE NODES EXAMPLE PRICES NODE-HOUR CORE-HOUR GIB-HOUR',
      'prod small 1 a 1 0.2 0.04 0.005',
      'prod large 1 b 2 2 0.4 0.05',
      'prod other 1 c - - - -',
    ]);
  });
});

test('nodes cost now what the report says of this hour, after a resize and with a label for each node', async () => {
  const fleet = await startFleet({ intervalMs: 60 * MINUTE });
  const prod = await fleet.cluster('prod', { nodes: [] });
  const labelsOf = (index) => ({ asset: `tag-${index}`, [TYPE]: index < 2 ? 'large' : 'small' });
  const addNode = (index, size) => prod.addNode(`node-${index}`, { labels: labelsOf(index), ...size });
  for (let index = 0; index < 51; index++) addNode(index, { memory: '15834Mi' });
  prod.api.apply(pod('app', { node: 'node-0', requests: { cpu: '2', memory: '1Gi' } }));
  prod.pods['node-0'] = (time) => [podStats('app', time, { cores: 0.2, memory: MIB })];
  await prod.register();
  await setPrice(fleet, RATES);
  await setPrice(fleet, { nodeSelector: `${TYPE}=large`, nodeHour: 2 });
  await setPrice(fleet, { nodeSelector: 'asset=tag-9', nodeHour: 100 });
  await fleet.rounds(1);
  await prod.change(() => addNode(7, { cpu: '2', memory: '4Gi' }));
  await fleet.rounds(1);

  const { nodePrices } = await prod.get('nodePrices { instanceType nodeCount nodeHour coreHour gibHour }');
  const start = new Date(fleet.clock.now()).toISOString();
  const { usage } = await fleet.app.query(
    `{ usage(range: { start: "${start}" }) { periods { total { cost } rows { cost } } } }`,
  );
  const [{ total, rows }] = usage.periods;
  expect(nodePrices.map(({ nodeCount }) => nodeCount)).toEqual([48, 2, 1]);
  expect(total.cost).toBeCloseTo(
    sumBy(nodePrices, ({ nodeCount, nodeHour }) => nodeCount * nodeHour),
    8,
  );
  expect(rows[0].cost).toBeCloseTo(2 * nodePrices[1].coreHour + nodePrices[1].gibHour, 8);
});

test('a node that is replaced under its name by one without GPUs no longer costs them', async () => {
  const fleet = await startFleet({ intervalMs: 60 * MINUTE });
  const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  const withGpus = node('a');
  for (const amounts of [withGpus.status.capacity, withGpus.status.allocatable])
    amounts['nvidia.com/gpu'] = '2';
  prod.api.apply(withGpus);
  await prod.register();
  await setPrice(fleet, { coreHour: 1, gibHour: 0, gpuHour: 10 });
  const prices = async () => (await prod.get('nodePrices { nodeHour gpuHour }')).nodePrices;
  await fleet.rounds(2);
  await upkeep(fleet);
  expect(await prices()).toContainEqual({ nodeHour: 24, gpuHour: 10 });
  await prod.change((api) => api.remove('Node', undefined, 'a'));
  await fleet.rounds(2);
  await prod.change((api) => api.apply(node('a')));
  await fleet.rounds(1);
  expect(await prices()).toEqual([{ nodeHour: 4, gpuHour: null }]);
});
