import { describe, expect, test } from '@jest/globals';
import { INVENTORY_KINDS } from '#platform/kubernetes';
import { eventually, iso, SO_FAR, useFleets } from '../support/fleet.js';
import { MINUTE } from '../support/manual-clock.js';
import { pod, podStats, summary, traffic } from '../support/objects.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const CORES = 'cpu { usageCores { values } }';
const TOTALS = `totals(range: ${SO_FAR}) { window { coverage } ${CORES} }`;
const summaryOf = (node) => new RegExp(`/nodes/${node}/proxy/stats/summary`);
const summaryRequests = ({ api }) => api.requests.filter(({ path }) => path.endsWith('/stats/summary'));

async function totals(cluster) {
  const { window, cpu } = (await cluster.get(TOTALS)).totals;
  return { cores: cpu.usageCores.values, coverage: window.coverage };
}

describe('rounds', () => {
  test('the first is at once, and then there is one a slot', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
    await prod.register();
    expect(await prod.status()).toEqual({
      state: 'HEALTHY',
      lastRoundAt: iso(0.5),
      lastSuccessAt: iso(0.5),
      nodesCollected: 2,
      nodesFailed: 0,
      problems: [],
      warnings: [],
    });

    fleet.clock.advance(20_000);
    fleet.collector.startDueRounds();
    await fleet.collector.idle();
    expect(summaryRequests(prod)).toHaveLength(2);

    await fleet.rounds(2);
    expect(await totals(prod)).toEqual({ cores: [2, 2, 2], coverage: [1, 1, 1] });
  });

  test('the first waits longer for a list of pods that is still arriving', async () => {
    const intervalMs = 15_000;
    const fleet = await startFleet({ intervalMs });
    const prod = await fleet.cluster('prod');
    for (const name of ['cache', 'db', 'queue', 'web']) prod.api.apply(pod(name, { labels: { app: name } }));
    prod.pods.a = (time) => [podStats('web', time)];
    prod.api.objects.maxPageSize = 1;
    prod.api.intercept(/pods\?.*continue=/, (_request, _response, proceed) => {
      setTimeout(proceed, intervalMs / 4);
    });
    await prod.register();
    expect(
      await sql(fleet.databaseUrl, `SELECT labels FROM component WHERE level = 'POD' AND name = 'web'`),
    ).toEqual([{ labels: { app: 'web' } }]);
  });

  test('a steady round costs the API server one request a node and no connection, and leaves the catalogue alone', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: ['a', 'b', 'c'] });
    prod.api.apply(pod('web', { labels: { app: 'web' } }));
    prod.pods.a = (time) => [podStats('web', time)];
    await prod.register();
    await eventually(() => prod.api.openWatches === INVENTORY_KINDS.length);
    await fleet.rounds();
    const rowVersions = () => sql(fleet.databaseUrl, 'SELECT id, xmin::text FROM component ORDER BY id');
    const [requests, connections, versions] = [
      prod.api.requests.length,
      prod.api.connections,
      await rowVersions(),
    ];

    await fleet.rounds();
    expect(
      prod.api.requests
        .slice(requests)
        .map(({ path }) => path)
        .sort(),
    ).toEqual(
      ['a', 'b', 'c'].flatMap((node) =>
        ['metrics/cadvisor', 'stats/summary'].map((path) => `/api/v1/nodes/${node}/proxy/${path}`),
      ),
    );
    expect(prod.api.connections).toBe(connections);
    expect(await rowVersions()).toEqual(versions);
  });

  test("a server URL's path is kept on every request, watches too", async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { pathPrefix: '/k8s/clusters/c-1' });
    await prod.register();
    await eventually(() => prod.api.openWatches === INVENTORY_KINDS.length);

    expect((await prod.status()).state).toBe('HEALTHY');
    expect(prod.api.requests.filter(({ path }) => !path.startsWith('/k8s/clusters/c-1/'))).toEqual([]);
  });

  test("a sample belongs to its round, whatever the node's clock says", async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: ['a', 'late'] });
    prod.api.setSummary('late', () => summary(fleet.clock.now() - 90 * MINUTE));
    await prod.register();
    await fleet.rounds();
    expect((await totals(prod)).cores).toEqual([2, 2]);
  });

  test('pausing stops the requests and keeps the history; resuming collects at once', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster();
    await prod.register();
    await prod.update({ enabled: false });
    await fleet.rounds(2);
    expect((await prod.status()).state).toBe('PAUSED');
    expect(summaryRequests(prod)).toHaveLength(1);
    await eventually(() => prod.api.openWatches === 0);

    await prod.update({ enabled: true });
    expect(await totals(prod)).toEqual({ cores: [1, null, 1], coverage: [1, 0, 1] });
  });

  test("deleting a cluster removes all of its rows and none of another's", async () => {
    const fleet = await startFleet();
    const [doomed, kept] = [await fleet.cluster('doomed'), await fleet.cluster('kept')];
    await doomed.register();
    await kept.register();
    fleet.clock.advance(60 * MINUTE);
    await fleet.rounds();
    doomed.api.intercept(summaryOf('a'), () => {});
    fleet.startRound();
    await eventually(() => summaryRequests(doomed).length === 3);

    await fleet.app.query(`mutation { clusterDelete(id: "${doomed.id}") { deletedId } }`);
    await fleet.collector.idle();

    const tables = [
      'cpu_frame',
      'memory_frame',
      'network_frame',
      'storage_frame',
      'round',
      'component',
      'shard',
    ];
    for (const table of tables) {
      const rows = await sql(fleet.databaseUrl, `SELECT DISTINCT cluster_id::text FROM ${table}`);
      expect(rows).toEqual([{ cluster_id: kept.id }]);
    }
    expect(await sql(fleet.databaseUrl, 'SELECT name FROM cluster')).toEqual([{ name: 'kept' }]);
  });
});

