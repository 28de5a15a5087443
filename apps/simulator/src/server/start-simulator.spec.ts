import { once } from 'node:events';
import { get as httpsGet } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { kinds, KubeClient, listPages, summaryPath, WatchedList } from '#platform/kubernetes';
import { eventually } from '../../../../test/support/fleet.js';
import { SimulatedCluster, startSimulator } from '../index.js';
import { DAY, HOUR, MINUTE } from '../model/units.js';

const T0 = Date.parse('2026-03-02T10:00:00Z');
const OPTIONS = { timeoutMs: 30_000 };
const cluster = new SimulatedCluster({ name: 'prod', seed: 1, nodes: 3 });
const stuck = new SimulatedCluster({ name: 'stuck', seed: 1, nodes: 1 });
const [node] = cluster.nodeNames;
const replicaWith = (quirk) => cluster.topology.replicas.find(({ workload }) => workload.quirk === quirk);
let simulator, client, now;

beforeAll(async () => {
  simulator = await startSimulator({
    clusters: [cluster, stuck],
    hanging: ['stuck'],
    now: () => now,
    sampleTime: (time) => time - (time % MINUTE),
  });
  client = new KubeClient(simulator.connectionOf('prod'));
});
beforeEach(() => {
  now = T0;
});
afterAll(() => simulator.stop());

const get = (path, query = {}, options = {}) => client.get(path, { ...OPTIONS, query, ...options });
const names = async (path, query) => (await get(path, query)).items.map(({ metadata }) => metadata.name);
const stream = (path, query) =>
  client.stream(path, { ...OPTIONS, query, signal: new AbortController().signal });
const text = async (path, query = {}) => (await (await stream(path, query)).toArray()).join('');

test("refuses another cluster's token, unknown paths, bad selectors and writes", async () => {
  const stranger = new KubeClient({
    ...simulator.connectionOf('prod'),
    token: simulator.connectionOf('stuck').token,
  });
  await expect(stranger.get('/version', OPTIONS)).rejects.toMatchObject({ status: 401 });
  await expect(get('/api/v1/secrets')).rejects.toMatchObject({ status: 404 });
  await expect(get(summaryPath('nowhere'))).rejects.toMatchObject({ status: 404 });
  await expect(get(kinds.Pod.path, { labelSelector: 'a in' })).rejects.toMatchObject({ status: 400 });
  await expect(get(kinds.Pod.path, { continue: 'x' })).rejects.toMatchObject({ status: 400 });
  await expect(client.post(kinds.Pod.path, {}, OPTIONS)).rejects.toMatchObject({ status: 405 });
});

test('says how many objects remain, unless the list has a selector', async () => {
  const { length } = await names(kinds.Pod.path);
  const first = (await get(kinds.Pod.path, { limit: 2 })).metadata;
  const second = (await get(kinds.Pod.path, { limit: 3, continue: first.continue })).metadata;
  expect([first.remainingItemCount, second.remainingItemCount]).toEqual([length - 2, length - 5]);
  const selected = (await get(kinds.Pod.path, { limit: 2, labelSelector: 'app' })).metadata;
  expect(Object.keys(selected)).toEqual(['resourceVersion', 'continue']);
});

test('serves the same moment to every reader in a slot', async () => {
  now = T0 + MINUTE / 2;
  expect(await get(summaryPath(node))).toEqual(cluster.summary(node, T0));
  const path = simulator.metricsUrl('prod', node).replace(simulator.connectionOf('prod').server, '');
  expect(await text(path)).toBe(cluster.prometheusText(node, T0));
});

test("compresses cAdvisor's reply only for a client that accepts gzip", async () => {
  const { token, certificateAuthority: ca } = simulator.connectionOf('prod');
  const read = async (encoding) => {
    const headers = { authorization: `Bearer ${token}`, 'accept-encoding': encoding };
    const [response] = await once(
      httpsGet(`${simulator.metricsUrl('prod', node)}/cadvisor`, { ca, headers }),
      'response',
    );
    return buffer(response);
  };
  const expected = cluster.cadvisorText(node, T0);
  expect(expected.equals(await read('identity'))).toBe(true);
  expect(expected.equals(gunzipSync(await read('gzip')))).toBe(true);
});

test('watches Warning events, whose repeats raise their count', async () => {
  const events = await stream(kinds.Event.path, {
    watch: true,
    resourceVersion: T0,
    fieldSelector: 'type=Warning,reason=FailedScheduling',
  });
  const [before] = (await get(kinds.Event.path, { fieldSelector: 'reason=FailedScheduling' })).items;
  now += 5 * MINUTE;
  const [line] = await events.take(1).toArray();
  expect(JSON.parse(line)).toMatchObject({
    type: 'MODIFIED',
    object: { metadata: { uid: before.metadata.uid }, count: before.count + 1 },
  });
});

