import { beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { useOperator } from '../support/cli.js';
import { oomKilled, podEvent, podWith, stamp } from '../support/deaths.js';
import { iso, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { incidentCluster } from '../support/incident-cluster.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { compute, disk, GIB, MIB, object, podStats, summary } from '../support/objects.js';
import { clusterWithPast, DAY, HOUR, upkeep } from '../support/past.js';

const startFleet = useFleets();
const operator = useOperator();
const RANGE = `{ start: "${iso(12)}" }`;
let fleet, prod;

const readyPod = (name, options) =>
  podWith(name, { ...options, status: { conditions: [{ type: 'Ready', status: 'True' }] } });

/** From minute 15, etl fills node a, the PVC of db fills, and cache nears its limit. The kernel then kills cache. */
beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  prod = await incidentCluster(fleet, 'prod', { nodes: ['a', 'b'] });
  const cache = { owner: 'StatefulSet/cache', node: 'b', limits: { memory: '1000Mi' } };
  for (const [name, options] of Object.entries({
    web: {},
    etl: { namespace: 'batch' },
    db: { node: 'b' },
    idle: { node: 'b' },
    cache,
  })) {
    prod.api.apply(object('StatefulSet', name, options));
    prod.api.apply(readyPod(`${name}-0`, { owner: `StatefulSet/${name}`, ...options }));
  }
  prod.api.apply(object('StatefulSet', 'idle', { namespace: 'batch' }));
  prod.api.apply(
    readyPod('idle-0', { namespace: 'batch', uid: 'other', node: 'b', owner: 'StatefulSet/idle' }),
  );

  const now = (before, after) => (fleet.clock.now() < T0 + 15 * MINUTE ? before : after);
  const waiting = (time, memory) => {
    const psi = { some: { total: time, avg60: now(0, 30) }, full: { total: time, avg60: 0 } };
    return { override: { memory: { ...compute(time, { memory }).memory, psi } } };
  };
  prod.api.setSummary('a', () => {
    const time = fleet.clock.now();
    const pods = [
      podStats('web-0', time, waiting(time, 10 * MIB)),
      podStats('etl-0', time, { namespace: 'batch', memory: now(GIB, 6 * GIB) }),
    ];
    return summary(time, pods, waiting(time, now(2.6 * GIB, 7.6 * GIB)));
  });
  prod.pods.b = (time) => [
    podStats('db-0', time, {
      override: { volume: [{ ...disk(time, now(40, 99) * GIB), name: 'data', pvcRef: { name: 'data' } }] },
    }),
    podStats('idle-0', time),
    podStats('idle-0', time, { namespace: 'batch', uid: 'other' }),
    podStats('cache-0', time, { memory: now(400, 980) * MIB }),
  ];
  await prod.register();
  await fleet.rounds(24);
  await prod.show(readyPod('cache-0', { ...cache, lastState: oomKilled(fleet.clock.now()) }));
  await fleet.rounds(1);
});
beforeEach(() => operator.runsServerAt(fleet.app.url));

async function diagnose(level, name, fields = 'summary', { client = fleet.app, range = RANGE } = {}) {
  const filter = `filter: { ${level === 'CONTAINER' ? 'pod' : 'name'}: "${name}" }`;
  const { cluster } = await client.query(`{ cluster(id: "${prod.id}") {
    components(level: ${level} ${filter} first: 1) { items { diagnose(range: ${range}) { ${fields} } } } } }`);
  return cluster.components.items[0].diagnose;
}

test('a noisy neighbor is one finding, with its numbers and its chart', async () => {
  const fields = 'kind summary metric baseline during since component { name } change { id } path';
  const [from, to] = [iso(-18), iso(26)].map((time) => time.replace('.000', ''));
  expect(await diagnose('WORKLOAD', 'web', fields)).toEqual([
    {
      kind: 'NOISY_NEIGHBOR',
      summary:
        'The memory working set of StatefulSet batch/etl on node a rose from 1 GiB to 6 GiB, which coincides with the time when Node a reached 95% of its allocatable memory.',
      metric: 'MEMORY_WORKING_SET_BYTES',
      baseline: GIB,
      during: 6 * GIB,
      since: iso(15),
      component: { name: 'etl-0' },
      change: null,
      path: `/cluster/${prod.id}/namespaces/batch/pods/etl-0?from=${from}&to=${to}&metric=MEMORY_WORKING_SET_BYTES`,
    },
  ]);
});

