import { networkInterfaces } from 'node:os';
import { describe, expect, test } from '@jest/globals';
import { INVENTORY_KINDS } from '#platform/kubernetes';
import { createCa } from '../support/certificates.js';
import { eventually, useFleets } from '../support/fleet.js';
import { node, pod, podStats, summary } from '../support/objects.js';
import { useKubelets } from '../support/source-fakes.js';

const startFleet = useFleets();
const addKubelet = useKubelets();
const hasIpv6 = Object.values(networkInterfaces()).some((list) =>
  list.some(({ address }) => address === '::1'),
);

/** A cluster that forbids nodes/proxy. `nodes` holds each kubelet's options. */
async function setUp(nodes = { a: {} }, { intervalMs, ...options } = {}) {
  const fleet = await startFleet({ intervalMs });
  const prod = await fleet.cluster('prod', { nodes: [], ...options });
  prod.api.forbid('nodes/proxy');
  const kubelets = {};
  for (const [name, each] of Object.entries(nodes))
    kubelets[name] = await addKubelet(fleet, prod, name, each);
  const register = (change = {}) =>
    prod.register({ connection: { ...prod.api.connection, source: 'KUBELET', ...change } });
  return { fleet, prod, register, ...kubelets };
}

const problems = async (cluster) =>
  (await cluster.status()).problems.map(({ node, message }) => `${node}: ${message}`);
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe('collection', () => {
  test('reads each kubelet on one kept connection, and asks the API server nothing in a steady round', async () => {
    const { fleet, prod, register, a, b } = await setUp({ a: {}, b: {} });
    prod.api.apply(pod('web', { requests: { cpu: '50m' } }));
    prod.pods.a = (time) => [podStats('web', time)];
    await register();
    await eventually(() => prod.api.openWatches === INVENTORY_KINDS.length);
    const requests = prod.api.requests.length;
    await fleet.rounds(2);

    const { web } = await prod.metrics(
      'POD',
      'cpu { usageOfRequest { values } } network { receiveBytesPerSecond { values } }',
    );
    expect(web.cpu.usageOfRequest.values).toEqual([2, 2, 2]);
    expect(web.network.receiveBytesPerSecond.values).toEqual([null, 100, 100]);
    expect([a.requests.length, a.connections, b.connections]).toEqual([6, 1, 1]);
    expect(prod.api.requests.slice(requests)).toEqual([]);
  });

  test('closes a connection when its node leaves or moves, and all when collection stops', async () => {
    const { fleet, prod, register, a, b, c } = await setUp({ a: {}, b: {}, c: {} });
    await register();
    const moved = await addKubelet(fleet, prod, 'b');
    await prod.change((api) => api.remove('Node', null, 'a'));
    await fleet.rounds();
    await eventually(() => a.sockets.size + b.sockets.size === 0);
    expect([moved.sockets.size, c.sockets.size]).toEqual([1, 1]);

    await prod.update({ enabled: false });
    await eventually(() => moved.sockets.size + c.sockets.size === 0);
  });

  test('signs in with a client certificate too', async () => {
    const { prod, register, a } = await setUp();
    await register({ token: null, ...(await prod.api.clientCertificate()) });
    expect(await prod.status()).toMatchObject({ state: 'HEALTHY' });
    expect(a.requests[0]).toEqual({ url: '/stats/summary', authorization: undefined });
  });

  (hasIpv6 ? test : test.skip)('reaches an IPv6 address', async () => {
    const { prod, register } = await setUp({ a: { host: '::1' } });
    await register();
    expect(await prod.status()).toMatchObject({ problems: [], nodesCollected: 1 });
  });
});

describe('failures', () => {
  test("are each node's own", async () => {
    const { fleet, prod, register, down, hung, huge, reused } = await setUp(
      { fine: {}, down: {}, hung: {}, huge: {}, reused: {} },
      { intervalMs: 10_000 },
    );
    prod.api.apply(node('nowhere'));
    down.goDown();
    hung.summary = () => new Promise(() => {});
    huge.summary = () => ({ node: {}, padding: 'x'.repeat(17 * 2 ** 20) });
    reused.summary = () => summary(fleet.clock.now(), [], { override: { nodeName: 'fine' } });
    await register();
    expect(await prod.status()).toMatchObject({ state: 'DEGRADED', nodesCollected: 1 });
    expect(await problems(prod)).toEqual(
      matching(
        /^down: The kubelet cannot be read.*has a route/,
        /^huge: .*larger than 16 MiB/,
        /^hung: .*did not answer within 5 s/,
        /^nowhere: .*no usable address/,
        /^reused: .*another node/,
      ),
    );
  });

  test('of every kubelet are one problem, which does not blame the API server', async () => {
    const { fleet, prod, register, a, b } = await setUp({ a: {}, b: {} });
    const undo = [a.goDown(), b.goDown()];
    await register();
    expect(await prod.status()).toMatchObject({ state: 'FAILING', nodesFailed: 2 });
    expect(await problems(prod)).toEqual(
      matching(/^null: No kubelet gave its summary.*has a route.*API_PROXY/),
    );
    expect((await problems(prod))[0]).not.toContain('API server');

    for (const revive of undo) revive();
    prod.api.forbid('nodes/stats');
    await fleet.rounds();
    expect(await problems(prod)).toEqual(matching(/^null: No kubelet.*needs get on nodes\/stats/));
  });
});

describe('the token', () => {
  test("goes only to a current certificate from the cluster's authority, for the node's address or name", async () => {
    const { prod, register, stranger, misnamed, expired } = await setUp(
      {
        addressed: {},
        named: { names: ['named'] },
        stranger: { authority: await createCa() },
        misnamed: { names: ['kubernetes.internal', 'named'] },
        expired: { notAfter: Date.parse('2001-01-01') },
      },
      { names: ['kubernetes.internal'] },
    );
    await register({ tlsServerName: 'kubernetes.internal' });
    expect(await problems(prod)).toEqual(
      matching(
        /^expired: .*has expired.*renew/,
        /^misnamed: .*another name.*node's name or that address/,
        /^stranger: .*not signed by a trusted.*serverTLSBootstrap.*kubeletCertificateAuthority/,
      ),
    );
    expect([...stranger.requests, ...misnamed.requests, ...expired.requests]).toEqual([]);
  });

  test('is not sent unverified under insecureSkipTlsVerify, but is once the kubelets have an authority', async () => {
    const authority = await createCa();
    const { prod, register, a, b } = await setUp({ a: { authority, names: ['a'] }, b: {} });
    await register({ certificateAuthority: null, insecureSkipTlsVerify: true });
    expect(await problems(prod)).toEqual(
      matching(/^null: .*API server only.*Set kubeletCertificateAuthority/),
    );
    expect(a.connections + b.connections).toBe(0);

    await prod.update({
      connection: { kubeletCertificateAuthority: authority.certificate, token: prod.api.token },
    });
    expect(await prod.get('hasKubeletCertificateAuthority')).toEqual({
      hasKubeletCertificateAuthority: true,
    });
    expect(await problems(prod)).toEqual(matching(/^b: .*not signed by a trusted/));
    expect([a.requests.length, b.requests.length]).toEqual([2, 0]);
  });
});
