import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { runBuilt } from '../support/built-server.js';
import { eventually } from '../support/fleet.js';
import { serviceAccount, spawnRelay } from '../support/relay.js';
import { signedInSocket } from '../support/socket-client.js';
import { kubectl, Product } from './real-cluster.js';

const NAME = `kubetide-relay-test-${process.pid}`;
const MINUTES = 60_000;
const patiently = (condition) => eventually(condition, { timeoutMs: 2 * MINUTES, everyMs: 1000 });

/** The words before a command that run it where the node's own address can be reached. */
const besideNode = process.env.KUBETIDE_TEST_NODE_EXEC?.split(' ').filter(Boolean) ?? [];
const product = new Product();
let objects, account, relay, exit, bridge;

// The cluster's network has no route to the server. So a port in it leads, through a Unix socket, to the server's.
const LISTEN = `
  const net = require('node:net');
  const server = net.createServer((from) => require('node:stream').pipeline(from, net.connect(process.argv[1]), from, () => {}));
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

async function openRouteOut() {
  const path = join(product.dataDir, 'exit.sock');
  exit = createServer((from) => {
    const to = connect(new URL(product.server.url).port, '127.0.0.1');
    from
      .on('error', () => to.destroy())
      .pipe(to.on('error', () => from.destroy()))
      .pipe(from);
  });
  await once(exit.listen(path), 'listening');
  const [command, ...args] = [...besideNode, process.execPath, '-e', LISTEN, path];
  bridge = spawn(command, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  return `http://127.0.0.1:${parseInt(await once(bridge.stdout, 'data'))}`;
}

const asList = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const ofKind = (wanted) => objects.find(({ kind }) => kind === wanted);

beforeAll(async () => {
  await product.start();
  const { stdout } = await runBuilt([
    'cluster',
    'add',
    '--relay',
    '--name',
    'real',
    '--data-dir',
    product.dataDir,
  ]);
  const { token } = parseAllDocuments(stdout)
    .find((each) => each.get('kind') === 'Secret')
    .toJS().stringData;
  // Renamed, so that it cannot clash with another test's use of the manifest.
  objects = parseAllDocuments(stdout.replace(/(name|namespace): kubetide(-relay)?$/gim, `$1: ${NAME}`)).map(
    (each) => each.toJS(),
  );
  kubectl(['apply', '-f', '-'], asList(objects.filter(({ kind }) => kind !== 'Deployment')));

  const config = (path) =>
    kubectl(['config', 'view', '--minify', '--flatten', '-o', `jsonpath={.clusters[0].cluster.${path}}`]);
  account = serviceAccount({
    server: config('server'),
    token: kubectl(['create', 'token', NAME, '-n', NAME]),
    certificateAuthority: Buffer.from(config('certificate-authority-data'), 'base64'),
  });
  relay = spawnRelay(await openRouteOut(), { ...account.settings, KUBETIDE_RELAY_TOKEN: token }, besideNode);
  await patiently(async () => (await product.get('collection { state }')).collection.state === 'HEALTHY');
}, 3 * MINUTES);

afterAll(async () => {
  await relay?.stop();
  bridge?.kill();
  exit?.close();
  account?.remove();
  if (objects) kubectl(['delete', '--ignore-not-found', '--wait=false', '-f', '-'], asList(objects));
  await product.remove();
});

test('the Deployment is valid, and meets the restricted Pod Security Standard', () => {
  kubectl(['label', 'namespace', NAME, 'pod-security.kubernetes.io/warn=restricted']);
  const apply = ['apply', '--dry-run=server', '--warnings-as-errors', '-f', '-'];
  expect(kubectl(apply, JSON.stringify(ofKind('Deployment')))).toContain('created');
});

test('the connection test passes, with a role that lacks nodes/proxy', async () => {
  const { clusterConnectionTest } = await product.server.query(
    'mutation ($id: ID) { clusterConnectionTest(id: $id) { report { ok allowedSources checks { name ok } } } }',
    await product.get('id'),
  );
  const { checks, ...report } = clusterConnectionTest.report;
  expect(report).toEqual({ ok: true, allowedSources: ['KUBELET'] });
  expect(checks.filter(({ ok }) => !ok)).toEqual([]);
  expect(checks.map(({ name }) => name)).toEqual(expect.arrayContaining(['Identity', 'cAdvisor metrics']));
});

test(
  "the talker's log is followed live, each line once",
  async () => {
    const client = await signedInSocket(product.server.url, product.server.key);
    const following = client.start(`subscription {
      logs(clusterId: ${(await product.get('id')).id}, namespace: "known", workloadKind: "Deployment", workload: "talker", tail: 3, contains: " ok ") {
        lines { text } problems { message } } }`);
    await patiently(() => following.results().length >= 4);
    client.socket.close();

    const events = following.results().map(({ data }) => data.logs);
    const texts = events.flatMap(({ lines }) => lines).map(({ text }) => text);
    const first = Number(/\d+/.exec(texts[0]));
    expect(texts.length).toBeGreaterThan(3);
    expect(texts).toEqual(texts.map((_, n) => `line ${first + n} ok <b>é</b>`));
    expect(events.flatMap(({ problems }) => problems)).toEqual([]);
  },
  3 * MINUTES,
);

test(
  "burner's 0.1 cores and its throttling are collected, and nothing that the server asks is refused",
  async () => {
    const cpu = await patiently(async () => {
      const { metrics } =
        await product.get(`metrics(level: POD, filter: { namespace: "known", workload: "burner" }) {
        items { cpu { usageCores { average measuredSeconds } requestCores { latest } throttledFraction { max } } } }`);
      const cpu = metrics.items[0]?.cpu;
      // Long enough for the kubelet's whole-second timestamps to average out.
      return cpu?.usageCores.measuredSeconds >= 50 && cpu.throttledFraction.max !== null && cpu;
    });
    expect(cpu.usageCores.average).toBeGreaterThan(0.085);
    expect(cpu.usageCores.average).toBeLessThan(0.115);
    expect(cpu.requestCores.latest).toBe(0.05);
    expect(cpu.throttledFraction.max).toBeGreaterThan(0);

    const cluster = await product.get(`collection { state warnings } events { items { reason } }
      services { items { name } } nodePools { removableNodes } timeline { items { kind } }`);
    expect(cluster.collection).toEqual({ state: 'HEALTHY', warnings: [] });
    expect(cluster.services.items).toContainEqual({ name: 'kubernetes' });
    expect(relay.lines.filter((line) => line.includes('Refused'))).toEqual([]);
  },
  3 * MINUTES,
);

test(
  'a container that dies becomes an incident, with its last words',
  async () => {
    const logs = await patiently(async () => {
      const { incidents } = await product.server.query('{ incidents { items { logs { text } } } }');
      return JSON.stringify(incidents.items).includes('fatal') && JSON.stringify(incidents.items);
    });
    expect(logs).toContain('fatal: giving up');
  },
  3 * MINUTES,
);
