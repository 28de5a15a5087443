import { once } from 'node:events';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { DataSource } from 'typeorm';
import { ClusterClients, ClusterRegistry, Relays } from '#core/clusters';
import { Relay } from '../../apps/relay/src/relay.js';
import { readSettings } from '../../apps/relay/src/settings.js';
import { useOperator } from '../support/cli.js';
import { FakeKubelet } from '../support/fake-kubelet.js';
import { FakeProxy } from '../support/fake-proxy.js';
import { eventually, useFleets } from '../support/fleet.js';
import { node, summary } from '../support/objects.js';
import { addRelayCluster, serviceAccount } from '../support/relay.js';

const startFleet = useFleets();
const operator = useOperator();
const cleanups = [];
afterAll(() => Promise.all(cleanups.map((clean) => clean())));

let fleet, cluster, api, account, token, relay;
const kubelets = {};

async function addKubelet(name) {
  const report = () => summary(fleet.clock.now(), [], { override: { nodeName: name } });
  const kubelet = (kubelets[name] = await FakeKubelet.start({ api, summary: report }));
  cleanups.push(() => kubelet.stop());
  const object = node(name);
  api.apply({ ...object, status: { ...object.status, ...kubelet.nodeStatus } });
  api.setSummary(name, report);
}

function startRelay(environment = {}) {
  const logged = [];
  const record = (fields, message) => logged.push({ ...fields, message });
  const settings = readSettings(
    { url: environment.KUBETIDE_URL ?? fleet.app.url },
    { ...account.settings, KUBETIDE_RELAY_TOKEN: token, ...environment },
  );
  const started = Object.assign(new Relay(settings, { info: record, warn: record }), { logged });
  cleanups.push(() => started.stop());
  return started;
}

const relayStatus = async () => (await cluster.get('relay { connectedReplicas tokenRevoked }')).relay;
const connectedTo = (count) => eventually(async () => (await relayStatus()).connectedReplicas === count);
const connected = ({ logged }) =>
  eventually(() => logged.some(({ message }) => message.startsWith('Connected')));
const session = () => fleet.app.nest.get(Relays).connectionTo(Number(cluster.id)).relay();
const client = async () =>
  fleet.app.nest.get(ClusterClients).of(await fleet.app.nest.get(ClusterRegistry).find(Number(cluster.id)));

async function mutate(field, input = '') {
  const selection = field.includes('Test') ? 'report { ok checks { name ok message } }' : 'relayToken';
  const { result } = await fleet.app.query(
    `mutation { result: ${field}(id: "${cluster.id}" ${input}) { ${selection} userErrors { field message } } }`,
  );
  return result;
}

/** Sends a request as a server that ignores the rules would. */
async function send(method, path, headers = {}) {
  const stream = (await session()).request(
    { ':method': method, ':path': path, ...headers },
    { endStream: true },
  );
  const [reply] = await once(stream.resume(), 'response');
  return reply[':status'];
}

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  cluster = await fleet.cluster('edge', { nodes: [] });
  ({ api } = cluster);
  api.forbid('nodes/proxy');
  await Promise.all(['a', 'b'].map(addKubelet));
  account = serviceAccount(api.connection);
  cleanups.push(account.remove);
  ({ id: cluster.id, token } = await addRelayCluster(fleet.app, 'edge'));
});

describe('before a relay has connected', () => {
  it('says so, and stores no round', async () => {
    await fleet.rounds(5);
    expect(await cluster.status()).toMatchObject({
      state: 'PENDING',
      lastRoundAt: null,
      problems: [{ node: null, message: expect.stringContaining('No relay has connected yet.') }],
    });
    expect((await mutate('clusterConnectionTest')).report.checks).toEqual([
      { name: 'Relay', ok: false, message: 'No relay has connected yet.' },
    ]);
  });

  it('has a token that is stored hashed, returned once, and is no API key', async () => {
    expect(token).toMatch(/^kubetide_relay_[0-9a-f]{64}$/);
    const stored = await fleet.app.nest.get(DataSource).query('SELECT cluster::text FROM cluster');
    expect(JSON.stringify([stored, fleet.app.logged])).not.toContain(token.slice(-32));
    expect(await mutate('clusterUpdate', 'input: { connection: { relay: true } }')).toEqual({
      relayToken: null,
      userErrors: [],
    });
    const headers = { authorization: `Bearer ${token}` };
    for (const path of ['/graphql', '/metrics'])
      expect((await fetch(fleet.app.url + path, { headers })).status).toBe(401);
  });

  it('takes no address or credentials, and allows a second such cluster', async () => {
    const { userErrors } = await mutate(
      'clusterUpdate',
      'input: { connection: { server: "a", token: "", proxyUrl: "direct" } }',
    );
    expect(userErrors.map(({ field }) => field.at(-1)).sort()).toEqual(['proxyUrl', 'server']);
    expect((await addRelayCluster(fleet.app, 'other')).token).not.toBe(token);
  });
});