describe('a bad node', () => {
  test('one node answers 500 in plain text: a gap for that node, with baselines kept', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
    prod.api.apply(pod('web', { node: 'b' }));
    prod.pods.b = (time) => [podStats('web', time)];
    await prod.register();
    const mend = prod.api.intercept(summaryOf('b'), (_, response) =>
      response.writeHead(500).end('Internal Error: failed to get root cgroup stats'),
    );
    await fleet.rounds(2);

    expect(await prod.status()).toMatchObject({
      state: 'DEGRADED',
      nodesCollected: 1,
      nodesFailed: 1,
      problems: [
        { node: 'b', message: expect.stringMatching(/500.*failed to get root cgroup/), since: iso(1.5) },
      ],
    });
    for (const level of ['POD', 'WORKLOAD', 'NAMESPACE']) {
      const [item] = Object.values(await prod.metrics(level, 'component { alive }'));
      expect(item.component.alive).toBe(true);
    }

    mend();
    await fleet.rounds();
    const { b } = await prod.metrics('NODE', 'network { receiveBytesPerSecond { values } }');
    expect(b.network.receiveBytesPerSecond.values).toEqual([null, null, null, 10_000]);
    expect(await totals(prod)).toEqual({ cores: [2, 1, 1, 2], coverage: [1, 0.5, 0.5, 1] });
    expect((await prod.status()).state).toBe('HEALTHY');
  });

  test.each([
    ["a kubelet's own 401", 401, 'Unauthorized', /401/],
    ["a virtual node's 501", 501, 'not implemented', /501/],
    ['a page that is not JSON', 200, '<html>', /not JSON/],
    ['JSON that is no summary', 200, '{"kind":"Status"}', /not a kubelet's stats\/summary/],
    ['a body past the cap', 200, ' '.repeat(17 * 2 ** 20), /larger than 16 MiB/],
  ])('%s is a problem of that node, and its pods stay alive', async (_, status, body, message) => {
    const fleet = await startFleet();
    const prod = await fleet.cluster();
    prod.pods.a = (time) => [podStats('web', time)];
    await prod.register();
    prod.api.intercept(summaryOf('a'), (_, response) => response.writeHead(status).end(body));
    await fleet.rounds();

    expect((await prod.status()).problems).toMatchObject([
      { node: 'a', message: expect.stringMatching(message) },
    ]);
    expect((await prod.metrics('POD', 'component { alive }')).web.component.alive).toBe(true);
  });

  test('a round in progress shows its nodes but not its totals, and is never overlapped', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: ['a', 'slow'] });
    await prod.register();
    const held = [];
    prod.api.intercept(summaryOf('slow'), (_request, _response, proceed) => held.push(proceed));
    fleet.startRound();
    await eventually(
      async () => held.length && (await prod.metrics('NODE', CORES)).a.cpu.usageCores.values[1],
    );
    expect((await totals(prod)).cores).toEqual([2, null]);

    fleet.startRound();
    expect(summaryRequests(prod)).toHaveLength(4);
    fleet.clock.advance(-MINUTE);
    held[0]();
    await fleet.collector.idle();
    expect((await totals(prod)).cores).toEqual([2, 2]);
  });

  test('pages of a ranking that was begun during a round neither repeat nor skip', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster();
    const memories = { x: [30, 0], y: [20, 20], z: [10, 90] };
    prod.pods.a = (time) =>
      Object.entries(memories).map(([name, [before, after]]) =>
        podStats(name, time, { namespace: name, memory: time < Date.parse(iso(1)) ? before : after }),
      );
    await prod.register();
    const held = [];
    prod.api.intercept(summaryOf('a'), (_request, _response, proceed) => held.push(proceed));
    fleet.startRound();
    await eventually(() => held.length);

    const page = async (after) =>
      (
        await prod.get(`metrics(level: NAMESPACE, rankBy: { metric: MEMORY_WORKING_SET_BYTES }, first: 2, after: "${after}") {
        items { component { name } } pageInfo { endCursor } }`)
      ).metrics;
    const first = await page('');
    held[0]();
    await fleet.collector.idle();
    const second = await page(first.pageInfo.endCursor);
    expect([...first.items, ...second.items].map(({ component }) => component.name)).toEqual(['x', 'y', 'z']);
  });

  test('more hanging nodes than the cap do not hold up a live one', async () => {
    const fleet = await startFleet();
    const dead = Array.from({ length: 70 }, (_, index) => `dead-${index}`);
    const prod = await fleet.cluster('prod', { nodes: [...dead, 'live'] });
    await prod.register();
    const hung = [];
    prod.api.intercept(summaryOf('dead-\\d+'), (_, response) => hung.push(response));
    fleet.startRound();

    await eventually(
      async () =>
        hung.length === dead.length && (await prod.metrics('NODE', CORES)).live.cpu.usageCores.values[1],
    );
    expect(hung.filter(({ destroyed }) => destroyed)).toEqual([]);
    for (const response of hung) response.writeHead(503).end();
    await fleet.collector.idle();
    expect(await prod.status()).toMatchObject({ state: 'DEGRADED', nodesCollected: 1, nodesFailed: 70 });
  });

  test('a node that never answers is given up at its deadline', async () => {
    const fleet = await startFleet({ intervalMs: 10_000 });
    const prod = await fleet.cluster();
    prod.api.intercept(summaryOf('a'), () => {});
    await prod.register();
    expect((await prod.status()).problems).toMatchObject([
      { node: 'a', message: expect.stringMatching(/did not answer within 5 s/) },
    ]);
  });
});

