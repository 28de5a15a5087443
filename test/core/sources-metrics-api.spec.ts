import { describe, expect, test } from '@jest/globals';
import { INVENTORY_KINDS } from '#platform/kubernetes';
import { sendStatus } from '../support/fake-api-server.js';
import { FakeMetricsApi } from '../support/fake-metrics-api.js';
import { eventually, iso, SO_FAR, useFleets } from '../support/fleet.js';
import { T0 } from '../support/manual-clock.js';
import { GIB, MIB, object, pod, podStats } from '../support/objects.js';
import { useKubelets } from '../support/source-fakes.js';

const startFleet = useFleets();
const addKubelet = useKubelets();
const CORES = 'cpu { usageCores { values } }';
const using = (cpu, memory = '10Mi') => ({ containers: { main: { cpu, memory } } });

async function setUp(nodes = ['a']) {
  const fleet = await startFleet();
  const prod = await fleet.cluster('prod', { nodes });
  const metrics = new FakeMetricsApi(prod.api, fleet.clock);
  for (const name of nodes) metrics.nodes[name] = { cpu: '1', memory: '2Gi' };
  const register = () => prod.register({ connection: { ...prod.api.connection, source: 'METRICS_API' } });
  return { fleet, prod, metrics, register };
}

async function cores(cluster, level) {
  const items = Object.entries(await cluster.metrics(level, CORES));
  return Object.fromEntries(items.map(([name, { cpu }]) => [name, cpu.usageCores.values]));
}

async function components(cluster, level, fields) {
  return (await cluster.get(`components(level: ${level}, range: ${SO_FAR}) { items { ${fields} } }`))
    .components.items;
}

describe('figures', () => {
  test('are CPU and memory, joined to requests, limits and owners; the rest is null', async () => {
    const { prod, metrics, register } = await setUp(['a', 'b']);
    const containers = ['main', 'proxy'].map((name) => ({
      name,
      resources: { requests: { cpu: '100m' }, limits: { memory: '1Mi' } },
    }));
    prod.api.apply(object('StatefulSet', 'db'));
    prod.api.apply(pod('db-0', { node: 'b', owner: 'StatefulSet/db', spec: { containers } }));
    prod.api.apply(pod('agent', { spec: { hostNetwork: true } }));
    metrics.pods = {
      'shop/db-0': {
        containers: { main: { cpu: '123456n', memory: '1Ki' }, proxy: { cpu: '1500u', memory: '1023Ki' } },
      },
      'shop/agent': using('250m'),
    };
    await register();

    const selection = `component { node workload } cpu { usageCores { latest } requestCores { latest } }
      memory { workingSetBytes { latest } usageOfLimit { latest } rssBytes { latest } pageFaultsPerSecond { latest } }
      network { receiveBytesPerSecond { latest } } storage { usedBytes { latest } }`;
    const unknown = { latest: null };
    const pods = await prod.metrics('POD', selection);
    expect(pods['db-0']).toEqual({
      component: { name: 'db-0', node: 'b', workload: 'db' },
      cpu: { usageCores: { latest: 0.001623 }, requestCores: { latest: 0.2 } },
      memory: {
        workingSetBytes: { latest: MIB },
        usageOfLimit: { latest: 0.5 },
        rssBytes: unknown,
        pageFaultsPerSecond: unknown,
      },
      network: { receiveBytesPerSecond: unknown },
      storage: { usedBytes: unknown },
    });
    expect(pods.agent).toMatchObject({ cpu: { usageCores: { latest: 0.25 } }, network: null });
    expect(await cores(prod, 'NAMESPACE')).toEqual({ shop: [0.251623] });
    expect((await prod.get(`totals(range: ${SO_FAR}) { ${selection} }`)).totals).toMatchObject({
      cpu: { usageCores: { latest: 2 }, requestCores: { latest: 0.2 } },
      memory: { workingSetBytes: { latest: 4 * GIB }, rssBytes: unknown },
      network: { receiveBytesPerSecond: unknown },
      storage: { usedBytes: unknown },
    });
  });

  test.each(['linux', 'windows'])(
    'of CPU stand as they are every round on %s, and junk costs only itself',
    async (os) => {
      const { fleet, prod, metrics, register } = await setUp([]);
      prod.addNode('a', { os, cpu: '4' });
      prod.api.apply(pod('web'));
      for (const [round, cpu] of ['500m', '0', '4010m', 'junk', '-1', '500m'].entries()) {
        metrics.nodes.a = { cpu, memory: '1Gi' };
        metrics.pods['shop/web'] = { ...using(cpu), measuredAt: T0 };
        await (round === 0 ? register() : fleet.rounds());
      }
      for (const level of ['NODE', 'POD', 'CONTAINER']) {
        expect(Object.values(await cores(prod, level))).toEqual([[0.5, 0, 4.01, null, null, 0.5]]);
      }
    },
  );

  test('cost two requests a round, however many nodes there are', async () => {
    const { fleet, prod, register } = await setUp(Array.from({ length: 40 }, (_, index) => `node-${index}`));
    await register();
    await eventually(() => prod.api.openWatches === INVENTORY_KINDS.length);
    const before = prod.api.requests.length;
    await fleet.rounds();
    expect(
      prod.api.requests
        .slice(before)
        .map(({ path }) => path)
        .sort(),
    ).toEqual(['/apis/metrics.k8s.io/v1beta1/nodes', '/apis/metrics.k8s.io/v1beta1/pods']);
    expect(await prod.status()).toMatchObject({ state: 'HEALTHY', nodesCollected: 40 });
  });
});

