import { expect, test } from '@jest/globals';
import { alertingOf } from '../support/alerting.js';
import { iso, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { disk, GIB, node, object, pod, podStats, summary } from '../support/objects.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const FIRING = 'states: [FIRING]';

const withStatus = (base, status, spec = {}) => ({
  ...base,
  spec: { ...base.spec, ...spec },
  status: { ...base.status, ...status },
});
const notReady = (name, options = {}) =>
  withStatus(pod(name, options), {
    conditions: [{ type: 'Ready', status: 'False', reason: 'ContainersNotReady' }],
  });
const mounting = (name, time, claims) =>
  podStats(name, time, {
    override: {
      volume: Object.entries(claims).map(([claim, figures]) => ({
        ...figures,
        name: claim,
        pvcRef: { name: claim },
      })),
    },
  });
const run = (from, to, more = {}) => ({ exitCode: 1, startedAt: iso(from), finishedAt: iso(to), ...more });
const restarting = (name, restartCount, state, last) =>
  withStatus(pod(name), {
    containerStatuses: [{ name: 'main', restartCount, state, lastState: { terminated: last } }],
  });

async function started(prepare, { nodes = ['a'], intervalMs = 5 * MINUTE } = {}) {
  const fleet = await startFleet({ intervalMs });
  const prod = await fleet.cluster('prod', { nodes });
  prepare(prod);
  await prod.register();
  return { fleet, prod, api: alertingOf(fleet) };
}

test('each rule about figures fires for its own case, and a healthy pod fires none', async () => {
  const { fleet, api } = await started((prod) => {
    prod.addNode('a', { memory: 7.5 * GIB, override: { fs: disk(T0, 86 * GIB) } });
    prod.api.apply(node('a'));
    prod.api.apply(pod('well', { limits: { memory: '1Gi', 'ephemeral-storage': '1Gi' } }));
    prod.api.apply(pod('tight', { limits: { memory: '11Mi', 'ephemeral-storage': '5500Ki' } }));
    prod.pods.a = (time) => [
      podStats('tight', time),
      mounting('well', time, {
        full: disk(time, 95 * GIB),
        crowded: disk(time, GIB, { inodesUsed: 950, inodesFree: 50 }),
        roomy: disk(time, GIB, { inodes: 0, inodesUsed: 0, inodesFree: 0 }),
      }),
    ];
  });
  await fleet.rounds(3);
  expect(
    (await api.alerts('ruleName summary', FIRING))
      .map(({ ruleName, summary }) => `${ruleName} | ${summary}`)
      .sort(),
  ).toEqual([
    'Claim nearly full | PVC shop/full: storage used fraction is 95%, above 90%',
    'Claim short of inodes | PVC shop/crowded: storage usage of inodes is 95%, above 90%',
    'Container near its memory limit | Container shop/tight/main: memory usage of limit is 90.91%, above 90%',
    'Node disk nearly full | Node a: storage used fraction is 86%, above 80%',
    'Node memory nearly full | Node a: memory usage of allocatable is 93.75%, above 90%',
    'Pod near its ephemeral-storage limit | Pod shop/tight: storage usage of limit is 93.09%, above 90%',
  ]);
});

test('rules about status fire for trouble only, and resolve with it', async () => {
  const deployment = (name, status) => withStatus(object('Deployment', name), status, { replicas: 3 });
  const unscheduled = (name, reason) =>
    withStatus(pod(name, { node: null, phase: 'Pending' }), {
      conditions: [{ type: 'PodScheduled', status: 'False', reason, message: '0/1 nodes\nfit' }],
    });
  const pressed = node('a');
  pressed.status.conditions.push({ type: 'DiskPressure', status: 'True' });
  const { fleet, prod, api } = await started((prod) => {
    for (const item of [
      pressed,
      unscheduled('stuck', 'Unschedulable'),
      unscheduled('queued', 'SchedulingGated'),
      notReady('unready'),
      notReady('finishing', { owner: 'Job/report' }),
      withStatus(
        notReady('pipeline'),
        { containerStatuses: [{ name: 'main', state: { terminated: run(-2, -1, { exitCode: 0 }) } }] },
        { restartPolicy: 'Never' },
      ),
      restarting('looping', 5, { waiting: { reason: 'CrashLoopBackOff' } }, run(-200, -199)),
      restarting('recovered', 5, { running: { startedAt: iso(-100) } }, run(-102, -101)),
      deployment('short', { availableReplicas: 1, updatedReplicas: 3 }),
      deployment('whole', { availableReplicas: 3 }),
      withStatus(object('DaemonSet', 'agent'), { desiredNumberScheduled: 2 }),
    ])
      prod.api.apply(item);
  });
  for (const updatedReplicas of [1, 2]) {
    await prod.change((cluster) => {
      cluster.apply(deployment('rolling', { availableReplicas: 2, updatedReplicas }));
      // Between its crashes it runs, and is ready.
      if (updatedReplicas === 1)
        cluster.apply(restarting('looping', 6, { running: { startedAt: iso(6) } }, run(4, 5)));
      if (updatedReplicas === 2)
        cluster.apply(restarting('looping', 6, { waiting: { reason: 'CrashLoopBackOff' } }, run(6, 7)));
    });
    await fleet.rounds(updatedReplicas === 1 ? 1 : 3);
  }
  expect((await api.alerts('summary', FIRING)).map(({ summary }) => summary).sort()).toEqual([
    'Container shop/looping/main: in a crash loop, after 6 restarts',
    'DaemonSet shop/agent: 0 of 2 replicas available',
    'Deployment shop/short: 1 of 3 replicas available',
    'Node a: under DiskPressure',
    'Pod shop/stuck: Pending: Unschedulable: 0/1 nodes fit',
    'Pod shop/unready: not ready: ContainersNotReady',
  ]);
  expect(await api.alerts('component { id }', `${FIRING}, filter: { name: "stuck" }`)).toEqual([
    { component: { id: expect.any(String) } },
  ]);

  await prod.change((cluster) => {
    for (const item of [node('a'), pod('unready'), deployment('short', { availableReplicas: 3 })])
      cluster.apply(item);
    for (const name of ['stuck', 'looping']) cluster.remove('Pod', 'shop', name);
    cluster.remove('DaemonSet', 'shop', 'agent');
  });
  await fleet.rounds(1);
  expect(await api.states(FIRING)).toEqual([]);
});

test('a dead node is one alert, and a lost cluster is one that leaves the others as they were', async () => {
  const { fleet, prod, api } = await started(
    (prod) => {
      prod.api.apply(node('b', { ready: false }));
      for (let index = 0; index < 30; index++) prod.api.apply(notReady(`web-${index}`, { node: 'b' }));
    },
    { nodes: ['a', 'b'] },
  );
  await fleet.rounds(4);
  expect(await api.states()).toEqual(['FIRING Node not ready: b']);

  await prod.api.stop();
  await fleet.rounds(2);
  expect(await api.states()).toEqual(['FIRING Node not ready: b', 'FIRING Cluster unreachable: prod']);
  await prod.api.resume();
  await fleet.rounds(1);
  expect(await api.states()).toEqual(['FIRING Node not ready: b', 'RESOLVED Cluster unreachable: prod']);
});

test('a crash loop fires through each of its states, and a bad start that is over does not', async () => {
  const [done, unstarted] = [run(-2, -1, { exitCode: 0 }), run(-T0 / MINUTE, -1, { reason: 'StartError' })];
  const { fleet, prod, api } = await started((prod) => {
    prod.api.apply(restarting('exits', 5, { terminated: done }, done));
    prod.api.apply(restarting('unstartable', 5, { waiting: { reason: 'RunContainerError' } }, unstarted));
    prod.api.apply(restarting('settles', 3, { waiting: { reason: 'CrashLoopBackOff' } }, run(-2, -1)));
    prod.api.apply(
      withStatus(restarting('done', 5, { terminated: done }, done), {}, { restartPolicy: 'OnFailure' }),
    );
  });
  await prod.change((cluster) =>
    cluster.apply(restarting('settles', 4, { running: { startedAt: iso(4) } }, run(-2, -1))),
  );
  await fleet.rounds(3);
  expect((await api.alerts('state pod')).map(({ state, pod }) => `${state} ${pod}`).sort()).toEqual([
    'FIRING exits',
    'FIRING unstartable',
  ]);
});

test('alerts outlast a pod that is down and a rollout that mends nothing, but not a pod that is deleted', async () => {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const deployment = (updatedReplicas) =>
    withStatus(object('Deployment', 'api'), { updatedReplicas }, { replicas: 3 });
  const { fleet, prod, api } = await started(
    (prod) => {
      prod.api.apply(object('PersistentVolumeClaim', 'data'));
      prod.api.apply(deployment(1));
      prod.api.apply(withStatus(pod('db'), {}, { volumes }));
      prod.api.apply(notReady('web', { node: 'b', limits: { memory: '11Mi' } }));
      prod.pods.a = (time) => [mounting('db', time, { data: disk(time, 99 * GIB) })];
      prod.pods.b = (time) => [podStats('web', time)];
    },
    { nodes: ['a', 'b'], intervalMs: 15 * MINUTE },
  );
  const rules = async (states) =>
    (await api.alerts('ruleName', `states: [${states}]`)).map(({ ruleName }) => ruleName).sort();
  await fleet.rounds(1);
  expect(await rules('FIRING')).toEqual([
    'Claim nearly full',
    'Container near its memory limit',
    'Pod not ready',
    'Replicas missing',
  ]);

  prod.pods.a = () => [];
  prod.api.setSummary('b', () => ({}));
  await prod.change((cluster) => {
    for (const item of [
      withStatus(notReady('db'), {}, { volumes }),
      deployment(2),
      node('b', { ready: false }),
    ])
      cluster.apply(item);
  });
  await fleet.rounds(1);
  expect(await rules('RESOLVED')).toEqual([]);

  await prod.change((cluster) => {
    for (const name of ['db', 'web']) cluster.remove('Pod', 'shop', name);
  });
  await fleet.rounds(1);
  expect(await rules('RESOLVED')).toEqual([
    'Claim nearly full',
    'Container near its memory limit',
    'Pod not ready',
  ]);
});

test('credentials warn two weeks ahead, and an OOM kill for a quarter of an hour', async () => {
  const { fleet, prod, api } = await started((prod) => {
    prod.api.apply(
      restarting(
        'leaker',
        1,
        { running: { startedAt: iso(1) } },
        run(-60, 1, { exitCode: 137, reason: 'OOMKilled' }),
      ),
    );
  });
  await sql(fleet.databaseUrl, 'UPDATE cluster SET credentials_expire_at = $1', [iso(14 * 1440 + 10)]);
  await prod.update({ name: 'prod' });
  await fleet.rounds(1);
  expect(await api.alerts('state summary incidentId')).toEqual([
    {
      state: 'FIRING',
      summary: 'Container shop/leaker/main: killed for lack of memory at 2026-03-02 10:01 UTC',
      incidentId: expect.any(String),
    },
  ]);
  await fleet.rounds(2);
  expect(await api.states()).toEqual(['RESOLVED OOM kill: main', 'FIRING Credentials expiring: prod']);
});

test('a disk that its trend fills within four days fires, but not on missing data, and shows when', async () => {
  const growing = (time, days) =>
    disk(time, Math.round((50 + (50 * (time - T0)) / (days * 1440 * MINUTE)) * GIB));
  const { fleet, prod, api } = await started(
    (prod) => {
      prod.pods.a = (time) => [
        mounting('db', time, {
          fast: growing(time, 2),
          slow: growing(time, 6),
          still: disk(time, GIB),
          remade: disk(time, GIB, { capacityBytes: time < T0 + 90 * MINUTE ? 100 * GIB : 2 * GIB }),
          shrinking: growing(time, -2),
        }),
      ];
    },
    { intervalMs: 30 * MINUTE },
  );
  prod.api.setSummary('a', () => {
    const time = fleet.clock.now();
    return summary(time, prod.pods.a(time), { override: { fs: growing(time, 2) } });
  });
  const daysUntilFull = async () =>
    Object.fromEntries(
      Object.entries(await prod.metrics('CLAIM', 'storage { fullAt }')).map(([name, { storage }]) => [
        name,
        storage.fullAt && Number(((Date.parse(storage.fullAt) - T0) / (1440 * MINUTE)).toFixed(1)),
      ]),
    );
  await fleet.rounds(2);
  expect(await daysUntilFull()).toEqual({
    fast: null,
    slow: null,
    still: null,
    remade: null,
    shrinking: null,
  });
  await fleet.rounds(2);
  const mend = prod.api.intercept(/stats\/summary/, (_, response) => response.writeHead(500).end());
  await fleet.rounds(2);
  expect((await api.states('states: [PENDING]')).sort()).toEqual([
    'PENDING Claim filling up: fast',
    'PENDING Node disk filling up: a',
  ]);
  mend();
  await fleet.rounds(2);
  expect(await daysUntilFull()).toEqual({ fast: 2, slow: 6, still: null, remade: null, shrinking: null });
  expect((await api.states(FIRING)).sort()).toEqual([
    'FIRING Claim filling up: fast',
    'FIRING Node disk filling up: a',
  ]);
});
