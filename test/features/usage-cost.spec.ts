// What a bill needs of usage reports: that they do not change afterwards, and that their parts add up.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { FakeMetricsApi } from '../support/fake-metrics-api.js';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { FORGET_CACHED } from '../support/history-cache.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { disk, GIB, node, object, pod, podStats } from '../support/objects.js';
import { DAY, HOUR, upkeep } from '../support/past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const at = (time) => new Date(time).toISOString();
const between = (start, end) => `range: { start: "${at(start)}", end: "${at(end)}" }`;
const near = (value) => expect.closeTo(value, 6);
const COLUMNS = 'usedCoreHours allocatedCoreHours allocatedGibHours claimGibHours cost';

async function periodsOf(fleet, args) {
  const rows = `{ kind namespace workload labelValue ${COLUMNS} }`;
  return (await fleet.app.query(`{ usage(${args}) { periods { start end rows ${rows} total ${rows} } } }`))
    .usage.periods;
}

/** One column of a report of one period, by each row's label, workload, namespace or kind. */
async function columnOf(fleet, column, args) {
  const [{ rows }] = await periodsOf(fleet, args);
  const known = rows.filter((row) => row[column] !== null);
  return Object.fromEntries(
    known.map((row) => [row.labelValue ?? row.workload ?? row.namespace ?? row.kind, row[column]]),
  );
}

/** Leaves the rounds so far as 0.1.0 would have stored them. */
async function removeShares({ databaseUrl }) {
  for (const resource of ['cpu', 'memory', 'network', 'storage'])
    await sql(databaseUrl, `DELETE FROM ${resource}_frame WHERE -shard % 16 = 9; ${FORGET_CACHED}`);
}

const claim = (name, size, { phase = 'Bound', given = size, ...options } = {}) => ({
  ...object('PersistentVolumeClaim', name, options),
  spec: { resources: { requests: { storage: size } } },
  status: { phase, ...(phase === 'Bound' && { capacity: { storage: given } }) },
});

test('labels count as they were at the time, whatever owns the pod, and outlast the samples', async () => {
  const fleet = await startFleet({ intervalMs: 30 * MINUTE, retentionDays: 1 });
  const prod = await fleet.cluster();
  const namespace = (team) => ({ kind: 'Namespace', metadata: { name: 'lab', labels: { team } } });
  const labelled = (team) => ({ labels: { team } });
  for (const each of [
    namespace('research'),
    object('StatefulSet', 'web', labelled('front')),
    object('ReplicaSet', 'pay-1', { owner: 'argoproj.io/v1alpha1/Rollout/pay' }),
    object('Job', 'once'),
    object('Job', 'dump-20260302', labelled('backups')),
    pod('web-0', { owner: 'StatefulSet/web' }),
    pod('pay', { owner: 'ReplicaSet/pay-1', ...labelled('payments') }),
    pod('bare', labelled('ops')),
    pod('once', { owner: 'Job/once', ...labelled('batch') }),
    pod('dump', { owner: 'Job/dump-20260302' }),
    pod('notebook', { namespace: 'lab' }),
    claim('data', '1Gi', labelled('front')),
  ])
    prod.api.apply(each);
  prod.pods.a = (time) => [
    ...['web-0', 'pay', 'bare', 'once', 'dump'].map((name) => podStats(name, time)),
    podStats('notebook', time, { namespace: 'lab' }),
  ];
  await prod.register();
  await fleet.rounds(2);
  await prod.change((api) => {
    api.apply(object('StatefulSet', 'web', labelled('web')));
    api.apply(pod('bare', labelled('sre')));
    api.apply(namespace('science'));
    api.apply(claim('data', '1Gi', labelled('web')));
  });
  await fleet.rounds(1);

  const args = `label: "team", ${between(T0, T0 + 2 * HOUR)}`;
  const reports = () =>
    Promise.all(['usedCoreHours', 'claimGibHours'].map((column) => columnOf(fleet, column, args)));
  const [before, after, whole] = [near(0.15), near(0.05), near(0.2)];
  const expected = [
    {
      front: before,
      ops: before,
      research: before,
      web: after,
      sre: after,
      science: after,
      payments: whole,
      batch: whole,
      backups: whole,
      SYSTEM: near(0.8),
    },
    { front: 1.5, web: 0.5 },
  ];
  expect(await reports()).toEqual(expected);

  await prod.change((api) => {
    for (const { podRef } of prod.pods.a(T0)) api.remove('Pod', podRef.namespace, podRef.name);
  });
  prod.pods.a = () => [];
  for (const day of [1, 2]) {
    fleet.clock.time = T0 + day * DAY + 15 * MINUTE;
    await fleet.rounds();
    await upkeep(fleet);
  }
  await upkeep(fleet);
  expect(await prod.metrics('POD', 'cpu { usageCores { max } }')).toEqual({});
  expect(await reports()).toEqual(expected);
});

