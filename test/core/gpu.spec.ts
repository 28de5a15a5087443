import { beforeAll, describe, expect, test } from '@jest/globals';
import { mapValues, sumBy } from 'es-toolkit';
import { alertingOf } from '../support/alerting.js';
import { useOperator } from '../support/cli.js';
import { scrape } from '../support/exports.js';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { node, pod, podStats } from '../support/objects.js';
import { HOUR, upkeep } from '../support/past.js';
import { simulatedPast } from '../support/simulated-past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const operator = useOperator();
const GPU = 'nvidia.com/gpu';

function gpuNode(name, count, labels = {}) {
  const object = node(name, { labels });
  for (const list of [object.status.capacity, object.status.allocatable]) list[GPU] = `${count}`;
  return object;
}

const gpuPod = (name, count, options = {}) =>
  pod(name, { node: 'b', limits: { [GPU]: `${count}` }, ...options });

/** By component name, one statistic of one GPU series. */
async function gpus(cluster, level, field = 'requestGpus', statistic = 'values') {
  return mapValues(
    await cluster.metrics(level, `gpu { ${field} { ${statistic} } }`),
    ({ gpu }) => gpu[field][statistic],
  );
}

/** Node `a` has no GPU, and runs shop/web. Node `b` runs `ml/train` for as long as `reported` has it. */
async function collecting(objects, options = {}) {
  const fleet = await startFleet(options);
  const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  for (const each of [pod('web', { requests: { cpu: '3', memory: '2Gi' } }), ...objects])
    prod.api.apply(each);
  const reported = ['train'];
  prod.pods.a = (time) => [podStats('web', time)];
  prod.pods.b = (time) => reported.map((name) => podStats(name, time, { namespace: 'ml' }));
  return { fleet, prod, reported };
}

describe('a node with two time-sliced GPUs', () => {
  let fleet, prod;
  beforeAll(async () => {
    const ml = { namespace: 'ml', owner: 'StatefulSet/train' };
    const waiting = gpuPod('crashing', 1, ml);
    waiting.status.containerStatuses = [{ name: 'main', restartCount: 3, state: { waiting: {} } }];
    ({ fleet, prod } = await collecting(
      [
        gpuNode('b', 4, { [`${GPU}.replicas`]: '2' }),
        gpuPod('train', 2, ml),
        waiting,
        gpuPod('done', 1, { ...ml, phase: 'Succeeded' }),
        gpuPod('unscheduled', 4, { ...ml, phase: 'Pending', node: null }),
      ],
      { keep: true },
    ));
    await prod.register();
  });

  test('counts the pods that hold them at every level, even one that is not running', async () => {
    expect(await gpus(prod, 'CLUSTER')).toEqual({ prod: [1.5] });
    expect(await gpus(prod, 'CLUSTER', 'allocatableGpus')).toEqual({ prod: [2] });
    expect(await gpus(prod, 'NODE', 'requestOfAllocatable')).toEqual({ a: [null], b: [0.75] });
    expect(await gpus(prod, 'NAMESPACE')).toEqual({ ml: [1.5], shop: [0] });
    expect(await gpus(prod, 'WORKLOAD')).toEqual({ train: [1.5], web: [0] });
    expect(await gpus(prod, 'POD')).toMatchObject({ train: [1], web: [null], unscheduled: [null] });
    const { metrics } =
      await prod.get(`metrics(level: CONTAINER, range: ${SO_FAR}, rankBy: { metric: GPU_REQUEST_GPUS }, first: 1) {
      items { component { pod } gpu { requestGpus { latest } } } }`);
    expect(metrics.items).toEqual([{ component: { pod: 'train' }, gpu: { requestGpus: { latest: 1 } } }]);
  });

  test('is exported to Prometheus', async () => {
    const samples = await scrape(fleet.app, 'prod?level=node');
    const lines = samples
      .filter(({ name }) => name.includes('_gpu_'))
      .map(({ name, labels, value }) => `${name} ${labels.node} ${value}`);
    expect(lines).toEqual([
      'kubetide_node_gpu_request_gpus b 1.5',
      'kubetide_node_gpu_allocatable_gpus b 2',
      'kubetide_node_gpu_request_of_allocatable_ratio b 0.75',
    ]);
  });

  test('is in top, beside the requests of CPU and memory', async () => {
    operator.runsServerAt(fleet.app.url);
    expect(await operator.json('top nodes --wide --sort gpu')).toMatchObject([
      {
        name: 'b',
        requestGpus: 1.5,
        allocatableGpus: 2,
        gpuRequestOfAllocatable: 0.75,
        cpuRequestOfAllocatable: 0,
      },
      { name: 'a', requestGpus: null, cpuRequestOfAllocatable: 0.75, memoryRequestOfAllocatable: 0.25 },
    ]);
    const { stdout } = await operator.run('top workloads --sort gpu --limit 1');
    expect(stdout).toMatch(/ GPU\nml .* train .* 1\.5\n$/);
  });
});