test.each([
  ['CONTAINER', 'cache-0', 'Container shop/cache-0/main reached 98% of its memory limit, up from 40%.'],
  ['POD', 'db-0', 'PVC shop/data had a disk that was 99% full, up from 40%.'],
  ['CLAIM', 'data', 'PVC shop/data had a disk that was 99% full, up from 40%.'],
  ['NAMESPACE', 'shop', 'PVC shop/data had a disk that was 99% full, up from 40%.'],
  ['NODE', 'a', expect.stringContaining('StatefulSet batch/etl on node a')],
  ['CLUSTER', '', expect.stringContaining('StatefulSet batch/etl on node a')],
])('a %s can be diagnosed', async (level, name, first) => {
  const [finding] = await diagnose(level, name);
  expect(finding.summary).toEqual(first);
});

test('a calm workload, and a range without history, give no finding', async () => {
  expect(await diagnose('WORKLOAD', 'idle')).toEqual([]);
  const ranges = [
    `{ start: "${iso(-9000)}", end: "${iso(-8000)}" }`,
    `{ start: "${iso(90)}", end: "${iso(99)}" }`,
  ];
  for (const range of ranges) expect(await diagnose('WORKLOAD', 'web', 'summary', { range })).toEqual([]);
});

test.each(['{ last: "1s" }', '{ last: "6h" }', `{ start: "${iso(12)}", end: "${iso(9000)}" }`])(
  'the range %s finds a full disk',
  async (range) =>
    expect(await diagnose('CLAIM', 'data', 'kind', { range })).toEqual([{ kind: 'SATURATION' }]),
);

test('a key that is limited to a namespace learns nothing of the node or the neighbor', async () => {
  const { secret } = await createKey(fleet, { name: 'shop', namespaces: ['shop'] });
  const client = graphqlClient(fleet.app.url, secret);
  expect(await diagnose('WORKLOAD', 'web', 'summary', { client })).toEqual([
    {
      summary: expect.stringMatching(
        /^\w+ shop\/web(-0)? waited for memory 30% of the time for 11 minutes, up from 0%\.$/,
      ),
    },
  ]);
  expect(JSON.stringify(await diagnose('NAMESPACE', 'shop', 'summary path', { client }))).not.toMatch(
    /etl|batch|Node/,
  );
});

test('an alert and an incident have a diagnosis, and an incident is not its own finding', async () => {
  const { alerts, incidents } = await fleet.app.query(`{
    alerts(filter: { name: "data" }, states: [PENDING, FIRING], first: 1) { items { diagnose { metric } } }
    incidents(first: 1) { items { diagnose { kind metric } } } }`);
  expect(alerts.items).toEqual([{ diagnose: [{ metric: 'STORAGE_USED_FRACTION' }] }]);
  expect(incidents.items).toEqual([{ diagnose: [{ kind: 'SATURATION', metric: 'MEMORY_USAGE_OF_LIMIT' }] }]);
  expect(await diagnose('WORKLOAD', 'cache', 'kind change { reason }')).toEqual([
    { kind: 'SATURATION', change: null },
    { kind: 'CHANGE', change: { reason: 'OOM_KILL' } },
  ]);
});

test('a Warning event is a finding only if it is new', async () => {
  const fleet = await startFleet();
  const cluster = await fleet.cluster('warned', { nodes: ['a'] });
  const warning = (reason, first, last) =>
    podEvent('web-0', T0 + first * MINUTE, reason, 'It failed', {
      count: 9,
      lastTimestamp: stamp(T0 + last * MINUTE),
    });
  const objects = [
    readyPod('web-0'),
    warning('DNSConfigForming', -600, -1),
    warning('Unhealthy', -110, -105),
    warning('Unhealthy', -5, -1),
    warning('FailedMount', -5, -1),
  ];
  for (const each of objects) cluster.api.apply(each);
  cluster.api.setSummary('a', () => summary(fleet.clock.now(), [podStats('web-0', fleet.clock.now())]));
  await cluster.register();
  await fleet.rounds(2);

  const { timeline, components } = await cluster.get(`timeline(range: { last: "3h" }) { items { reason } }
    components(level: POD, first: 1) { items { diagnose(range: { last: "10m" }) { summary } } }`);
  expect(timeline.items).toHaveLength(4);
  expect(components.items).toEqual([
    { diagnose: [{ summary: 'Pod shop/web-0 had 9 Warning events (FailedMount: It failed).' }] },
  ]);
});