describe('pods', () => {
  test("that are recreated are new components, and do not get the old one's figures", async () => {
    const { fleet, prod, metrics, register } = await setUp();
    prod.api.apply(pod('db-0', { uid: 'old' }));
    metrics.pods['shop/db-0'] = { ...using('3'), measuredAt: T0 };
    await register();
    await prod.change((api) =>
      api.apply({ ...pod('db-0', { uid: 'new' }), status: { phase: 'Running', startTime: iso(1) } }),
    );
    await fleet.rounds();
    metrics.pods['shop/db-0'] = using('1');
    await fleet.rounds();
    expect(await components(prod, 'POD', `alive metrics(range: ${SO_FAR}) { ${CORES} }`)).toEqual([
      { alive: false, metrics: { cpu: { usageCores: { values: [3, null, null] } } } },
      { alive: true, metrics: { cpu: { usageCores: { values: [null, null, 1] } } } },
    ]);
  });

  test('wait for their API object, and stay alive while they run without figures', async () => {
    const { fleet, prod, metrics, register } = await setUp();
    prod.api.apply(pod('pulling', { phase: 'Pending' }));
    metrics.pods['shop/web'] = using('1');
    await register();
    const status = { phase: 'Running', containerStatuses: [{ name: 'main', state: { running: {} } }] };
    await prod.change((api) => api.apply({ ...pod('web'), status }));
    await fleet.rounds();
    metrics.pods = {};
    await fleet.rounds();
    expect(await cores(prod, 'POD')).toEqual({ pulling: [null, null, null], web: [null, 1, null] });
    const alive = async (level) => await prod.metrics(level, 'component { alive }', 'filter: { pod: "web" }');
    expect((await alive('POD')).web.component.alive).toBe(true);
    expect(Object.values(await alive('CONTAINER'))).toMatchObject([{ component: { alive: true } }]);

    await prod.change((api) => api.remove('Pod', 'shop', 'web'));
    await fleet.rounds();
    expect((await alive('POD')).web.component.alive).toBe(false);
  });
});

