import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';
import { afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { fetch } from 'undici';
import { post } from '#features/notifications';
import { KubeClient, outboundDispatcher } from '#platform/kubernetes';
import { RemoteStore } from '../../libs/features/export/src/remote-write/remote-store.js';
import { createCa } from '../support/certificates.js';
import { FakeProxy } from '../support/fake-proxy.js';
import { FakeReceiver } from '../support/fake-receiver.js';
import { FakeStore } from '../support/fake-store.js';
import { eventually, useFleets } from '../support/fleet.js';
import { useKubelets } from '../support/source-fakes.js';
import { sql } from '../support/sql.js';

const PASSWORD = 'pr0xy/pass@word';
const LOGIN = `me:${PASSWORD}`;
const startFleet = useFleets();
const addKubelet = useKubelets();
const started = [];
const kept = (server) => (started.push(server), server);
let fleet;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
});
afterEach(async () => {
  jest.restoreAllMocks();
  syncBuiltinESMExports();
  await Promise.all(started.splice(0).map((server) => server.stop()));
});

async function testConnection(variables) {
  const { clusterConnectionTest } = await fleet.app.query(
    `mutation ($id: ID, $connection: ConnectionInput) { clusterConnectionTest(id: $id, connection: $connection) {
      report { ok checks { name message remedy } } userErrors { message } } }`,
    variables,
  );
  return clusterConnectionTest;
}

describe.each(['http', 'socks5'])('a cluster behind a proxy of the kind %s', (scheme) => {
  test('is watched and read through it, kubelets too, and the proxy sees no token', async () => {
    const proxy = kept(await FakeProxy.start(scheme, LOGIN));
    const prod = await fleet.cluster(`${scheme}-kubelets`, { nodes: [] });
    const kubelet = await addKubelet(fleet, prod, 'a');
    await prod.register({
      connection: { ...prod.api.connection, source: 'KUBELET', proxyUrl: ` "${proxy.url}"\n` },
    });
    expect(await prod.status()).toMatchObject({ state: 'HEALTHY' });
    await eventually(
      () => prod.api.openWatches > 0 && proxy.targets.length === prod.api.connections + kubelet.connections,
    );
    expect(new Set(proxy.targets).size).toBe(2);
    expect(proxy.seen).not.toContain(prod.api.token);

    expect(await prod.get('proxyUrl')).toEqual({ proxyUrl: proxy.address });
    const stored = await sql(fleet.databaseUrl, 'SELECT cluster::text FROM cluster');
    const audit = await sql(fleet.databaseUrl, 'SELECT audit_entry::text FROM audit_entry');
    expect(JSON.stringify([stored, audit, fleet.app.logged])).not.toContain('pr0xy');
    await prod.update({ enabled: false });
  });

  test("has the proxy named as the cause of the proxy's failures", async () => {
    const proxy = kept(await FakeProxy.start(scheme, LOGIN));
    const { api } = await fleet.cluster();
    async function failure(proxyUrl) {
      const { report } = await testConnection({ connection: { ...api.connection, proxyUrl } });
      expect(report.checks).toMatchObject([
        { name: 'Reachability', remedy: expect.stringMatching(/proxy|PASSWORD/) },
      ]);
      expect(JSON.stringify(report)).not.toContain('pr0xy');
      return report.checks[0].message;
    }
    expect(await failure(proxy.address)).toMatch(`The proxy ${proxy.address} needs a user name and password`);
    expect(await failure(proxy.url.replace('me:', 'you:'))).toMatch(
      'did not accept the user name and password',
    );
    proxy.refusal = 401;
    if (scheme === 'http') expect(await failure(proxy.url)).toMatch('password (HTTP 401)');
    proxy.refusal = 403;
    expect(await failure(proxy.url)).toMatch(/did not connect to 127.0.0.1:\d+ \((HTTP 403|NotAllowed)\)/);
    await proxy.stop();
    expect(await failure(proxy.url)).toBe(
      `The proxy cannot be used. ${proxy.address} refused the connection.`,
    );
    expect(api.connections).toBe(0);
  });
});

test('a timeout names the proxy, and the server is still verified through one', async () => {
  const proxy = kept(await FakeProxy.start());
  const { api } = await fleet.cluster();
  const certificateAuthority = (await createCa()).certificate;
  const client = new KubeClient({ ...api.connection, certificateAuthority, proxyUrl: proxy.url });
  await expect(client.get('/version', { timeoutMs: 10_000 })).rejects.toMatchObject({ kind: 'tls' });
  proxy.refusal = 'hang';
  await expect(client.get('/version', { timeoutMs: 50 })).rejects.toThrow(
    `through the proxy ${proxy.address}.`,
  );
  client.close();
});