describe('a connected relay', () => {
  beforeAll(async () => {
    relay = startRelay();
    await eventually(() => fleet.collector.isCollecting(Number(cluster.id)));
    await fleet.collector.idle();
  });

  it('is collected from the kubelets, without nodes/proxy', async () => {
    await fleet.rounds(1);
    expect(await cluster.status()).toMatchObject({ state: 'HEALTHY', nodesCollected: 2 });
    expect(kubelets.a.requests.map(({ url }) => url.split('?')[0])).toContain('/stats/summary');
    expect(await cluster.get('source authentication nodes { items { name } }')).toEqual({
      source: 'KUBELET',
      authentication: 'RELAY',
      nodes: { items: [{ name: 'a' }, { name: 'b' }] },
    });
  });

  it('passes the connection test', async () => {
    const { report } = await mutate('clusterConnectionTest');
    expect(report.checks.filter(({ ok }) => !ok)).toEqual([]);
    expect(report.checks.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['Relay', 'Identity', 'Permission: nodes/stats']),
    );
  });

  it('carries watches, and uses a token that has rotated', async () => {
    account.setToken((api.token = 'rotated-token-of-the-service-account'));
    await addKubelet('c');
    await cluster.change(() => undefined);
    await fleet.rounds(1);
    expect(await cluster.status()).toMatchObject({ state: 'HEALTHY', nodesCollected: 3 });
    expect(relay.logged.filter(({ message }) => message.startsWith('Refused'))).toEqual([]);
  });

  it('names the node whose kubelet is down', async () => {
    const undo = kubelets.b.goDown();
    await fleet.rounds(1);
    undo();
    expect((await cluster.status()).problems).toMatchObject([
      { node: 'b', message: expect.stringContaining('was closed') },
    ]);
  });

  const POD = '/api/v1/namespaces/shop/pods/web';
  const toKubelet = { 'kubetide-node': 'a' };
  it.each([
    ['GET', `${POD}/exec?command=sh`],
    ['POST', `${POD}/exec`],
    ['GET', `${POD}/attach`],
    ['GET', `${POD}/portforward`],
    ['GET', `${POD}/proxy`],
    ['GET', `${POD}:80/proxy/`],
    ['DELETE', POD],
    ['PATCH', POD],
    ['POST', '/api/v1/namespaces/shop/pods'],
    ['POST', '/api/v1/namespaces/shop/serviceaccounts/default/token'],
    ['POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews'],
    ['GET', '/api/v1/secrets'],
    ['GET', '/api/v1/namespaces/shop/secrets/db'],
    ['GET', '/api/v1/watch/secrets'],
    ['GET', '/api/v1/configmaps'],
    ['GET', '/api/v1/namespaces/shop/pods/../secrets'],
    ['GET', '/api/v1/namespaces/shop/pods/..%2Fsecrets'],
    ['GET', '/api/v1/namespaces/shop/pods/%2e%2e/log'],
    ['GET', '/api/v1/namespaces/../pods'],
    ['GET', `${POD}%2Fexec`],
    ['GET', `${POD}\\exec`],
    ['GET', `${POD}/exec#/log`],
    ['GET', `${POD}/exec?/log`],
    ['GET', `${POD}/log/../exec`],
    ['GET', '//api/v1/pods'],
    ['GET', '/api/v1/pods;/../secrets'],
    ['GET', `${POD}/log?insecureSkipTLSVerifyBackend=true`],
    ['GET', '/api/v1/nodes/a/proxy/exec/shop/web/app'],
    ['GET', '/api/v1/nodes/a:22/proxy/stats/summary'],
    ['GET', '/api/v1/nodes/a/proxy/stats/summary/../../pods'],
    ['GET', '/exec/shop/web/app', toKubelet],
    ['POST', '/run/shop/web/app', toKubelet],
    ['GET', '/pods', toKubelet],
    ['GET', '/stats/summary/../../configz', toKubelet],
    ['GET', '/stats/summary', { 'kubetide-node': '../namespaces/shop/secrets/db' }],
  ])('refuses %s %s', async (method, path, headers = {}) => {
    const received = () => [
      api.requests.filter(({ query }) => !query.watch).length,
      kubelets.a.requests.length,
    ];
    const before = received();
    expect(await send(method, path, headers)).toBe(403);
    expect(relay.logged.at(-1)).toMatchObject({ message: 'Refused a request', request: `${method} ${path}` });
    expect(received()).toEqual(before);
  });

  it('passes on no header of the server but those that choose a format', async () => {
    let received;
    const undo = api.intercept(
      /^\/version$/,
      ({ headers }, _response, proceed) => ((received = headers), proceed()),
    );
    const given = {
      'impersonate-user': 'admin',
      'x-remote-user': 'admin',
      authorization: 'Bearer other',
      accept: '*/*',
    };
    expect(await send('GET', '/version', { ...given, ':authority': 'elsewhere' })).toBe(200);
    undo();
    expect(received).toEqual({
      accept: '*/*',
      authorization: `Bearer ${api.token}`,
      connection: 'keep-alive',
      host: new URL(api.url).host,
      'user-agent': 'kubetide-relay',
    });
  });

  it('sends a request only to the address that the API server has for the node', async () => {
    const other = `127.0.0.1:${kubelets.b.nodeStatus.daemonEndpoints.kubeletEndpoint.Port}`;
    const [a, b] = [kubelets.a.requests.length, kubelets.b.connections];
    expect(await send('GET', '/stats/summary', { 'kubetide-node': 'a', ':authority': other })).toBe(200);
    expect(await send('GET', '/stats/summary', { 'kubetide-node': '127.0.0.1', ':authority': other })).toBe(
      502,
    );
    expect([kubelets.a.requests.length, kubelets.b.connections]).toEqual([a + 1, b]);
  });

  it('holds back a log that is not read, and nothing else', async () => {
    const chunk = Buffer.alloc(64 * 1024, 'line\n');
    let [sent, isBlocked, isClosed] = [0, false, false];
    const undo = api.intercept(/\/log$/, (_request, response) => {
      const write = () => {
        while (((sent += chunk.length), response.write(chunk)));
        isBlocked = true;
      };
      response.on('drain', write).on('close', () => (isClosed = true));
      write();
    });
    const body = await (
      await client()
    ).stream(`${POD}/log`, { timeoutMs: 10_000, signal: new AbortController().signal });
    await eventually(() => isBlocked);
    await fleet.rounds(2);
    expect(await cluster.status()).toMatchObject({ state: 'HEALTHY', nodesCollected: 3 });
    // Most of this waits in the kernel's buffers.
    expect(sent).toBeLessThan(20e6);
    body.destroy();
    await eventually(() => isClosed);
    undo();
  });

  it('never passes off a reply that was cut short as whole', async () => {
    const undo = api.intercept(/\/log$/, (_request, response) =>
      response.write('half', () => response.destroy()),
    );
    await expect((await client()).getText(`${POD}/log`, { timeoutMs: 10_000 })).rejects.toThrow(
      'was closed before',
    );
    undo();
  });

  it('misses no round when a second pod replaces it', async () => {
    const next = startRelay();
    await connected(next);
    await fleet.rounds(1);
    const old = await session();
    await Promise.all([relay.stop(), once(old, 'close')]);
    relay = next;
    await fleet.rounds(1);
    expect(await cluster.status()).toMatchObject({ state: 'HEALTHY', nodesCollected: 3 });
  });

  it('is disconnected when its token is replaced or revoked', async () => {
    ({ relayToken: token } = await mutate('clusterRelayTokenReplace'));
    await eventually(() =>
      relay.logged.some(({ cause }) => cause?.includes('does not accept KUBETIDE_RELAY_TOKEN')),
    );
    await connectedTo(0);
    await relay.stop();
    relay = startRelay();
    await connectedTo(1);
    expect(await mutate('clusterRelayTokenRevoke')).toEqual({ relayToken: null, userErrors: [] });
    await connectedTo(0);
    await relay.stop();
    expect((await relayStatus()).tokenRevoked).toBe(true);
    ({ relayToken: token } = await mutate('clusterRelayTokenReplace'));
  });

  it('is not collected from the wrong cluster, and gives way to one in the right cluster', async () => {
    const elsewhere = serviceAccount((await fleet.cluster('wrong')).api.connection);
    cleanups.push(elsewhere.remove);
    const wrong = startRelay(elsewhere.settings);
    await connected(wrong);
    await expect((await client()).get('/api/v1/pods', { timeoutMs: 10_000 })).rejects.toThrow(
      'different UID',
    );
    await fleet.rounds(1);
    expect((await cluster.status()).problems[0].message).toContain(
      'not in the cluster that was collected before',
    );
    await connected((relay = startRelay()));
    await fleet.rounds(1);
    expect(await cluster.status()).toMatchObject({ state: 'HEALTHY', nodesCollected: 3 });
    await wrong.stop();
  });

  it('goes through HTTPS_PROXY, trusts a private CA only if told to, and compresses', async () => {
    await relay.stop();
    const proxy = await FakeProxy.start();
    const gateway = createServer(await api.authority.issueForServer({ names: ['kubetide.test'] }), (socket) =>
      pipeline(socket, connect(new URL(fleet.app.url).port, '127.0.0.1'), socket, () => undefined),
    );
    await once(gateway.listen(0, '127.0.0.1'), 'listening');
    const saved = { ...process.env };
    Object.assign(process.env, { HTTPS_PROXY: proxy.url, NO_PROXY: 'none.test' });
    cleanups.push(() => {
      for (const name of ['HTTPS_PROXY', 'NO_PROXY']) process.env[name] = saved[name] ?? '';
      gateway.close();
      return proxy.stop();
    });

    const KUBETIDE_URL = `https://kubetide.test:${gateway.address().port}/`;
    const distrustful = startRelay({ KUBETIDE_URL });
    expect((await eventually(() => distrustful.logged[0])).cause).toMatch(/certificate/);
    await distrustful.stop();
    await connected((relay = startRelay({ KUBETIDE_URL, KUBETIDE_RELAY_CA: api.ca })));
    const text = 'a line of a log\n'.repeat(100_000);
    const undo = api.intercept(/\/log$/, (_request, response) => response.end(text));
    expect(await (await client()).getText(`${POD}/log`, { timeoutMs: 10_000 })).toBe(text);
    undo();
    expect(new Set(proxy.targets)).toEqual(new Set([new URL(KUBETIDE_URL).host]));
    expect(proxy.seen.length).toBeLessThan(text.length / 10);
  });

  it('loses its token when the cluster is given an address', async () => {
    await cluster.update({ connection: { relay: false, ...api.connection } });
    await eventually(() => relay.logged.some(({ cause }) => cause?.includes('does not accept')));
    expect(await cluster.get('authentication relay { tokenRevoked }')).toEqual({
      authentication: 'TOKEN',
      relay: null,
    });
  });
});

