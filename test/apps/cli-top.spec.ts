import { beforeEach, expect, test } from '@jest/globals';
import { cells, useOperator } from '../support/cli.js';
import { sendStatus } from '../support/fake-api-server.js';
import { cgroupPath } from '../support/fake-cadvisor.js';
import { iso, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { disk, GIB, MIB, pod, podStats, summary } from '../support/objects.js';

const startFleet = useFleets();
const operator = useOperator();
const names = async (args) => (await operator.json(args)).map(({ name }) => name);
let fleet, prod;

beforeEach(async () => {
  fleet = await startFleet();
  operator.runsServerAt(fleet.app.url);
  prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  const web = {
    labels: { app: 'web' },
    owner: 'StatefulSet/web',
    requests: { cpu: '500m' },
    limits: { memory: '1Gi' },
  };
  prod.api.apply(pod('web-0', web));
  prod.api.apply(pod('db', { namespace: 'data', node: 'b' }));
  prod.pods.a = (time) => [podStats('web-0', time, { cores: 0.25, memory: 65 * MIB })];
  prod.pods.b = (time) => [podStats('db', time, { namespace: 'data', cores: 0.1, memory: 900 * MIB })];
  await prod.register({ labels: [{ key: 'env', value: 'prod' }] });
});

async function addStaging() {
  const staging = await fleet.cluster('staging');
  staging.pods.a = (time) => [podStats('cache', time, { cores: 0.2 })];
  await staging.register();
  return staging;
}

test("tables are in Kubernetes' units, with a dash for what is unknown", async () => {
  const { code, stdout, stderr } = await operator.run('top pods');
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(cells(stdout).slice(0, 2)).toEqual([
    [
      'NAMESPACE',
      'NAME',
      'CPU',
      'CPU-REQUEST',
      'MEMORY',
      'MEMORY-LIMIT',
      'DISK',
      'NET-IN',
      'NET-OUT',
      'STATUS',
    ],
    ['shop', 'web-0', '250m', '500m', '65Mi', '1024Mi', '5Mi', '-', '-', 'NotReady'],
  ]);
  await fleet.rounds();
  expect(cells((await operator.run('top no a --no-headers')).stdout)).toEqual([
    ['a', '1000m', '25%', '500m', '2048Mi', '25%', '0Ki', '25600Mi', '25%', '10kB/s', '5000B/s'],
  ]);
  expect(cells((await operator.run('top workloads -n shop')).stdout)[1].slice(0, 3)).toEqual([
    'StatefulSet',
    'web',
    '250m',
  ]);
});

test('DISK% counts reserved blocks, as df and the alerts do', async () => {
  prod.api.setSummary('a', () => {
    const time = fleet.clock.now();
    return summary(time, [], { override: { fs: disk(time, 89 * GIB, { availableBytes: 6 * GIB }) } });
  });
  await fleet.rounds();
  expect(await operator.json('top no a')).toMatchObject([{ diskOfCapacity: 0.94 }]);
});

test('JSON and CSV have raw numbers and nulls', async () => {
  expect(await operator.json('top po -l app=web')).toMatchObject([
    {
      cluster: 'prod',
      node: 'a',
      cpuCores: 0.25,
      memoryBytes: 65 * MIB,
      receiveBytesPerSecond: null,
      measuredAt: iso(0),
    },
  ]);
  const [header, row] = (await operator.run('top po -o csv')).stdout.split('\n');
  expect(header).toMatch(/^cluster,namespace,name,node,workload,cpuCores,/);
  expect(row).toBe(
    `prod,shop,web-0,a,web,0.25,0.5,${65 * MIB},${1024 * MIB},${5 * MIB},,,${iso(0)},NotReady`,
  );
  expect(await operator.run('top po -n none -o json')).toEqual({
    code: 0,
    stdout: '[]\n',
    stderr: 'No pods were found.\n',
  });
});

test('sorting, limits and filters hold across clusters', async () => {
  await addStaging();
  expect(cells((await operator.run('top pods')).stdout).map(([cluster]) => cluster)).toEqual([
    'CLUSTER',
    'prod',
    'staging',
    'prod',
  ]);
  expect(await names('top pods --limit 2')).toEqual(['web-0', 'cache']);
  expect(await names('top pods --sort memory --limit 1')).toEqual(['db']);
  expect(await names('top pods --sort-by=name -n data -A')).toEqual(['db', 'web-0', 'cache']);
  expect(await names('top pods --cluster STAGING')).toEqual(['cache']);
  expect(await names('top pods -n data')).toEqual(['db']);
});

test('throttling and disk IO are shown with --wide, or when sorted by', async () => {
  const counters = (uid, throttled) => () => {
    const time = fleet.clock.now();
    const seconds = (time - T0) / 1000;
    const devices = { '/dev/sda': { writeBytes: 500 * seconds } };
    const own = { time, cacheBytes: 0, devices, periods: 5 * seconds, throttledPeriods: throttled * seconds };
    return [{ id: cgroupPath(uid, 'c1'), labels: { container: 'main' }, ...own }];
  };
  prod.api.cgroups = { a: counters('uid-web-0', 1), b: counters('uid-db', 3) };
  await fleet.rounds(4);
  const lastMetrics = async (flags, count) =>
    cells((await operator.run(`top containers ${flags}`)).stdout).map((row) => row.slice(-count - 1, -1));
  expect(await lastMetrics('--sort throttled', 1)).toEqual([['THROTTLED'], ['60%'], ['20%']]);
  expect((await lastMetrics('--wide', 4))[1]).toEqual(['20%', '0B/s', '500B/s', '-']);
  expect(await operator.json('top containers --sort throttled --last 1h --limit 1')).toMatchObject([
    { pod: 'db', throttledFractionAverage: 0.6 },
  ]);
});

test('containers have their pod, and no network columns', async () => {
  const [header, first] = cells((await operator.run('top containers')).stdout);
  expect(header).toEqual([
    'NAMESPACE',
    'POD',
    'NAME',
    'CPU',
    'CPU-REQUEST',
    'MEMORY',
    'MEMORY-LIMIT',
    'DISK',
    'STATUS',
  ]);
  expect(first.slice(0, 7)).toEqual(['shop', 'web-0', 'main', '250m', '500m', '65Mi', '1024Mi']);
  for (const flags of ['--pod web-0', '--node a', '-n shop', '-l app=web', '--last 1h --limit 1'])
    expect(await operator.json(`top containers ${flags}`)).toMatchObject([{ pod: 'web-0', node: 'a' }]);
});

test('--node and --cluster-selector narrow the rows', async () => {
  await addStaging();
  expect(await names('top pods --node b')).toEqual(['db']);
  expect(await names('top nodes --node a --cluster-selector env=prod')).toEqual(['a']);
  expect(await names('top pods --cluster-selector env!=prod')).toEqual(['cache']);
  expect(await operator.run('top pods --cluster-selector env=none')).toEqual({
    code: 0,
    stdout: '',
    stderr: 'No cluster matches.\n',
  });
});

test('--from and --to cover that time alone, in the given time zone', async () => {
  await fleet.rounds();
  prod.pods.a = (time) => [podStats('web-0', time, { memory: 135 * MIB })];
  prod.pods.b = () => [];
  await prod.change((api) => api.remove('Pod', 'data', 'db'));
  await fleet.rounds(2);
  expect(await operator.json(`top pods --from ${iso(0)} --to ${iso(2)} --sort memory`)).toMatchObject([
    { name: 'db', state: 'stopped' },
    { name: 'web-0', memoryBytesPeak: 65 * MIB },
  ]);
  const inTokyo = iso(3 + 9 * 60).slice(0, 16);
  expect(await operator.json(`top pods --from ${inTokyo} --time-zone Asia/Tokyo`)).toMatchObject([
    { name: 'web-0', memoryBytesAverage: 135 * MIB },
  ]);
  for (const flags of [
    `--to ${iso(1)}`,
    '--from noon',
    `--from ${iso(2)} --to ${iso(1)}`,
    `--last 1h --from ${iso(0)}`,
  ])
    expect(await operator.run(`top pods ${flags}`)).toMatchObject({ code: 2, stdout: '' });
});

test('more rows than a page holds are all listed', async () => {
  prod.pods.b = (time) => Array.from({ length: 1001 }, (_, index) => podStats(`p${index}`, time));
  await fleet.rounds();
  expect(new Set(await names('top pods')).size).toBe(1003);
});

test('--last gives average and peak, and what has gone', async () => {
  prod.pods.a = (time) => [podStats('web-0', time, { cores: 0.25, memory: 135 * MIB })];
  prod.pods.b = () => [];
  await prod.change((api) => api.remove('Pod', 'data', 'db'));
  await fleet.rounds();
  expect(await names('top pods')).toEqual(['web-0']);
  expect(await operator.json('top pods --last 24h --sort memory-peak')).toMatchObject([
    { name: 'db', state: 'stopped' },
    { name: 'web-0', state: 'alive', memoryBytesAverage: 100 * MIB, memoryBytesPeak: 135 * MIB },
  ]);
});

test('the figures of a node that cannot be read are not shown as current', async () => {
  prod.api.intercept(/nodes\/a\/proxy/, (_, response) => sendStatus(response, 503, 'kubelet down'));
  await fleet.rounds();
  expect(await operator.json('top pods')).toMatchObject([
    { name: 'db', cpuCores: 0.1 },
    { name: 'web-0', cpuCores: null },
  ]);
  expect(await names('top pods --limit 1')).toEqual(['db']);
  expect(await operator.run('top nodes')).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/prod lacks current metrics for 1 node.*Node a:/),
  });
});