test("leaves a hanging cluster's summaries unanswered, and its API working", async () => {
  const hanging = new KubeClient(simulator.connectionOf('stuck'));
  expect((await hanging.get(kinds.Node.path, OPTIONS)).items).toHaveLength(1);
  await expect(hanging.get(summaryPath(stuck.nodeNames[0]), { timeoutMs: 300 })).rejects.toMatchObject({
    kind: 'timeout',
  });
});

test('shows a failing node as unreachable and not Ready, with an Event', async () => {
  now = cluster.topology.nodes[0].nextChange(T0) + MINUTE;
  await expect(get(summaryPath(node))).rejects.toMatchObject({ status: 503 });
  expect((await get(`${kinds.Node.path}/${node}`)).status.conditions.at(-1)).toMatchObject({
    type: 'Ready',
    status: 'Unknown',
  });
  expect((await get(kinds.Event.path, { fieldSelector: `involvedObject.name=${node}` })).items).toMatchObject(
    [{ reason: 'NodeNotReady' }],
  );
});

test('lists one moment page by page, while time passes', async () => {
  const all = await names(kinds.Pod.path);
  const paged = [];
  for await (const { items } of listPages(client, kinds.Pod.path, { ...OPTIONS, query: { limit: 7 } })) {
    expect(items.length).toBeLessThanOrEqual(7);
    paged.push(...items.map(({ metadata }) => metadata.name));
    now += DAY;
  }
  expect(all.length).toBeGreaterThan(90);
  expect(paged).toEqual(all);
});

test('selects by namespace, label and field, and gives metadata alone when asked', async () => {
  expect(
    await names('/api/v1/namespaces/orders/pods', {
      labelSelector: 'app in (postgres)',
      fieldSelector: 'metadata.name!=postgres-1',
    }),
  ).toEqual(['postgres-0']);
  expect(await names(kinds.Pod.path, { fieldSelector: 'status.phase=Pending' })).toEqual([
    expect.stringMatching(/^model-trainer-/),
  ]);
  const onNode = await names(kinds.Pod.path, { fieldSelector: `spec.nodeName=${node},status.phase=Running` });
  expect(onNode.sort()).toEqual(
    cluster
      .summary(node, T0)
      .pods.map(({ podRef }) => podRef.name)
      .sort(),
  );

  const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
  const { items } = await get('/api/v1/namespaces/shop/services', {}, { accept });
  expect(Object.keys(items[0])).toEqual(['kind', 'apiVersion', 'metadata']);
});

test.each(Object.keys(kinds))('keeps a watch of each %s equal to a fresh list', async (name) => {
  const trim = ({ metadata, ...rest }) => JSON.stringify({ ...rest, ...metadata, resourceVersion: null });
  const watched = new WatchedList({ client, kind: kinds[name], trim });
  watched.start();
  try {
    await watched.attempted;
    const outage = cluster.topology.nodes[0].nextChange(T0 + 9 * DAY);
    for (now of [T0 + 10 * MINUTE, T0 + 5 * HOUR, T0 + 9 * DAY, outage + MINUTE]) {
      const listed = (await get(kinds[name].path)).items.map(trim).sort();
      await eventually(() => String([...watched.items.values()].sort()) === String(listed));
    }
    expect(watched.items.size).toBeGreaterThan(0);
    expect(watched.error).toBeNull();
  } finally {
    await watched.stop();
  }
});

test('reports an OOM kill in the status of its pod', async () => {
  const { name, runs, workload } = replicaWith('leaks').podAt(T0);
  now = runs.nextAfter(T0) + MINUTE;
  const { status } = await get(`/api/v1/namespaces/${workload.namespace}/pods/${name}`);
  expect(status.containerStatuses[0].lastState.terminated).toMatchObject({
    reason: 'OOMKilled',
    exitCode: 137,
  });
});

test('serves the tail of a log, the log before a crash, and follows one to its end', async () => {
  const { name, runs, workload } = replicaWith('crashes').podAt(T0);
  const path = `/api/v1/namespaces/${workload.namespace}/pods/${name}/log`;
  const container = workload.name;
  await expect(text(path)).rejects.toMatchObject({ status: 400 });
  expect(await text(path, { container, tailLines: 2, timestamps: true })).toMatch(
    /^(2026-\S+Z level=.*\n){2}$/,
  );

  const followed = await stream(path, { container, follow: true, tailLines: 0 });
  now = runs.nextAfter(T0) + MINUTE;
  expect((await followed.toArray()).join('')).toMatch(/level=fatal.*\n$/);
  expect(await text(path, { container, previous: true, tailLines: 1 })).toMatch(/^level=fatal/);
  expect(await text(path, { container })).toMatch(/^level=info msg="started"/);
});
