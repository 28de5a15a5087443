import { beforeAll, describe, expect, test } from '@jest/globals';
import { StateRecorder } from '../../libs/features/promql/src/series/objects/storage/state-recorder.js';
import { ADMIN_KEY } from '../support/app.js';
import { download } from '../support/exports.js';
import { iso, useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { node, object, podStats } from '../support/objects.js';
import { DAY } from '../support/past.js';
import { controller, podWithStatus } from '../support/pod-statuses.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const DB = { owner: 'StatefulSet/db', requests: { cpu: '250m', memory: '1Gi' } };
const WEB = { owner: 'ReplicaSet/web-1', requests: { cpu: '100m' }, labels: { 'app.io/teamName': 'a' } };

/** Returns each series' values in the rounds from 0 to `last`, by the given labels. A dot is no value. */
async function history(fleet, query, labels, last, key = ADMIN_KEY) {
  const times = Array.from({ length: last + 1 }, (_, minute) => (T0 + minute * MINUTE) / 1000 + 30);
  const parameters = new URLSearchParams({ query, start: times[0], end: times.at(-1), step: 60 });
  const headers = { authorization: `Bearer ${key}` };
  const reply = await (await download(fleet.app, `/api/v1/query_range?${parameters}`, { headers })).json();
  expect(reply.error).toBeUndefined();
  return Object.fromEntries(
    reply.data.result.map(({ metric, values }) => [
      labels.replace(/\w+/g, (name) => metric[name] ?? '-'),
      times.map((time) => new Map(values).get(time) ?? '.').join(' '),
    ]),
  );
}

async function collecting(objects, options = {}) {
  const fleet = await startFleet(options);
  const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  for (const each of objects) prod.api.apply(each);
  const next = async (change) => {
    await prod.change(change);
    await fleet.rounds();
  };
  return { fleet, prod, next };
}

describe('a cluster that changes', () => {
  let fleet, prod;
  beforeAll(async () => {
    let next;
    const web = (available) => ({
      ...controller('Deployment', 'web', 2),
      status: { replicas: 2, availableReplicas: available || undefined },
    });
    const unscheduled = { ...DB, uid: 'second', phase: 'Pending', node: null };
    ({ fleet, prod, next } = await collecting(
      [
        ...['shop', 'bank'].map((name) => ({ kind: 'Namespace', metadata: { name } })),
        web(1),
        controller('ReplicaSet', 'web-1', 2, { owner: 'Deployment/web' }),
        podWithStatus('web-1-x', WEB),
        controller('StatefulSet', 'db', 1),
        podWithStatus('db-0', { ...DB, uid: 'first' }),
        object('Job', 'nightly-1', { owner: 'CronJob/nightly', namespace: 'bank' }),
        podWithStatus('done', { owner: 'Job/nightly-1', namespace: 'bank', phase: 'Succeeded' }),
      ],
      { keep: true },
    ));
    prod.pods.a = (time) => [podStats('web-1-x', time)];
    await prod.register();
    await next((api) => {
      api.apply(podWithStatus('db-0', unscheduled));
      api.apply(podWithStatus('web-1-x', { ...WEB, restarts: 2, waiting: 'CrashLoopBackOff' }));
      api.apply(web(0));
    });
    prod.api.intercept(/nodes\/b\/proxy/, (_, response) => response.writeHead(503).end());
    await next((api) => {
      api.apply(podWithStatus('db-0', { ...DB, uid: 'second', node: 'b' }));
      api.apply(podWithStatus('web-1-x', { ...WEB, restarts: 3 }));
      api.apply(node('b', { ready: false }));
      api.remove('Pod', 'bank', 'done');
      api.remove('Job', 'bank', 'nightly-1');
    });
    await fleet.rounds();
  });

  test.each([
    [
      'kube_pod_info{pod="db-0"}',
      'uid node created_by_name',
      { 'first a db': '1 . . .', 'second - db': '. 1 . .', 'second b db': '. . 1 1' },
    ],
    [
      'sum by (phase) (kube_pod_status_phase{phase!~"Failed|Unknown"})',
      'phase',
      { Pending: '0 1 0 0', Running: '2 1 2 2', Succeeded: '1 1 0 0' },
    ],
    [
      'sum by (pod) (kube_pod_container_resource_requests{resource="cpu",unit="core"} * on (namespace, pod) group_left kube_pod_info)',
      'pod',
      { 'db-0': '0.25 0.25 0.25 0.25', 'web-1-x': '0.1 0.1 0.1 0.1' },
    ],
    ['kube_pod_container_status_restarts_total{pod=~"web.*"}', 'container', { main: '0 2 3 3' }],
    ['kube_pod_container_status_waiting_reason', 'pod reason', { 'web-1-x CrashLoopBackOff': '. 1 . .' }],
    ['kube_pod_labels{label_app_io_team_name="a"}', 'pod', { 'web-1-x': '1 1 1 1' }],
    ['kube_pod_owner{owner_kind="Job"}', 'pod owner_name', { 'done nightly-1': '1 1 . .' }],
    ['kube_job_owner', 'job_name owner_kind owner_name', { 'nightly-1 CronJob nightly': '1 1 . .' }],
    ['kube_replicaset_owner', 'replicaset owner_name owner_is_controller', { 'web-1 web true': '1 1 1 1' }],
    ['kube_deployment_status_replicas_available', 'deployment', { web: '1 0 0 0' }],
    ['kube_statefulset_status_replicas_ready', 'statefulset', {}],
    [
      'kube_node_status_condition{status="true"}',
      'node condition',
      { 'a Ready': '1 1 1 1', 'b Ready': '1 1 0 0' },
    ],
    [
      'up{metrics_path!="/metrics"}',
      'job node',
      { 'kube-state-metrics -': '1 1 1 1', 'kubelet a': '1 1 1 1', 'kubelet b': '1 1 0 0' },
    ],
    ['count(up{job="cadvisor"})', '', { '': '2 2 2 2' }],
    ['kube_pod_info{namespace="\\x00"} or kube_secret_info or kube_configmap_info', 'pod', {}],
  ])('%s', async (query, labels, expected) => {
    expect(await history(fleet, query, labels, 3)).toEqual(expected);
  });

  test.each([
    ['CLUSTER', 'prod', 'status', 'pendingPods', 'sum(kube_pod_status_phase{phase="Pending"})'],
    ['CLUSTER', 'prod', 'status', 'readyPods', 'sum(kube_pod_status_ready{condition="true"})'],
    ['WORKLOAD', 'web', 'status', 'desiredPods', 'kube_deployment_spec_replicas'],
    ['CONTAINER', 'main', 'cpu', 'requestCores', 'kube_pod_container_resource_requests{pod="web-1-x"}'],
    ['NODE', 'a', 'memory', 'allocatableBytes', 'kube_node_status_allocatable{node="a",resource="memory"}'],
  ])("%s %s has GraphQL's %s %s", async (level, name, resource, field, query) => {
    const filter = level === 'CONTAINER' ? ', filter: { pod: "web-1-x" }' : '';
    const { values } = (await prod.metrics(level, `${resource} { ${field} { values } }`, filter))[name][
      resource
    ][field];
    expect(await history(fleet, query, '', 3)).toEqual({ '': values.join(' ') });
  });

  test('a limited key sees only its namespace', async () => {
    const { secret } = await createKey(fleet, { name: 'bank', role: 'VIEWER', namespaces: ['bank'] });
    const query = 'count by (namespace, job) ({__name__=~"kube_.+|up"})';
    expect(Object.keys(await history(fleet, query, 'namespace job', 3, secret)).sort()).toEqual([
      '- kube-state-metrics',
      'bank kube-state-metrics',
    ]);
  });

  test('a round in which no stored fact changed writes no state', async () => {
    const rows = () =>
      sql(fleet.databaseUrl, 'SELECT xmin::text, path FROM object_state ORDER BY kind, path, ends_at');
    const before = await rows();
    await prod.change((api) =>
      api.apply(podWithStatus('web-1-x', { ...WEB, restarts: 3, annotations: { a: 'b' } })),
    );
    await fleet.rounds();
    expect(await rows()).toEqual(before);
  });

  test('more states than fit in one statement are each read once', async () => {
    await sql(
      fleet.databaseUrl,
      `INSERT INTO object_state SELECT ${prod.id}, 'Job', CASE WHEN n <= 5500 THEN 'infinity' ELSE '${iso(2)}' END::timestamptz,
         'many/' || n, '${iso(0)}', '{}', '{}' FROM generate_series(1, 10500) AS n`,
    );
    expect(await history(fleet, 'sum(kube_job_info{namespace="many"})', '', 3)).toEqual({
      '': '10500 10500 5500 5500',
    });
  });

  test('states that ended expire with the samples, and the rest go with the cluster', async () => {
    const recorder = fleet.app.nest.get(StateRecorder);
    const { signal } = new AbortController();
    const pods = async () =>
      (await sql(fleet.databaseUrl, `SELECT path FROM object_state WHERE kind = 'Pod' ORDER BY path`)).map(
        ({ path }) => path,
      );
    await recorder.expireWithSamples(Number(prod.id), new Date(iso(2)), signal);
    expect(await pods()).toEqual(['shop/db-0', 'shop/web-1-x']);
    await recorder.eraseCluster(Number(prod.id), signal);
    expect(await pods()).toEqual([]);
  });
});

test('states follow the cluster across a restart, and are absent while they cannot be read', async () => {
  const { fleet, prod } = await collecting([podWithStatus('stays'), podWithStatus('goes')]);
  await prod.register();
  const restart = async (change) => {
    await fleet.app.stop();
    fleet.clock.advance(MINUTE);
    const result = change();
    await fleet.start();
    return result;
  };
  await restart(() => prod.api.remove('Pod', 'shop', 'goes'));
  const allow = await restart(() => prod.api.forbid('pods'));
  await restart(allow);
  const repair = await restart(() => prod.api.intercept(/./, (_, response) => response.writeHead(401).end()));
  repair();
  await fleet.rounds();

  expect(await history(fleet, 'kube_pod_info', 'pod', 5)).toEqual({
    stays: '1 1 . 1 . 1',
    goes: '1 . . . . .',
  });
  expect(await history(fleet, 'count(kube_node_info)', '', 5)).toEqual({ '': '2 2 2 2 . 2' });
  expect(await history(fleet, 'up{job="kube-state-metrics"}', '', 5)).toEqual({ '': '1 1 1 1 0 1' });
  expect(
    await sql(fleet.databaseUrl, `SELECT path FROM object_state WHERE path = 'shop/stays'`),
  ).toHaveLength(1);
});

test('states that were stored while the clock was ahead apply once it is right again', async () => {
  const { fleet, prod, next } = await collecting([podWithStatus('old')]);
  await prod.register();
  await fleet.rounds(2);
  fleet.clock.jump(DAY);
  await next((api) => {
    api.remove('Pod', 'shop', 'old');
    api.apply(podWithStatus('new'));
  });
  fleet.clock.jump(-DAY);
  await fleet.rounds(3);
  expect(await history(fleet, 'kube_pod_info', 'pod', 6)).toEqual({
    old: '1 1 1 1 . . .',
    new: '. . . . 1 1 1',
  });
});