test('nor are those of an unreachable or paused cluster, or old ones', async () => {
  const staging = await addStaging();
  await prod.api.stop();
  await fleet.rounds();
  const { code, stdout, stderr } = await operator.run('top pods --no-headers');
  expect([code, cells(stdout).map(([, , name]) => name)]).toEqual([4, ['cache']]);
  expect(stderr).toMatch(/prod has no current metrics; --last/);
  expect(await names('top pods --last 1h')).toEqual(['web-0', 'cache', 'db']);

  fleet.clock.advance(5 * MINUTE);
  expect(await operator.run('top pods --cluster staging')).toMatchObject({
    code: 4,
    stdout: '',
    stderr: expect.stringContaining('No round is being stored'),
  });
  await staging.update({ enabled: false });
  expect(await operator.run('top pods --cluster staging')).toMatchObject({
    code: 4,
    stdout: '',
    stderr: expect.stringContaining('paused'),
  });
});

test('bad arguments are named', async () => {
  for (const [args, code, message] of [
    ['top pods --last 24', 2, /with a unit/],
    ['top pods --sort size', 2, /one of: name, cpu,/],
    ['top pods --sort restarts', 2, /needs a time range/],
    ['top pods --limit 0', 2, /above 0/],
    ['top pods -o yaml', 2, /table, json, csv/],
    ['top pods -l ((', 2, /labelSelector/],
    ['top nodes -n shop', 2, /unknown option/],
    ['top pods --cluster nope', 1, /No cluster is named "nope"/],
  ])
    expect(await operator.run(args)).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
});