test("a kubeconfig's proxy-url is used, and another proxy gets neither the stored token nor the stored password", async () => {
  const [first, second] = [
    kept(await FakeProxy.start('http', LOGIN)),
    kept(await FakeProxy.start('http', LOGIN)),
  ];
  const prod = await fleet.cluster('moved');
  const { server, token, certificateAuthority } = prod.api.connection;
  const kubeconfig = (cluster) =>
    JSON.stringify({
      clusters: [
        {
          name: 'c',
          cluster: { server, 'certificate-authority-data': btoa(certificateAuthority), ...cluster },
        },
      ],
      users: [{ name: 'u', user: { token } }],
      contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    });
  await prod.register({ enabled: false, connection: { kubeconfig: kubeconfig({ 'proxy-url': first.url }) } });
  const reachability = async (connection) => {
    const { report, userErrors } = await testConnection({ id: prod.id, connection });
    return (report?.checks ?? userErrors)[0].message;
  };
  for (const change of [null, { token }, { kubeconfig: kubeconfig() }])
    expect(await reachability(change)).toMatch(`answers through the proxy ${first.address}.`);
  for (const proxyUrl of [second.url, null, 'direct'])
    expect(await reachability({ proxyUrl })).toMatch('must be entered again when the proxy changes');
  expect(await reachability({ token, proxyUrl: second.address })).toMatch('needs a user name and password');
  expect(second.targets).toEqual([]);

  first.login = 'me:rotated';
  await prod.update({ connection: { proxyUrl: first.url } });
  expect(await reachability(null)).toMatch('answers through');
});

describe('HTTPS_PROXY and HTTP_PROXY', () => {
  /** Loopback never goes through these proxies, so the servers get a name, which DNS is not asked for. */
  const named = (url) => url.replace('127.0.0.1', 'far.test');
  async function setUp(scheme = 'http') {
    const found = [{ address: '127.0.0.1', family: 4 }];
    const { lookup } = dns;
    jest
      .spyOn(dns, 'lookup')
      .mockImplementation((host, ...rest) =>
        host === 'far.test' ? rest.at(-1)(null, found) : lookup(host, ...rest),
      );
    jest.spyOn(dns.promises, 'lookup').mockResolvedValue(found);
    syncBuiltinESMExports();
    const proxy = kept(await FakeProxy.start(scheme, LOGIN));
    Object.assign(process.env, { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url, NO_PROXY: 'near.test' });
    return proxy;
  }
  const send = (url, certificateAuthority = null) =>
    post({ url, token: 'receiver-token', certificateAuthority }, { headers: {}, body: '"hello"' });

  test('apply to a cluster, unless it is direct or in NO_PROXY', async () => {
    const proxy = await setUp();
    const { api } = await fleet.cluster('far', { names: ['far.test'] });
    async function isProxied(change) {
      const { report } = await testConnection({
        connection: { ...api.connection, server: named(api.url), ...change },
      });
      expect(report.ok).toBe(true);
      return proxy.targets.splice(0).length > 0;
    }
    expect([await isProxied(), await isProxied({ proxyUrl: 'Direct' })]).toEqual([true, false]);
    process.env.NO_PROXY = '.test';
    expect(await isProxied()).toBe(false);
  });

  test.each(['http', 'socks5'])(
    'of the kind %s apply to receivers and fetch, with TLS end to end',
    async (scheme) => {
      const proxy = await setUp(scheme);
      const authority = await createCa();
      const receiver = kept(
        await FakeReceiver.start(await authority.issueForServer({ names: ['far.test'] })),
      );
      const url = named(receiver.origin);
      expect(await send(url, authority.certificate)).toBeNull();
      expect((await send(url)).message).toMatch('is not signed by a trusted');
      const dispatcher = outboundDispatcher(authority.certificate);
      expect(await (await fetch(url, { dispatcher, method: 'POST', body: '"fetched"' })).text()).toBe('ok');
      await dispatcher.close();
      expect([receiver.take(), proxy.targets.length]).toEqual([['hello', 'fetched'], 3]);
      expect(proxy.seen).not.toContain('receiver-token');
      expect(receiver.requests[0].headers).not.toHaveProperty('proxy-authorization');
      proxy.login = 'me:other';
      expect((await send(url)).message).toMatch(`The proxy ${proxy.address} did not accept`);
    },
  );

  test('forward plain HTTP to a receiver and to remote write, but not to loopback', async () => {
    const proxy = await setUp();
    const [receiver, store] = [kept(await FakeReceiver.start()), kept(await FakeStore.start())];
    const url = `${named(receiver.origin)}//hook?a=1`;
    expect([await send(url), await send(receiver.origin)]).toEqual([null, null]);
    const client = new RemoteStore({ remoteWriteUrl: named(store.url) });
    const { signal } = new AbortController();
    expect([await client.write([], signal), await client.write([], signal)]).toEqual([[], []]);
    client.close();
    expect(proxy.targets).toEqual([url, named(store.url), named(store.url)]);
    proxy.refusal = 503;
    expect((await send(url)).message).toMatch(
      `or the proxy ${proxy.address}, answered with an error (HTTP 503)`,
    );
    proxy.login = 'me:other';
    expect((await send(url)).message).toBe(
      `The proxy ${proxy.address} did not accept the user name and password (HTTP 407).`,
    );
  });
});
