import { beforeAll, expect, test } from '@jest/globals';
import { createCa } from '../support/certificates.js';
import { sendStatus } from '../support/fake-api-server.js';
import { FakeMetricsApi } from '../support/fake-metrics-api.js';
import { eventually, useFleets } from '../support/fleet.js';
import { useKubelets } from '../support/source-fakes.js';

const TEST = `mutation ($connection: ConnectionInput) {
  clusterConnectionTest(connection: $connection) { report { ok allowedSources checks { name ok message remedy } } }
}`;
const ALL = ['API_PROXY', 'KUBELET', 'METRICS_API'];

const startFleet = useFleets();
const addKubelet = useKubelets();
let fleet;
beforeAll(async () => {
  fleet = await startFleet({ keep: true });
});

async function setUp(kubeletOptions = {}) {
  const cluster = await fleet.cluster('prod', { nodes: [] });
  const { api } = cluster;
  const kubelet = await addKubelet(fleet, cluster, 'a', kubeletOptions);
  const metrics = new FakeMetricsApi(api, fleet.clock);
  metrics.nodes.a = { cpu: '1', memory: '1Gi' };

  /** The report, with each failed check as one line. */
  async function run(change) {
    const reply = await fleet.app.query(TEST, { connection: { ...api.connection, ...change } });
    const { checks, ...report } = reply.clusterConnectionTest.report;
    const failures = checks
      .filter(({ ok }) => !ok)
      .map(({ name, message, remedy }) => `${name}: ${message} ${remedy}`);
    return { ...report, failures };
  }
  return { api, kubelet, metrics, run };
}
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test.each(ALL)(
  '%s passes by a read of that source alone, and leaves no kubelet connected',
  async (source) => {
    const { api, kubelet, run } = await setUp();
    expect(await run({ source })).toEqual({ ok: true, allowedSources: ALL, failures: [] });
    const asked = (part) => api.requests.some(({ path }) => path.includes(part));
    expect([asked('/proxy/'), kubelet.requests.length > 0, asked('/metrics.k8s.io/')]).toEqual(
      ALL.map((each) => each === source),
    );
    await eventually(() => kubelet.sockets.size === 0);
  },
);

test.each([
  ['nodes/proxy', ['KUBELET', 'METRICS_API']],
  ['nodes/stats', ['API_PROXY', 'METRICS_API']],
  ['nodes.metrics.k8s.io', ['API_PROXY', 'KUBELET']],
  ['pods.metrics.k8s.io', ['API_PROXY', 'KUBELET']],
  ['pods', ['API_PROXY', 'KUBELET']],
  ['nodes', []],
])('an account without %s is allowed %j, and only those pass', async (resource, allowedSources) => {
  const { api, run } = await setUp();
  api.forbid(resource);
  for (const source of ALL) {
    expect(await run({ source })).toMatchObject({ ok: allowedSources.includes(source), allowedSources });
  }
});

test('the allowed sources are unknown where the server cannot be asked', async () => {
  const { api, run } = await setUp();
  expect(await run({ token: 'wrong' })).toMatchObject({ ok: false, allowedSources: null });
  api.forbid('selfsubjectaccessreviews');
  expect(await run({ source: 'KUBELET' })).toMatchObject({ ok: true, allowedSources: null });
});

test('what live components and logs need is checked, and not required', async () => {
  const { api, run } = await setUp();
  for (const resource of ['services', 'events', 'pods/log']) api.forbid(resource);
  expect(await run({})).toEqual({
    ok: true,
    allowedSources: ALL,
    failures: matching(
      /^Permission: events: /,
      /^Permission: services: /,
      /^Permission: pods\/log: .*logs cannot/,
    ),
  });
});

test("a kubelet's own certificate gets a remedy, which mends it", async () => {
  const authority = await createCa();
  const { run } = await setUp({ authority, names: ['a'] });
  expect((await run({ source: 'KUBELET' })).failures).toEqual(
    matching(/^Metrics: .*serverTLSBootstrap.*kubeletCertificateAuthority/),
  );
  expect(await run({ source: 'KUBELET', kubeletCertificateAuthority: authority.certificate })).toMatchObject({
    ok: true,
  });
});

test.each([
  ['a kubelet out of reach', 'KUBELET', ({ kubelet }) => kubelet.goDown(), /has a route/],
  ['no metrics-server', 'METRICS_API', ({ api }) => api.aggregatedApis.clear(), /Install metrics-server/],
  [
    'a metrics-server that is down',
    'METRICS_API',
    ({ api }) =>
      api.intercept(/metrics.k8s.io/, (_request, response) => sendStatus(response, 503, 'unavailable')),
    /get apiservice/,
  ],
  [
    'a metrics-server without figures',
    'METRICS_API',
    ({ metrics }) => (metrics.nodes = {}),
    /metrics-server's log/,
  ],
])('%s fails the read, though the source is allowed', async (_what, source, breakIt, remedy) => {
  const cluster = await setUp();
  breakIt(cluster);
  expect(await cluster.run({ source })).toEqual({
    ok: false,
    allowedSources: ALL,
    failures: matching(remedy),
  });
});
