import { beforeAll, expect, test } from '@jest/globals';
import { resources } from '#core/processing';
import { download, scrape } from '../support/exports.js';
import { useFleets } from '../support/fleet.js';
import { MINUTE } from '../support/manual-clock.js';
import {
  compute,
  containerStats,
  disk,
  GIB,
  MIB,
  object,
  pod,
  podStats,
  traffic,
} from '../support/objects.js';

const startFleet = useFleets();
const NAME = 'prod "eu" \\ 1/2';
const PATH = encodeURIComponent(NAME);
let fleet, cluster, series;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  cluster = await fleet.cluster(NAME, { nodes: ['b'] });
  const network = {
    get network() {
      return traffic(fleet.clock.now(), { eth0: 4000, cali1: 900 });
    },
  };
  cluster.addNode('a', { override: network });
  cluster.api.apply(object('Deployment', 'web'));
  cluster.api.apply(pod('web', { owner: 'Deployment/web', requests: { cpu: '500m' } }));
  cluster.pods.a = (time) => [
    podStats('web', time, {
      cores: 0.25,
      override: { volume: [{ name: 'v', pvcRef: { name: 'data', namespace: 'shop' }, ...disk(time, GIB) }] },
    }),
    podStats('db-0', time, { uid: 'old', memory: 1 * MIB }),
    podStats('db-0', time, { uid: 'new', memory: 2 * MIB }),
  ];
  cluster.pods.b = (time) => [
    podStats('late', time - 5000, {
      override: {
        containers: [containerStats('main', time - 5000), { name: 'unread', ...compute(time, { cores: 0 }) }],
      },
    }),
  ];
  await cluster.register();
  await fleet.rounds(2);
  series = await scrape(fleet.app, PATH);
});

const find = (name, wanted = {}, among = series) =>
  among.filter(
    (one) =>
      one.name === `kubetide_${name}` &&
      Object.entries(wanted).every(([key, value]) => one.labels[key] === value),
  );
const values = (...args) => find(...args).map(({ value }) => value);
const sum = (name) => values(name).reduce((total, value) => total + value);

test('series have conventional names, base units and labels', () => {
  const web = { cluster: NAME, namespace: 'shop', pod: 'web', node: 'a', uid: 'uid-web' };
  expect(find('container_cpu_usage_cores', web)).toMatchObject([
    { labels: { ...web, container: 'main' }, value: 0.25 },
  ]);
  expect(find('pod_info', web)).toMatchObject([
    { labels: { workload: 'web', workload_type: 'deployment' }, value: 1 },
  ]);
  expect(values('pod_cpu_usage_of_request_ratio', web)).toEqual([0.5]);
  expect(values('workload_cpu_request_cores', { workload: 'web', workload_type: 'deployment' })).toEqual([
    0.5,
  ]);
  expect(values('claim_storage_used_bytes', { namespace: 'shop', persistentvolumeclaim: 'data' })).toEqual([
    GIB,
  ]);
  expect(values('pod_cpu_usage_cores', { pod: 'late' })).toEqual([0.1]);
});

test('a level adds up to the one above it, and an interface that repeats bytes is left out', () => {
  expect(sum('pod_memory_working_set_bytes')).toBe(sum('namespace_memory_working_set_bytes'));
  expect(sum('node_cpu_usage_cores')).toBe(sum('cluster_cpu_usage_cores'));
  expect(
    find('node_network_receive_bytes_total', { node: 'a' }).map(({ labels }) => labels.interface),
  ).toEqual(['eth0']);
});

test('the counter of CPU is in seconds, and a false zero is left out', () => {
  const time = fleet.clock.now() - 5000;
  expect(find('container_cpu_usage_seconds_total', { node: 'b' })).toMatchObject([
    { labels: { container: 'main' }, value: compute(time).cpu.usageCoreNanoSeconds / 1e9 },
  ]);
});

test('what is unknown is left out', () => {
  expect(find('pod_cpu_limit_cores')).toEqual([]);
  expect(series.filter(({ value }) => !Number.isFinite(value))).toEqual([]);
});

test('a recreated pod and its namesake are two series', () => {
  expect(values('pod_memory_working_set_bytes', { pod: 'db-0' }).sort()).toEqual([MIB, 2 * MIB]);
  expect(new Set(series.map(({ name, labels }) => JSON.stringify([name, labels]))).size).toBe(series.length);
});

test("a metric's lines follow its one heading, gzipped only if asked", async () => {
  const ask = (encoding) =>
    download(fleet.app, `/prometheus/${cluster.id}`, { headers: { 'accept-encoding': encoding } });
  const [plain, packed] = [await ask('identity'), await ask('gzip')];
  expect([plain, packed].map(({ headers }) => headers.get('content-encoding'))).toEqual([null, 'gzip']);
  const text = await plain.text();
  expect(await packed.text()).toBe(text);
  const families = [...text.matchAll(/# HELP (\w+) .+\n# TYPE \1 (\w+)\n(?:\1\{.*\n)+/g)];
  expect(families.map(([lines]) => lines).join('')).toBe(text);
  expect(new Set(families.map(([, name]) => name)).size).toBe(families.length);
  expect(families.filter(([, name, type]) => name.endsWith('_total') !== (type === 'counter'))).toEqual([]);
});

test('every declared figure ends in a unit that exports know, or is a ratio', () => {
  const unitless = resources
    .flatMap(({ series }) => series)
    .filter(
      ({ kind, name }) =>
        kind !== 'ratio' &&
        !/(Bytes|Cores|Seconds|PerSecond|Fraction|Pods|Gpus)$|^inodes|^restarts$/.test(name),
    );
  expect(unitless).toEqual([]);
});

test('a scrape can be of some levels', async () => {
  const levels = (await scrape(fleet.app, `${PATH}?level=namespace,NODE`)).map(
    ({ name }) => name.split('_')[1],
  );
  expect(new Set(levels)).toEqual(new Set(['namespace', 'node', 'collection']));
});

test.each([
  ['none', 404, 'No cluster has that name or id.'],
  [`${PATH}?level=rack`, 400, 'level must be one of'],
])('/prometheus/%s is refused', async (path, status, cause) => {
  const response = await download(fleet.app, `/prometheus/${path}`);
  expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(cause)]);
});

test('nothing stale is served: not of a node that fails, nor once rounds stop or are paused', async () => {
  const other = await fleet.cluster('failing', { nodes: ['a', 'b'] });
  await other.register();
  other.api.setSummary('b', () => ({}));
  await fleet.rounds();
  const partial = await scrape(fleet.app, 'failing');
  expect(find('node_cpu_usage_cores', {}, partial).map(({ labels }) => labels.node)).toEqual(['a']);
  expect(
    ['up', 'nodes_collected', 'nodes_expected'].flatMap((name) => values(`collection_${name}`, {}, partial)),
  ).toEqual([1, 1, 2]);

  const down = [
    { name: 'kubetide_collection_up', value: 0 },
    { name: 'kubetide_collection_last_success_timestamp_seconds', value: fleet.clock.now() / 1000 },
  ];
  await other.update({ enabled: false });
  expect(await scrape(fleet.app, 'failing')).toMatchObject(down);
  await fleet.collector.onModuleDestroy();
  fleet.clock.advance(3 * MINUTE);
  expect(await scrape(fleet.app, PATH)).toMatchObject(down);
});