test('hourly rollups are enough once the samples have expired', async () => {
  const fleet = await startFleet({ retentionDays: 2 });
  const peakAt = T0 + 10 * HOUR + 20 * MINUTE;
  const past = await clusterWithPast(fleet, {
    podsAt: (time) => [
      { name: 'web-1', node: 'a', workload: 'web', limit: 1000, memory: time === peakAt ? 980 : 300 },
    ],
  });
  await past.live(T0, T0 + 12 * HOUR, 20 * MINUTE);
  for (const day of [1, 2, 3]) await past.live(T0 + day * DAY, T0 + day * DAY + HOUR, HOUR);
  await upkeep(fleet, T0 + 3 * DAY + 4 * HOUR);

  const around = async (minute) => {
    const range = `range: { start: "${iso(minute - 10)}", end: "${iso(minute + 10)}" }`;
    const { metrics } = await past.get(`metrics(level: WORKLOAD, ${range}, step: "1m") {
      items { window { stepSeconds } component { diagnose(${range}) { summary since } } } }`);
    return metrics.items;
  };
  const summary = 'Deployment shop/web reached 98% of its memory limit, up from 30%.';
  expect(await around(620)).toEqual([
    { window: { stepSeconds: 3600 }, component: { diagnose: [{ summary, since: iso(600) }] } },
  ]);
  expect(await around(500)).toEqual([{ window: { stepSeconds: 3600 }, component: { diagnose: [] } }]);
});

test('a request cannot hold many diagnoses', async () => {
  const list = (level) =>
    `${level}: components(level: ${level}) { items { a: diagnose { kind } b: diagnose { kind } } }`;
  const { errors } = await prod.request(['WORKLOAD', 'POD'].map(list).join(' '));
  expect(errors).toMatchObject([{ extensions: { code: 'LIMIT_EXCEEDED' } }]);
});

describe('kubetide diagnose', () => {
  const from = `--from ${iso(12)}`;

  test('prints each finding with its time and its link', async () => {
    const { code, stdout } = await operator.run(`diagnose statefulset/db -n shop ${from}`);
    expect([code, ...stdout.split('\n')]).toEqual([
      0,
      '1. PVC shop/data had a disk that was 99% full, up from 40%.',
      `   Since ${iso(15).slice(0, 16).replace('T', ' ')} UTC`,
      expect.stringContaining(`   ${fleet.app.url}/cluster/${prod.id}/namespaces/shop/claims/data?from=`),
      '',
    ]);
  });

  test.each([
    'sts/db',
    'statefulsets.apps/db',
    'StatefulSet db',
    'db',
    'db-0',
    'po/db-0 -c main',
    'pvc/data',
    'ns/shop',
  ])('understands %s', async (name) =>
    expect(await operator.json(`diagnose ${name} ${from} --limit 1`)).toMatchObject([
      { metric: 'STORAGE_USED_FRACTION' },
    ]),
  );

  test.each(['node/a -n shop', 'cluster', 'cluster/prod'])('understands %s', async (name) =>
    expect(await operator.json(`diagnose ${name} ${from} --limit 1`)).toMatchObject([
      { kind: 'NOISY_NEIGHBOR' },
    ]),
  );

  test.each([
    ['sts/idle -n batch', 0, 'Nothing was unusual'],
    ['sts/idle', 2, 'There are 2 matches: prod/batch/StatefulSet, prod/shop/StatefulSet.'],
    ['deployment/db', 1, 'Nothing with that name existed'],
    ['sts/db -c main', 2, '--container needs a pod'],
    ['pod/', 2, 'Name one object'],
  ])('explains %s', async (name, code, message) =>
    expect(await operator.run(`diagnose ${name}`)).toEqual({
      code,
      stdout: '',
      stderr: expect.stringContaining(message),
    }),
  );
});
