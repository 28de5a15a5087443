import { beforeAll, describe, expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { oomKilled, RUNNING } from '../support/deaths.js';
import { useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { object } from '../support/objects.js';
import { HOUR } from '../support/past.js';
import { policy, sized, SizedWorkloads, using } from '../support/sized-workloads.js';

const startFleet = useFleets();
const DATA = { main: { resources: sized('1/', '7Gi/7Gi'), use: using(0.5, 6144) } };
const AGENT = { main: { resources: sized('100m/', '256Mi/256Mi'), use: using(0.05, 200) } };
const [FOR_DATA, FOR_AGENT] = ['500/m 7066/7168Mi', '50/m 230/256Mi'];
const custom = (kind, name) => `example.com/v1/${kind}/${name}`;
const shortForms = (advice, workload) =>
  Object.fromEntries(
    Object.entries(advice).flatMap(([key, item]) =>
      item.workload.name === workload ? [[key, item.short]] : [],
    ),
  );

describe('under custom owners', () => {
  let fleet, prod, workloads, found;

  beforeAll(async () => {
    fleet = await startFleet({ keep: true, intervalMs: HOUR });
    prod = await fleet.cluster();
    workloads = new SizedWorkloads(prod);
    /** A data pod and three agents, directly under one owner. */
    const operated = (name, podNames, optionsOf = () => ({}), containers = [DATA, AGENT]) =>
      podNames.forEach((podName, index) =>
        workloads.addPod(podName, containers[Math.min(index, 1)], {
          owner: custom('Database', name),
          ...optionsOf(index),
        }),
      );
    const numbered = (name) => [0, 1, 2, 3].map((index) => `${name}-${index}`);
    const unset = ({ main }) => ({ main: { use: main.use } });
    const scaled = (kind, name, resource = 'cpu') => {
      const metrics = resource && [
        { type: 'Resource', resource: { name: resource, target: { type: 'Utilization' } } },
      ];
      prod.api.apply(
        policy('HorizontalPodAutoscaler', 'shop', { scaleTargetRef: { kind, name }, metrics }, { name }),
      );
    };
    const through = (kind, name, owner, containers = AGENT, labels = {}) => {
      prod.api.apply(object(kind, name, { owner, labels }));
      workloads.addPod(`${name}-x7k2p`, containers, {
        owner: `${kind === 'ReplicaSet' ? '' : 'v1/'}${kind}/${name}`,
      });
    };
    const killed = (made) => {
      made.status.containerStatuses = [
        { name: 'main', restartCount: 1, state: RUNNING, lastState: oomKilled(T0) },
      ];
    };

    workloads.add('db-data', DATA, { owner: custom('Database', 'db') });
    workloads.add('db-agents', AGENT, { kind: 'Deployment', owner: custom('Database', 'db') });
    operated('named', ['named-data-0', 'named-agent-x7k2p', 'named-agent-b9zzq', 'named-agent-2']);
    operated('labelled', numbered('labelled'), (index) => ({ labels: { role: index ? 'agent' : 'data' } }));
    operated('vague', numbered('vague'), () => ({ labels: { 'app.kubernetes.io/component': 'database' } }));
    operated('nameless', numbered('nameless'));
    operated('unset', numbered('unset'), undefined, [unset(DATA), unset(AGENT)]);
    operated('alike', numbered('alike'), (index) => ({ labels: { role: index ? 'replica' : 'primary' } }), [
      AGENT,
      AGENT,
    ]);
    operated('hurt', ['hurt-data-0', 'hurt-agent-0'], (index) => (index ? {} : { alter: killed }));
    through('ReplicaSet', 'canary-abc', 'argoproj.io/v1alpha1/Rollout/canary');
    through('ReplicaSet', 'canary-def', 'argoproj.io/v1alpha1/Rollout/canary', DATA);
    for (const hash of ['abc', 'def'])
      through('ReplicaSet', `app-web-${hash}`, custom('App', 'app'), AGENT, { 'pod-template-hash': hash });

    workloads.add('split-data', DATA, { owner: custom('Database', 'split') });
    workloads.add('split-agents', AGENT, { owner: custom('Database', 'split') });
    scaled('StatefulSet', 'split-agents');
    operated('whole', ['whole-data-0', 'whole-agent-0']);
    scaled('Database', 'whole', 'memory');
    through('ReplicaSet', 'by-rs-abc', 'argoproj.io/v1alpha1/Rollout/by-rs');
    scaled('ReplicaSet', 'by-rs-abc');
    through('ReplicationController', 'by-rc-3', 'apps.openshift.io/v1/DeploymentConfig/by-rc');
    scaled('ReplicationController', 'by-rc-3');
    workloads.add('by-default', AGENT);
    scaled('StatefulSet', 'by-default', null);
    workloads.add('by-keda', AGENT, { kind: 'Deployment' });
    const metrics = [
      { type: 'External', external: { metric: { name: 's0-queue' }, target: { type: 'AverageValue' } } },
      {
        type: 'Resource',
        resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 60 } },
      },
    ];
    prod.api.apply({
      ...object('HorizontalPodAutoscaler', 'keda-hpa-queue', {
        owner: 'keda.sh/v1alpha1/ScaledObject/queue',
      }),
      spec: { scaleTargetRef: { kind: 'Deployment', name: 'by-keda' }, metrics },
    });

    await prod.register();
    await fleet.rounds(4);
    found = await workloads.advice();
  });

  test.each([
    [
      'built-in controllers',
      'db',
      { 'db StatefulSet/db-data': FOR_DATA, 'db Deployment/db-agents': FOR_AGENT },
    ],
    ['names', 'named', { 'named data': FOR_DATA, 'named agent': FOR_AGENT }],
    ['labels', 'labelled', { 'labelled data': FOR_DATA, 'labelled agent': FOR_AGENT }],
    ['their own OOM kills', 'hurt', { 'hurt data': '500/m 7372/8960Mi', 'hurt agent': FOR_AGENT }],
  ])('roles are sized apart by %s', (_, workload, expected) =>
    expect(shortForms(found, workload)).toEqual(expected),
  );

  test.each(['vague database', 'nameless', 'unset'])(
    '%s has pods that differ and no roles, so no advice',
    (key) => {
      expect(found[key]).toMatchObject({
        short: '- -',
        risks: [],
        reason: expect.stringContaining('its pods differ'),
      });
    },
  );

  test.each([
    ['a primary and its replicas', 'alike', { alike: FOR_AGENT }],
    ["a Rollout's revisions", 'canary', { canary: FOR_DATA }],
    ["another owner's revisions", 'app', { 'app ReplicaSet/app-web': FOR_AGENT }],
  ])('%s are sized together', (_, workload, expected) =>
    expect(shortForms(found, workload)).toEqual(expected),
  );

  test("an operator's StatefulSet gets no patch, and the reason says where to set the values", () => {
    expect(found['db StatefulSet/db-data']).toMatchObject({
      patch: null,
      managedBy: 'Database db',
      reason: expect.stringContaining(
        'its StatefulSet is owned by Database db, whose operator would revert a patch',
      ),
    });
  });

  test.each([
    ['split', { 'split StatefulSet/split-data': FOR_DATA, 'split StatefulSet/split-agents': '- 230/256Mi' }],
    ['whole', { 'whole data': '500/m -', 'whole agent': '50/m -' }],
    ...['by-rs', 'by-rc', 'by-default', 'by-keda'].map((name) => [name, { [name]: '- 230/256Mi' }]),
  ])('the HPA of %s is found, and holds for what it scales', (workload, expected) => {
    expect(shortForms(found, workload)).toEqual(expected);
  });

  test('pages tell roles apart', async () => {
    const page = async (paging) =>
      (
        await prod.get(
          `recommendations(filter: { name: "whole" }, history: "1h", ${paging}) { pageInfo { endCursor } items { role } }`,
        )
      ).recommendations;
    const first = await page('first: 1');
    const second = await page(`after: "${first.pageInfo.endCursor}"`);
    expect([...first.items, ...second.items]).toEqual([{ role: 'agent' }, { role: 'data' }]);
  });

  test('history without roles, as 0.1.0 stored it, sizes no pod by another role', async () => {
    await prod.change(() => workloads.removePod('named-data-0'));
    await fleet.rounds(1);
    await fleet.app.nest.get(DataSource).query('UPDATE component SET role = NULL');
    const before = await workloads.advice();
    expect([before.db.short, before.named.short, before.canary.short]).toEqual(['- -', '- -', FOR_DATA]);

    await fleet.app.stop();
    await fleet.start();
    await fleet.rounds(1);
    const after = await workloads.advice();
    expect(shortForms(after, 'named')).toEqual({ 'named agent': FOR_AGENT });
    expect(shortForms(after, 'db')).toEqual(shortForms(found, 'db'));
  });
});

