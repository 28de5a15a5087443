import { beforeAll, describe, expect, test } from '@jest/globals';
import { alertingOf } from '../support/alerting.js';
import { useOperator } from '../support/cli.js';
import { scrape } from '../support/exports.js';
import { iso, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { podStats } from '../support/objects.js';
import { controller, podWithStatus } from '../support/pod-statuses.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const operator = useOperator();
const PENDING = { phase: 'Pending', node: null };
const failNode = (api, node) =>
  api.intercept(new RegExp(`nodes/${node}/proxy`), (_, response) => response.writeHead(503).end());

/** By component name, the values of one of its status series. */
async function series(cluster, level, field) {
  const items = await cluster.metrics(level, `status { ${field} { values } }`);
  return Object.fromEntries(Object.entries(items).map(([name, { status }]) => [name, status[field].values]));
}

async function collecting(objects, { reported = [], ...options } = {}) {
  const fleet = await startFleet(options);
  const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  for (const each of objects) prod.api.apply(each);
  prod.pods.a = (time) => reported.map((name) => podStats(name, time));
  /** Applies the objects, and runs a round. */
  const next = async (...changed) => {
    await prod.change((api) => changed.forEach((each) => api.apply(each)));
    await fleet.rounds();
  };
  return { fleet, prod, next };
}

function argoReplicaSet(revision, replicas) {
  const set = controller('ReplicaSet', `pay-${revision}`, 1, { owner: 'argoproj.io/v1alpha1/Rollout/pay' });
  set.metadata.annotations = {
    'rollout.argoproj.io/revision': `${revision}`,
    'rollout.argoproj.io/desired-replicas': `${replicas}`,
  };
  return set;
}

describe('a cluster with every kind of trouble', () => {
  let fleet, prod;
  beforeAll(async () => {
    const web = { owner: 'StatefulSet/web' };
    ({ fleet, prod } = await collecting(
      [
        controller('StatefulSet', 'web', 6),
        podWithStatus('web-0', web),
        podWithStatus('web-1', { ...web, waiting: 'CrashLoopBackOff', restarts: 500 }),
        podWithStatus('web-2', { ...web, waiting: 'ImagePullBackOff', phase: 'Pending' }),
        podWithStatus('web-3', { ...web, ...PENDING }),
        podWithStatus('web-4', { ...web, node: 'b' }),
        podWithStatus('done', { phase: 'Succeeded', owner: 'Job/once' }),
        podWithStatus('long-done', { phase: 'Succeeded', restarts: 2 }),
        controller('Deployment', 'off', 0),
        controller('Deployment', 'refused', 3),
        controller('ReplicaSet', 'refused-1', 3, { owner: 'Deployment/refused' }),
        controller('DaemonSet', 'agent', 2),
        controller('ReplicaSet', 'bare', 4),
        controller('ReplicationController', 'old', 5),
        controller('StatefulSet', 'db-nodes', 3, { owner: 'example.com/v1/Database/db' }),
        podWithStatus('db-0', { owner: 'StatefulSet/db-nodes' }),
        argoReplicaSet(2, 7),
        argoReplicaSet(1, 3),
      ],
      { reported: ['web-0', 'done', 'db-0'], keep: true },
    ));
    failNode(prod.api, 'b');
    await prod.register();
  });

  async function table(level, fields) {
    const status = fields.map((field) => `${field} { latest }`).join(' ');
    const selection = `component { alive status } cpu { usageCores { latest } } status { ${status} }`;
    const items = await prod.metrics(level, selection);
    return Object.entries(items).map(([name, { component, cpu, status }]) => {
      expect(component.alive).toBe(true);
      return [name, component.status, cpu.usageCores.latest, ...fields.map((field) => status[field].latest)];
    });
  }

  test('pods that no kubelet reports are alive, with their status and no usage', async () => {
    expect(await table('POD', ['restarts', 'readyPods', 'pendingPods'])).toEqual([
      ['db-0', null, 0.1, 0, 1, 0],
      ['done', 'Completed', 0.1, 0, 0, 0],
      ['web-0', null, 0.1, 0, 1, 0],
      ['web-1', 'CrashLoopBackOff', null, 0, 0, 0],
      ['web-2', 'ImagePullBackOff', null, 0, 0, 1],
      ['web-3', 'Pending', null, 0, 0, 1],
      ['web-4', null, null, 0, 1, 0],
    ]);
  });

  test('workloads have their desired pods, even without any pod', async () => {
    expect(await table('WORKLOAD', ['readyPods', 'pendingPods', 'desiredPods'])).toEqual([
      ['agent', null, null, 0, 0, 2],
      ['bare', null, null, 0, 0, 4],
      ['db', null, 0.1, 1, 0, 3],
      ['off', null, null, 0, 0, 0],
      ['old', null, null, 0, 0, 5],
      ['once', null, 0.1, 0, 0, null],
      ['pay', null, null, 0, 0, 7],
      ['refused', null, null, 0, 0, 3],
      ['web', null, 0.1, 2, 2, 6],
    ]);
  });

  test('totals include unread nodes and unscheduled pods, and coverage does not', async () => {
    const fields = ['readyPods', 'pendingPods'];
    expect(await table('NODE', fields)).toEqual([
      ['a', null, 1, 2, 1],
      ['b', null, null, 1, 0],
    ]);
    expect(await table('NAMESPACE', fields)).toEqual([['shop', null, 0.3, 3, 2]]);
    expect(await table('CLUSTER', fields)).toEqual([['prod', null, 1, 3, 2]]);
    expect((await prod.metrics('CLUSTER', 'window { coverage }')).prod.window.coverage).toEqual([0.5]);
  });

  test('Prometheus gets the restart counts, and the pods without a node', async () => {
    const samples = await scrape(fleet.app, 'prod?level=pod&level=container');
    const valuesOf = (metric, pod) =>
      samples.filter(({ name, labels }) => name === metric && labels.pod === pod).map(({ value }) => value);
    expect(valuesOf('kubetide_container_status_restarts_total', 'web-1')).toEqual([500]);
    expect(valuesOf('kubetide_pod_status_pending_pods', 'web-3')).toEqual([1]);
  });

  test('top shows the status', async () => {
    operator.runsServerAt(fleet.app.url);
    const pods = await operator.json('top pods --sort name');
    expect(pods.map(({ status }) => status)).toEqual([
      'Running',
      'Completed',
      'Running',
      'CrashLoopBackOff',
      'ImagePullBackOff',
      'Pending',
      null,
    ]);
  });
});

test("a custom resource's desired pods are those of its ReplicaSets, which are read again only if their spec changes", async () => {
  const replicaSet = (name, replicas, generation) => {
    const set = controller('ReplicaSet', name, replicas, { owner: 'example.com/v1/Shard/eu' });
    return { ...set, metadata: { ...set.metadata, generation } };
  };
  const { prod, next } = await collecting([
    replicaSet('eu-a', 2, 1),
    replicaSet('eu-b', 3, 1),
    podWithStatus('eu-a-1', { owner: 'ReplicaSet/eu-a' }),
  ]);
  await prod.register();
  await next({ ...replicaSet('eu-a', 2, 1), status: { replicas: 1 } }, replicaSet('eu-b', 4, 2));
  expect(await series(prod, 'WORKLOAD', 'desiredPods')).toEqual({ eu: [5, 6] });
  expect(prod.api.requests.filter(({ path }) => path.includes('/replicasets/'))).toHaveLength(3);
});

test('a pod keeps its id and its history when it is scheduled, even across a restart', async () => {
  const { fleet, prod, next } = await collecting([
    podWithStatus('early', PENDING),
    podWithStatus('late', PENDING),
  ]);
  await prod.register();
  const pods = async () =>
    (await prod.get('components(level: POD) { items { id node status } }')).components.items;
  const [early, late] = await pods();

  await next(podWithStatus('early', { phase: 'Pending', waiting: 'ContainerCreating' }));
  await fleet.app.stop();
  prod.api.apply(podWithStatus('late'));
  prod.pods.a = (time) => [podStats('late', time)];
  fleet.clock.advance(MINUTE);
  await fleet.start();

  expect(await pods()).toEqual([
    { id: early.id, node: 'a', status: 'ContainerCreating' },
    { id: late.id, node: 'a', status: null },
  ]);
  expect(await series(prod, 'POD', 'pendingPods')).toEqual({ early: [1, 1, 1], late: [1, 1, 0] });
});

test('a pod is alive for as long as it exists, whatever its kubelet reports', async () => {
  const { fleet, prod, next } = await collecting([podWithStatus('web')], { reported: ['web'] });
  await prod.register();
  const reports = prod.pods.a;
  const listedAt = async (minute) => {
    const range = `{ start: "${iso(minute)}", end: "${iso(minute + 1)}" }`;
    const fields = 'component { alive status } status { readyPods { latest } }';
    const { metrics } = await prod.get(`metrics(level: POD, range: ${range}) { items { ${fields} } }`);
    return metrics.items.map(({ component, status }) => [
      component.alive,
      component.status,
      status.readyPods.latest,
    ]);
  };

  prod.pods.a = () => [];
  await next(podWithStatus('web', { waiting: 'CrashLoopBackOff' }));
  expect(await listedAt(1)).toEqual([[true, 'CrashLoopBackOff', 0]]);
  prod.pods.a = reports;
  await next(podWithStatus('web', { restarts: 1 }));
  expect(await listedAt(1)).toEqual([[true, null, 0]]);

  failNode(prod.api, 'a');
  await fleet.rounds();
  await prod.change((api) => api.remove('Pod', 'shop', 'web'));
  await fleet.rounds();
  expect([await listedAt(3), await listedAt(4)]).toEqual([[[false, null, 1]], []]);
});

test('each restart counts once, whatever happens to kubetide', async () => {
  const web = (restarts) => podWithStatus('web', { restarts, init: 7, waiting: 'CrashLoopBackOff' });
  const job = podWithStatus('job', { phase: 'Succeeded', restarts: 3, startedAt: T0 });
  const { fleet, prod, next } = await collecting([web(500)]);
  await prod.register();
  await next(web(502), job);
  await fleet.rounds();

  await fleet.app.stop();
  prod.api.apply(web(506));
  prod.api.apply(podWithStatus('new', { restarts: 1, startedAt: T0 + 3 * MINUTE }));
  fleet.clock.advance(2 * MINUTE);
  await fleet.start();

  await sql(fleet.databaseUrl, 'ALTER TABLE status_frame ADD CONSTRAINT never CHECK (false) NOT VALID');
  await next(web(507));
  await sql(fleet.databaseUrl, 'ALTER TABLE status_frame DROP CONSTRAINT never');
  await next(web(508));

  expect(await series(prod, 'CLUSTER', 'restarts')).toEqual({ prod: [0, 5, 0, null, 5, null, 2] });
  expect((await series(prod, 'POD', 'restarts')).web).toEqual([0, 2, 0, null, 4, null, 2]);
  expect((await series(prod, 'CONTAINER', 'restarts')).init).toEqual([0, 0, 0, null, 0, null, 0]);
});

test('restarts of init containers, sidecars and deleted pods count, and a recreated mirror pod adds none', async () => {
  const web = (options) => podWithStatus('web-0', { owner: 'StatefulSet/web', ...options });
  const mirror = (uid, options) =>
    podWithStatus('etcd', { uid, annotations: { 'kubernetes.io/config.hash': 'hash' }, ...options });
  const { fleet, prod, next } = await collecting([
    web({ init: 0, sidecar: 0 }),
    mirror('1', { restarts: 12 }),
  ]);
  await prod.register();

  await next(web({ init: 1, sidecar: 2 }), { ...mirror('2'), status: { phase: 'Pending' } });
  const replaced = [
    web({ init: 1, sidecar: 2, restarts: 4 }),
    web({ uid: 'b', restarts: 1 }),
    web({ uid: 'c' }),
  ];
  await next(...replaced, mirror('2', { restarts: 12 }));
  // A node's reboot can reset a count.
  await next(mirror('2', { restarts: 1 }));
  await next(mirror('2', { restarts: 2 }));
  await fleet.rounds();

  expect(await series(prod, 'WORKLOAD', 'restarts')).toEqual({
    web: [0, 3, 5, 0, 0, 0],
    etcd: [0, 0, 0, 0, 1, 0],
  });
  const { init, proxy } = await series(prod, 'CONTAINER', 'restarts');
  expect([init[1], proxy[1]]).toEqual([1, 2]);
});

test("pods with a copy of a static pod's annotation do not stop a round from being stored", async () => {
  const copy = (name, hash, owner) =>
    podWithStatus(name, { ...PENDING, owner, annotations: { 'kubernetes.io/config.hash': hash } });
  const { prod } = await collecting([
    copy('web-0', 'hash', 'StatefulSet/web'),
    copy('web-1', 'hash', 'StatefulSet/web'),
    copy('odd', 'a/\0'),
    // These two look like mirrors of one static pod.
    copy('bare-0', 'other'),
    copy('bare-1', 'other'),
  ]);
  await prod.register();
  expect(await series(prod, 'CLUSTER', 'pendingPods')).toEqual({ prod: [4] });
});

test('a restart between two attempts at one round counts in the next round', async () => {
  const web = (restarts) => podWithStatus('web', { restarts });
  const { fleet, prod } = await collecting([web(1)]);
  failNode(prod.api, '[ab]');
  await prod.register();
  await fleet.app.stop();
  prod.api.apply(web(3));
  await fleet.start();
  await fleet.rounds();
  expect(await series(prod, 'POD', 'restarts')).toEqual({ web: [0, 2] });
});

test('status is unknown while the pods cannot be listed, and restarts of that time count afterwards', async () => {
  const web = (restarts) => podWithStatus('web', { restarts, waiting: 'CrashLoopBackOff' });
  const { fleet, prod } = await collecting([web(1)]);
  await prod.register();
  await fleet.app.stop();
  const allow = prod.api.forbid('pods');
  fleet.clock.advance(MINUTE);
  await fleet.start();
  expect((await prod.metrics('POD', 'component { status }')).web.component.status).toBeNull();

  await fleet.app.stop();
  allow();
  prod.api.apply(web(3));
  fleet.clock.advance(MINUTE);
  await fleet.start();
  expect(await series(prod, 'POD', 'restarts')).toEqual({ web: [0, null, 2] });
});

test('rules see status without any kubelet, and a usage alert still ends when its workload is scaled to zero', async () => {
  const { fleet, prod, next } = await collecting(
    [controller('StatefulSet', 'web', 1), podWithStatus('web-0', { owner: 'StatefulSet/web' })],
    { reported: ['web-0'] },
  );
  const alerting = alertingOf(fleet);
  for (const { id } of await alerting.rules()) await alerting.delete(id);
  const rule = { signal: 'METRIC', level: 'WORKLOAD', comparison: 'ABOVE', threshold: 0 };
  await alerting.create({ ...rule, name: 'busy', metric: 'CPU_USAGE_CORES' });
  await alerting.create({ ...rule, name: 'stuck', metric: 'STATUS_PENDING_PODS' });
  await prod.register();
  const alerts = async () =>
    (await alerting.alerts('ruleName name resolvedReason')).map((alert) => Object.values(alert));

  prod.pods.a = () => [];
  await prod.change((api) => api.remove('Pod', 'shop', 'web-0'));
  await next(controller('StatefulSet', 'web', 0), podWithStatus('big', PENDING));
  await fleet.rounds(10);
  expect(await alerts()).toEqual([
    ['busy', 'web', 'COMPONENT_GONE'],
    ['stuck', 'big', null],
  ]);

  await next(podWithStatus('big'));
  await fleet.rounds(10);
  expect((await alerts())[1]).toEqual(['stuck', 'big', 'CLEARED']);
});