test('runs of one job that belong to different teams are each billed to their own', async () => {
  const fleet = await startFleet({ intervalMs: HOUR });
  const prod = await fleet.cluster();
  const teams = { 'train-x7k2p': 'vision', 'train-b9zzq': 'speech', train: 'search' };
  for (const [name, team] of Object.entries(teams)) {
    prod.api.apply(object('Job', name, { labels: { team } }));
    prod.api.apply(pod(name, { owner: `Job/${name}` }));
  }
  prod.pods.a = (time) => Object.keys(teams).map((name) => podStats(name, time));
  await prod.register();
  expect(await columnOf(fleet, 'usedCoreHours', `label: "team", ${between(T0, T0 + HOUR)}`)).toEqual({
    vision: 0.1,
    speech: 0.1,
    search: 0.1,
    SYSTEM: near(0.7),
  });
});

test('a round that a crash interrupted costs what the others do', async () => {
  const fleet = await startFleet({ intervalMs: HOUR });
  const prod = await fleet.cluster();
  prod.api.apply(object('StatefulSet', 'web', { labels: { team: 'front' } }));
  prod.api.apply(pod('web-0', { owner: 'StatefulSet/web' }));
  prod.api.apply(claim('data', '2Gi', { labels: { team: 'front' } }));
  prod.pods.a = (time) => [podStats('web-0', time)];
  await prod.register();
  await sql(
    fleet.databaseUrl,
    'ALTER TABLE round ADD CONSTRAINT never CHECK (finished_at IS NULL) NOT VALID',
  );
  await fleet.rounds();
  await fleet.app.stop();
  await sql(fleet.databaseUrl, 'ALTER TABLE round DROP CONSTRAINT never');
  await fleet.start();
  await fleet.rounds();

  const [{ rows }] = await periodsOf(fleet, `label: "team", ${between(T0, T0 + 3 * HOUR)}`);
  expect(rows[0]).toMatchObject({ labelValue: 'front', usedCoreHours: near(0.3), claimGibHours: 6 });
});