describe('failures', () => {
  const problem = (node, pattern) => [{ node, message: expect.stringMatching(pattern) }];

  test('a node without figures is a gap with a reason', async () => {
    const { fleet, prod, metrics, register } = await setUp(['a', 'b']);
    await register();
    delete metrics.nodes.b;
    await fleet.rounds();
    expect(await prod.status()).toMatchObject({
      state: 'DEGRADED',
      problems: problem('b', /no metrics for this node/),
    });
    expect(await cores(prod, 'NODE')).toEqual({ a: [1, 1], b: [1, null] });
  });

  const unavailable = (_request, response) =>
    sendStatus(response, 503, 'the server is currently unable to handle the request');
  test.each([
    [
      'absent',
      ({ api }) => api.aggregatedApis.clear(),
      /does not serve metrics.k8s.io.*Install metrics-server/,
    ],
    ['down', ({ api }) => api.intercept(/metrics.k8s.io/, unavailable), /HTTP 503.*get apiservice/],
    [
      'down for pods alone',
      ({ api }) => api.intercept(/v1beta1\/pods/, unavailable),
      /^The pods of.*HTTP 503/,
    ],
    ['forbidden', ({ api }) => api.forbid('pods.metrics.k8s.io'), /HTTP 403.*source: METRICS_API/],
    ['empty', (_prod, metrics) => (metrics.nodes = {}), /no metrics for any node/],
  ])('an API that is %s is one problem, and no pod has gone', async (_what, breakIt, message) => {
    const { fleet, prod, metrics, register } = await setUp(['a', 'b']);
    prod.api.apply(pod('web'));
    metrics.pods['shop/web'] = using('1');
    await register();
    breakIt(prod, metrics);
    await fleet.rounds();
    expect(await prod.status()).toMatchObject({
      state: 'FAILING',
      nodesFailed: 2,
      problems: problem(null, message),
    });
    expect(await components(prod, 'POD', 'alive')).toEqual([{ alive: true }]);
  });

  test('pods that cannot be listed after a restart have not gone, and are collected once they can', async () => {
    const { fleet, prod, metrics, register } = await setUp();
    prod.api.apply(pod('web'));
    metrics.pods['shop/web'] = using('1');
    await register();
    await fleet.app.stop();
    const allow = prod.api.forbid('pods');
    await fleet.start();
    await fleet.rounds();
    expect(await prod.status()).toMatchObject({ problems: problem(null, /^Cannot list the pods.*HTTP 403/) });
    expect(await components(prod, 'POD', 'alive')).toEqual([{ alive: true }]);

    allow();
    await fleet.rounds();
    expect(await cores(prod, 'POD')).toEqual({ web: [1, null, 1] });
  });
});

test('a change of source keeps the components and their history, with no spike', async () => {
  const { fleet, prod, metrics } = await setUp([]);
  await addKubelet(fleet, prod, 'a');
  prod.api.apply(pod('web'));
  prod.api.apply(pod('etcd-a', { uid: 'mirror', annotations: { 'kubernetes.io/config.hash': 'hash' } }));
  prod.pods.a = (time) => [podStats('web', time), podStats('etcd-a', time, { uid: 'hash' })];
  metrics.nodes.a = { cpu: '1', memory: '2Gi' };
  metrics.pods = { 'shop/web': using('100m'), 'shop/etcd-a': using('100m') };
  await prod.register();
  const identities = () =>
    Promise.all(['NODE', 'POD', 'CONTAINER'].map((level) => components(prod, level, 'id alive')));
  const before = await identities();

  for (const source of ['METRICS_API', 'KUBELET', 'METRICS_API', 'API_PROXY']) {
    await prod.update({ connection: { source, token: prod.api.token } });
    await fleet.rounds(2);
    expect(await identities()).toEqual(before);
  }
  expect(await cores(prod, 'POD')).toEqual({ web: Array(9).fill(0.1), 'etcd-a': Array(9).fill(0.1) });
  const { web } = await prod.metrics('POD', 'network { receiveBytesPerSecond { values } }');
  expect(web.network.receiveBytesPerSecond.values).toEqual([
    null,
    null,
    null,
    100,
    100,
    null,
    null,
    100,
    100,
  ]);
});