it('lists every problem with its settings, without their values', () => {
  const environment = {
    KUBETIDE_RELAY_TOKEN: 'short-secret',
    KUBETIDE_RELAY_CA: 'text',
    KUBETIDE_IN_CLUSTER_DIR: '/dev/null',
  };
  expect(readSettings({ url: 'http://kubetide.example' }, environment)).toEqual([
    expect.stringContaining('--allow-http'),
    expect.stringMatching(/^KUBETIDE_RELAY_TOKEN must have at least 32/),
    'KUBETIDE_IN_CLUSTER_SERVER is needed outside a pod',
    'KUBETIDE_RELAY_CA has no certificate in PEM form',
    expect.stringContaining("The relay needs the pod's ServiceAccount"),
  ]);
});

it('prints a manifest with the token, and makes no token if it cannot print one', async () => {
  operator.runsServerAt(fleet.app.url);
  const add = (url) =>
    operator.run(['cluster', 'add', '--relay', '--name', 'shop', '--relay-url', url, '--no-logs']);
  expect((await add('ftp://kubetide.test')).stderr).toContain('--relay-url must be the URL');
  const { stdout } = await add('kubetide.test/graphql');
  const [first] = /kubetide_relay_\w+/.exec(stdout);
  expect(stdout).toContain('- https://kubetide.test\n');
  expect(stdout).not.toMatch(/nodes\/proxy|pods\/log|service-account-token/);
  const replaced = await operator.run(['cluster', 'relay-token', 'shop', '--yes']);
  expect(/kubetide_relay_\w+/.exec(replaced.stdout)[0]).not.toBe(first);
  expect(replaced.stderr).toContain('a pod cannot reach');
  expect((await operator.run(['cluster', 'relay-token', 'shop', '--revoke', '--yes'])).stdout).toBe('');
  expect((await operator.run(['cluster', 'relay-token', 'edge', '--yes'])).stderr).toContain('has no relay');
});