test('nothing is stored before the first GPU, and having none is 0 after it, even across a restart', async () => {
  const { fleet, prod, reported } = await collecting([]);
  const alerting = alertingOf(fleet);
  for (const level of ['NODE', 'CLUSTER'])
    await alerting.create({ name: level, level, metric: 'GPU_REQUEST_OF_ALLOCATABLE', threshold: 0.9 });
  await alerting.create({ name: 'CPU', level: 'NODE', metric: 'CPU_REQUEST_OF_ALLOCATABLE', threshold: 0.7 });
  reported.pop();
  await prod.register();
  expect(await sql(fleet.databaseUrl, 'SELECT shard FROM gpu_frame')).toEqual([]);

  const train = gpuPod('train', 2, { namespace: 'ml' });
  await prod.change((api) => [gpuNode('b', 2), train].forEach((each) => api.apply(each)));
  reported.push('train');
  await fleet.rounds();
  const firing = async () =>
    (await alerting.alerts('summary', 'states: [FIRING]')).map(({ summary }) => summary).sort();
  const cpuAlert = expect.stringMatching(/a: CPU request of allocatable is 75%, above 70%$/);
  const gpuAlert = expect.stringMatching(/GPU request of allocatable is 100%, above 90%$/);
  expect(await firing()).toEqual([gpuAlert, cpuAlert, gpuAlert]);

  await fleet.app.stop();
  for (const each of [node('b'), { ...train, status: { phase: 'Succeeded' } }]) prod.api.apply(each);
  fleet.clock.advance(MINUTE);
  await fleet.start();
  expect(await gpus(prod, 'NODE', 'allocatableGpus')).toEqual({ a: [null, null, null], b: [null, 2, 0] });
  expect(await gpus(prod, 'NAMESPACE')).toEqual({ ml: [null, 2, 0], shop: [null, 0, 0] });

  await fleet.app.stop();
  prod.api.remove('Node', '', 'b');
  fleet.clock.advance(MINUTE);
  await fleet.start();
  expect(await gpus(prod, 'CLUSTER', 'allocatableGpus')).toEqual({ prod: [null, 2, 0, 0] });
  await fleet.rounds(3);
  expect(await firing()).toEqual([cpuAlert]);
});

test('requests are unknown, not 0, while the pods cannot be listed', async () => {
  const { prod } = await collecting([gpuNode('b', 2), gpuPod('train', 2, { namespace: 'ml' })]);
  prod.api.forbid('pods');
  await prod.register();
  expect(await gpus(prod, 'CLUSTER', 'allocatableGpus')).toEqual({ prod: [2] });
  expect(await gpus(prod, 'CLUSTER')).toEqual({ prod: [null] });
  expect(await gpus(prod, 'NAMESPACE')).toEqual({ ml: [null], shop: [null] });
});

test('GPU-seconds are the same at every level, from samples and from rollups', async () => {
  const fleet = await startFleet();
  const options = { name: 'past', seed: 1, nodes: 1, podsPerNode: 2, gpuNodes: 3 };
  const past = await simulatedPast(fleet, options, {
    start: T0,
    end: T0 + 130 * MINUTE,
    intervalMs: 5 * MINUTE,
  });
  await upkeep(fleet);
  const range = `{ start: "${new Date(T0).toISOString()}", end: "${new Date(T0 + 2 * HOUR).toISOString()}" }`;
  const gpuHours = async (level, step, field = 'requestGpus') => {
    const { metrics } = await past.get(
      `metrics(level: ${level}, range: ${range}, step: "${step}") { items { gpu { ${field} { values total } } } }`,
    );
    return sumBy(metrics.items, ({ gpu }) => gpu[field].total ?? 0) / 3600;
  };
  const requested = await gpuHours('CLUSTER', '5m');
  // A Job holds one more GPU for one or two rounds in each hour.
  const ofJob = requested - 2 * (2 + 5 / 7 + 3 / 4);
  expect([2, 4]).toContain(Number((ofJob * 12).toFixed(3)));
  for (const step of ['5m', '1h']) {
    for (const level of ['CLUSTER', 'NODE', 'NAMESPACE', 'WORKLOAD', 'POD', 'CONTAINER'])
      expect(await gpuHours(level, step)).toBeCloseTo(requested, 4);
    expect(await gpuHours('NODE', step, 'allocatableGpus')).toBe(12);
  }
});

test('what has a ResourceClaim and no other GPUs has an unknown number, and not 0', async () => {
  const train = pod('train', { node: 'b', namespace: 'ml' });
  train.spec.resourceClaims = [{ name: 'gpu', resourceClaimTemplateName: 'one-gpu' }];
  // Node b has moved from the device plugin to Dynamic Resource Allocation.
  const { prod } = await collecting([gpuNode('a', 1), gpuNode('b', 0), train]);
  await prod.register();
  expect(await gpus(prod, 'WORKLOAD')).toEqual({ train: [null], web: [0] });
  expect(await gpus(prod, 'NAMESPACE')).toEqual({ ml: [null], shop: [0] });
  expect(await gpus(prod, 'NODE')).toEqual({ a: [0], b: [null] });
  expect(await gpus(prod, 'NODE', 'allocatableGpus')).toEqual({ a: [1], b: [null] });
  expect(await gpus(prod, 'CLUSTER')).toEqual({ prod: [null] });
  expect(await gpus(prod, 'CLUSTER', 'allocatableGpus')).toEqual({ prod: [1] });
});