test('the steps of a recurring workflow are sized apart, between its runs too, until it stops recurring', async () => {
  const fleet = await startFleet({ intervalMs: 10 * MINUTE });
  const prod = await fleet.cluster();
  const workloads = new SizedWorkloads(prod);
  const step = (workflow, run, podName, containers, nodeName) =>
    workloads.addPod(podName, containers, {
      owner: `argoproj.io/v1alpha1/Workflow/${workflow}-${run}`,
      annotations: nodeName && { 'workflows.argoproj.io/node-name': nodeName },
      spec: { restartPolicy: 'Never' },
      runsAt: (time) => time / 1000 >= run && time / 1000 < run + 600,
    });

  // Each runs for half of the time, so for less than 3 hours in all.
  for (let index = 0; index < 10; index++) {
    const run = T0 / 1000 + index * 1200;
    const names = ['etl', 'blind'].flatMap((workflow) =>
      [1, 2].map((id) => `${workflow}-${run}-${id}23456789`),
    );
    step('etl', run, names[0], DATA, `etl-${run}[0].extract(${index}:s3://in/a.csv)`);
    step('etl', run, names[1], AGENT, `etl-${run}[1].notify(0)`);
    step('blind', run, names[2], DATA);
    step('blind', run, names[3], AGENT);
    step('single', run, `single-${run}`, AGENT);
  }
  await prod.register();
  await fleet.rounds(20);
  const { metrics } = await prod.get(
    'metrics(level: WORKLOAD, range: { last: "1ms" }) { column(metric: MEMORY_WORKING_SET_BYTES) { latest } }',
  );
  expect(metrics.column.latest.filter((bytes) => bytes !== null)).toEqual([]);

  const found = await workloads.advice();
  expect(Object.fromEntries(Object.entries(found).map(([key, { short }]) => [key, short]))).toEqual({
    'etl extract': FOR_DATA,
    'etl notify': FOR_AGENT,
    blind: '- -',
    single: FOR_AGENT,
  });
  fleet.clock.advance(25 * HOUR);
  expect(await workloads.advice()).toEqual({});
}, 120_000);

test('a static or bare pod has no role', async () => {
  const fleet = await startFleet({ intervalMs: HOUR });
  const prod = await fleet.cluster();
  const workloads = new SizedWorkloads(prod);
  workloads.addPod('proxy-a', AGENT, { owner: 'Node/a' });
  workloads.addPod('etcd-a', AGENT, { owner: 'Node/a', labels: { component: 'etcd' } });
  workloads.addPod('debug', AGENT);
  await prod.register();
  expect(Object.keys(await workloads.advice()).sort()).toEqual(['debug', 'etcd-a', 'proxy-a']);
});