describe('over two days in which use crosses the request', () => {
  const MIDNIGHT = T0 + 14 * HOUR;
  const PRICED = 'prices: { coreHour: 3, gibHour: 1 }';
  let fleet, prod;

  // Each pod requests 1 GiB. Both use 3 GiB in every third hour of the first day, and otherwise half a GiB.
  async function collect(afterRound = async () => {}) {
    const fleet = await startFleet({ keep: true, intervalMs: HOUR });
    const prod = await fleet.cluster();
    const requests = { cpu: '50m', memory: '1Gi' };
    prod.api.apply(object('StatefulSet', 'web', { labels: { team: 'front' } }));
    prod.api.apply(pod('web-0', { owner: 'StatefulSet/web', requests }));
    prod.api.apply(pod('bare', { requests }));
    prod.pods.a = (time) => {
      const hour = Math.floor((time - MIDNIGHT) / HOUR);
      const memory = hour < 24 && hour % 3 === 0 ? 3 * GIB : GIB / 2;
      return ['web-0', 'bare'].map((name) => podStats(name, time, { memory }));
    };
    fleet.clock.time = MIDNIGHT + HOUR / 2;
    await prod.register();
    for (let hour = 0; hour < 48; hour++) {
      await afterRound(fleet, hour);
      await fleet.rounds();
    }
    return { fleet, prod };
  }
  const allocated = (some, args = '') =>
    columnOf(
      some,
      'allocatedGibHours',
      `groupBy: WORKLOAD, ${between(MIDNIGHT, MIDNIGHT + 2 * DAY)} ${args}`,
    );
  const EXPECTED = { web: 64, shop: 64, IDLE: 48 * 8 - 128 };

  beforeAll(async () => {
    ({ fleet, prod } = await collect());
  }, 180_000);

  test('the larger of the two is taken in each hour, from frames as from hourly and daily rollups', async () => {
    expect(await allocated(fleet)).toEqual(EXPECTED);
    await upkeep(fleet);
    expect(await sql(fleet.databaseUrl, 'SELECT FROM day WHERE rolled_up')).toHaveLength(2);
    expect(await allocated(fleet)).toEqual(EXPECTED);
  });

  test.each([DAY, 7 * HOUR, 18.5 * HOUR, 30 * HOUR + 1])(
    'the parts before and after %d ms cost what the whole does',
    async (cut) => {
      const cost = (start, end) =>
        columnOf(fleet, 'cost', `groupBy: WORKLOAD, ${PRICED}, ${between(MIDNIGHT + start, MIDNIGHT + end)}`);
      const [first, second, whole] = await Promise.all([cost(0, cut), cost(cut, 2 * DAY), cost(0, 2 * DAY)]);
      expect(Object.keys(whole)).toHaveLength(3);
      for (const row of Object.keys(whole)) expect(first[row] + second[row]).toBeCloseTo(whole[row], 6);
    },
  );

  test.each([
    ['Asia/Kolkata', 5.5],
    ['Asia/Kathmandu', 5.75],
    ['America/St_Johns', -3.5],
  ])('a day in %s has 24 hours, as a range and as a period', async (zone, offset) => {
    const start = MIDNIGHT + ((24 - offset) % 24) * HOUR;
    const args = `timeZone: "${zone}", ${between(start, start + DAY)}`;
    const [[range], days] = await Promise.all([
      periodsOf(fleet, args),
      periodsOf(fleet, `${args}, period: DAY`),
    ]);
    expect(range.total.allocatedCoreHours).toBe(24 * 4);
    expect(days).toEqual([range]);
  });

  test('shares are in no list, and cannot be asked for by id', async () => {
    const shares = await sql(fleet.databaseUrl, `SELECT id FROM component WHERE level = 'USAGE_SHARE'`);
    expect(shares).toHaveLength(4);
    for (const { id } of shares)
      expect(await prod.get(`component(id: "${id}") { name }`)).toEqual({ component: null });
  });

  test('hours without shares, as 0.1.0 stored them, give the same report', async () => {
    const upgraded = await collect((old, hour) => hour === 9 && removeShares(old));
    expect(await allocated(upgraded.fleet)).toEqual(EXPECTED);
    await upkeep(upgraded.fleet);
    expect(await allocated(upgraded.fleet)).toEqual(EXPECTED);
  }, 180_000);
});

test('a PVC costs its own size while it is bound, mounted or not', async () => {
  const fleet = await startFleet({ intervalMs: HOUR });
  const prod = await fleet.cluster();
  const onExport = ['one', 'two', 'three'];
  for (const each of [
    ...onExport.map((name) => claim(name, '1Gi')),
    claim('forgotten', '100Gi', { namespace: 'unmounted' }),
    claim('small', '1Gi', { namespace: 'rounded', given: '4Gi' }),
    claim('waiting', '50Gi', { namespace: 'pending', phase: 'Pending' }),
  ])
    prod.api.apply(each);
  prod.pods.a = (time) =>
    onExport.map((name) => {
      const volume = [
        { ...disk(time, 500 * GIB, { capacityBytes: 2000 * GIB }), name: 'v', pvcRef: { name } },
      ];
      return podStats(name, time, { override: { volume } });
    });
  await prod.register();

  expect(await columnOf(fleet, 'claimGibHours', between(T0, T0 + HOUR))).toEqual({
    shop: 3,
    unmounted: 100,
    rounded: 4,
  });
  expect(
    (await prod.metrics('CLAIM', 'storage { claimBytes { latest } capacityBytes { latest } }')).one.storage,
  ).toEqual({
    claimBytes: { latest: GIB },
    capacityBytes: { latest: 2000 * GIB },
  });

  // An hour as 0.1.0 stored it has only the mounted ones, which a later round gives the sizes of.
  await removeShares(fleet);
  await fleet.rounds();
  expect(await columnOf(fleet, 'claimGibHours', between(T0, T0 + HOUR))).toEqual({ shop: 3 });
});