test('cluster list and cluster test say what is wrong', async () => {
  const staging = await addStaging();
  expect(await names('cluster list -l env=prod')).toEqual(['prod']);
  expect((await operator.run('cluster test')).code).toBe(0);
  await staging.api.stop();
  await fleet.rounds();

  const { stdout, stderr } = await operator.run('cluster ls --no-headers');
  expect(cells(stdout)).toEqual([
    ['prod', 'HEALTHY', '2', '0', 'API_PROXY', prod.api.url, 'env=prod'],
    ['staging', 'FAILING', '0', '1', 'API_PROXY', staging.api.url, '-'],
  ]);
  expect(stderr).toMatch(/^staging: .*refused/);
  expect(await operator.run('cluster test')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/prod +Metrics +passed[^]*staging +Reachability +failed/),
    stderr: expect.stringMatching(/Remedy: [^]*cannot be collected from staging\.\n$/),
  });
});

test('cluster update sets how often cAdvisor is read', async () => {
  expect((await operator.run('cluster update prod --cadvisor sometimes')).stderr).toContain('Choose auto,');
  expect((await operator.run('cluster update prod --cadvisor every-5-minutes')).stdout).toBe(
    'Updated "prod".\n',
  );
  expect(await prod.get('cadvisor')).toEqual({ cadvisor: 'EVERY_5_MINUTES' });
});

test('cluster remove asks, and tells how to delete the account', async () => {
  expect((await operator.run('cluster remove prod')).code).toBe(2);
  expect(await operator.run('cluster remove prod', { typed: 'no\n' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('all its history'),
  });
  expect(await names('cluster list')).toEqual(['prod']);
  expect(await operator.run('cluster rm prod --yes')).toMatchObject({
    code: 0,
    stdout: 'Removed "prod".\n',
    stderr: expect.stringContaining('kubectl delete'),
  });
  expect(await names('cluster list')).toEqual([]);
});