describe('a bad cluster', () => {
  test('one that hangs does not hold up another', async () => {
    const fleet = await startFleet();
    const [hung, fine] = [await fleet.cluster('hung'), await fleet.cluster('fine')];
    await hung.register();
    await fine.register();
    hung.api.intercept(/./, () => {});

    for (const minute of [1.5, 2.5]) {
      fleet.startRound();
      await eventually(async () => (await fine.status()).lastRoundAt === iso(minute));
    }
    expect((await hung.status()).lastRoundAt).toBe(iso(0.5));
    expect((await totals(fine)).cores).toEqual([1, 1, 1]);
  });

  test('one that is down says why, still answers for its history, and recovers by itself', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
    await prod.register();
    await prod.api.stop();
    await fleet.rounds(2);

    expect(await prod.status()).toMatchObject({
      state: 'FAILING',
      lastSuccessAt: iso(0.5),
      nodesCollected: 0,
      nodesFailed: 2,
      problems: [{ node: null, message: expect.stringMatching(/refused the connection/), since: iso(1.5) }],
    });
    expect(await totals(prod)).toEqual({ cores: [2, null, null], coverage: [1, 0, 0] });
    expect(fleet.app.logged.filter(({ level }) => level === 'warn')).toHaveLength(1);

    prod.addNode('new');
    await prod.api.resume();
    await fleet.rounds();
    expect(await prod.status()).toMatchObject({ state: 'HEALTHY', nodesCollected: 3 });
  });

  test('a token that is no longer accepted fails the cluster, and a new one is used at once', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
    await prod.register();
    prod.api.token = 'a-rotated-token';
    await fleet.rounds();
    expect((await prod.status()).problems).toMatchObject([
      { node: null, message: expect.stringMatching(/401/) },
    ]);

    await prod.update({ connection: { token: prod.api.token } });
    expect(await totals(prod)).toEqual({ cores: [2, 2], coverage: [1, 1] });
  });

  test.each([
    ['nodes', /Cannot list the nodes.*403/],
    ['nodes/proxy', /403.*nodes\/proxy/],
  ])('without %s it fails, naming the permission', async (resource, message) => {
    const fleet = await startFleet();
    const prod = await fleet.cluster();
    const allow = prod.api.forbid(resource);
    await prod.register();
    expect(await prod.status()).toMatchObject({
      state: 'FAILING',
      problems: [{ node: null, message: expect.stringMatching(message) }],
    });
    const { totals: total } = await prod.get('totals { cpu { usageCores { latest } } }');
    expect(total?.cpu.usageCores.latest ?? null).toBeNull();

    allow();
    await fleet.rounds();
    expect((await prod.status()).state).toBe('HEALTHY');
  });

  test("without the list of pods it loses only what needs it, and host-network pods still do not repeat the node's traffic", async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster();
    prod.api.forbid('pods');
    prod.pods.a = (time) => [
      podStats('web', time),
      podStats('proxy', time, { override: { network: traffic(time - 10_000, { eth0: 10_000 }) } }),
    ];
    await prod.register();
    await fleet.rounds();

    expect(await prod.status()).toMatchObject({
      state: 'HEALTHY',
      warnings: [expect.stringMatching(/Cannot read pods.*403/)],
    });
    const selection =
      'cpu { usageCores { latest } requestCores { latest } } network { receiveBytesPerSecond { latest } }';
    expect((await prod.metrics('NAMESPACE', selection)).shop).toMatchObject({
      cpu: { usageCores: { latest: 0.2 }, requestCores: { latest: null } },
      network: { receiveBytesPerSecond: { latest: 100 } },
    });
    expect((await prod.metrics('NODE', selection)).a.cpu.requestCores.latest).toBeNull();
  });

  test('another cluster behind the same address is not collected until that is accepted', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster();
    await prod.register();
    await prod.api.stop();
    prod.api.apply({ kind: 'Namespace', metadata: { name: 'kube-system', uid: 'rebuilt' } });
    await fleet.rounds();
    await prod.api.resume();
    await fleet.rounds();
    expect((await prod.status()).problems).toMatchObject([
      { node: null, message: expect.stringMatching(/acceptRebuiltCluster/) },
    ]);

    await prod.update({ acceptRebuiltCluster: true });
    expect((await totals(prod)).cores).toEqual([1, null, 1]);
  });

  test('one cluster under two addresses is collected once', async () => {
    const fleet = await startFleet();
    const [first, second] = [
      await fleet.cluster('first', { uid: 'same' }),
      await fleet.cluster('second', { uid: 'same' }),
    ];
    await first.register();
    await second.register();

    expect((await second.status()).problems).toMatchObject([
      { node: null, message: expect.stringMatching(/first/) },
    ]);
    expect(summaryRequests(second)).toEqual([]);
  });
});