test.each([
  ['a label', { labels: { type: 'virtual-kubelet' } }, {}, null],
  [
    'a taint',
    {},
    { taints: [{ key: 'virtual-kubelet.io/provider', effect: 'NoSchedule' }] },
    { usageNanoCores: 0 },
  ],
  ['Fargate', { labels: { 'eks.amazonaws.com/compute-type': 'fargate' } }, {}, { usageNanoCores: 2e9 }],
])(
  'a node that is virtual by %s adds the use of its pods, and nothing allocatable or idle',
  async (_, options, spec, cpu) => {
    const fleet = await startFleet({ intervalMs: HOUR });
    const prod = await fleet.cluster();
    prod.addNode('virtual', { override: { cpu, memory: null, network: null, fs: null, runtime: null } });
    prod.api.apply({ ...node('virtual', { cpu: '10k', memory: '4Ti', ...options }), spec });
    prod.api.apply(pod('web', { requests: { cpu: '1' } }));
    prod.api.apply(pod('burst', { node: 'virtual', namespace: 'jobs', requests: { cpu: '8' } }));
    prod.pods.a = (time) => [podStats('web', time)];
    prod.pods.virtual = (time) => [podStats('burst', time, { namespace: 'jobs', cores: 2, memory: GIB })];
    await prod.register();

    const { totals } = await prod.get(`totals(range: ${SO_FAR}) {
    cpu { usageCores { latest } allocatableCores { latest } } memory { workingSetBytes { latest } allocatableBytes { latest } } }`);
    expect(totals).toEqual({
      cpu: { usageCores: { latest: 3 }, allocatableCores: { latest: 4 } },
      memory: { workingSetBytes: { latest: 3 * GIB }, allocatableBytes: { latest: 8 * GIB } },
    });
    const hour = between(T0, T0 + HOUR);
    expect(await columnOf(fleet, 'allocatedCoreHours', hour)).toEqual({ shop: 1, jobs: 8, IDLE: 3 });
    expect(await columnOf(fleet, 'usedCoreHours', hour)).toEqual({ shop: 0.1, jobs: 2, SYSTEM: near(0.9) });
  },
);

test('the pods of a virtual node that the metrics API has no values for are counted', async () => {
  const fleet = await startFleet();
  const prod = await fleet.cluster();
  prod.addNode('virtual', { cpu: '10k', labels: { type: 'virtual-kubelet' } });
  prod.api.apply(pod('burst', { node: 'virtual' }));
  const metrics = new FakeMetricsApi(prod.api, fleet.clock);
  metrics.nodes.a = { cpu: '1', memory: '2Gi' };
  metrics.pods['shop/burst'] = { containers: { main: { cpu: '2', memory: '1Gi' } } };
  await prod.register({ connection: { ...prod.api.connection, source: 'METRICS_API' } });

  const { totals } = await prod.get(
    `totals(range: ${SO_FAR}) { window { coverage } cpu { usageCores { latest } allocatableCores { latest } } }`,
  );
  expect(totals).toEqual({
    window: { coverage: [1] },
    cpu: { usageCores: { latest: 3 }, allocatableCores: { latest: 4 } },
  });
});

test('a label that controllers set for each pod or run is refused', async () => {
  const { app } = await startFleet();
  for (const label of ['pod-template-hash', 'job-name', 'execution_date']) {
    const { errors } = await app.request(`{ usage(label: "${label}") { timeZone } }`);
    expect(errors[0].message).toContain(`not recorded by ${label}`);
  }
});
