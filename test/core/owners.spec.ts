import { describe, expect, test } from '@jest/globals';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { T0 } from '../support/manual-clock.js';
import { object, pod, podStats } from '../support/objects.js';
import { DAY, HOUR, upkeep } from '../support/past.js';

const startFleet = useFleets();
const ONCE = { spec: { restartPolicy: 'Never' } };
const workflow = (name) => `argoproj.io/v1alpha1/Workflow/${name}`;
const generated = (item, generateName) => ({ ...item, metadata: { ...item.metadata, generateName } });

/** By pod, its workload after one round. */
async function workloadsOf(objects, prepare = () => {}) {
  const fleet = await startFleet();
  const prod = await fleet.cluster();
  prepare(prod.api);
  for (const each of objects) prod.api.apply(each);
  const names = objects.filter(({ kind }) => kind === 'Pod').map(({ metadata }) => metadata.name);
  prod.pods.a = (time) => names.map((name) => podStats(name, time));
  await prod.register();
  const pods = Object.entries(await prod.metrics('POD', 'component { workloadKind workload }'));
  const found = pods.map(([name, { component }]) => [
    name,
    `${component.workloadKind}/${component.workload}`,
  ]);
  return { prod, workloads: Object.fromEntries(found) };
}

describe('a ReplicationController', () => {
  const objects = [1, 2].flatMap((revision) => [
    object('ReplicationController', `api-${revision}`, {
      owner: 'apps.openshift.io/v1/DeploymentConfig/api',
    }),
    pod(`api-${revision}-x`, { owner: `v1/ReplicationController/api-${revision}` }),
  ]);

  test('leads to its owner', async () => {
    expect((await workloadsOf(objects)).workloads).toEqual({
      'api-1-x': 'DeploymentConfig/api',
      'api-2-x': 'DeploymentConfig/api',
    });
  });

  test('is the workload where the ClusterRole lacks it, and the status says so', async () => {
    const { prod, workloads } = await workloadsOf(objects, (api) => api.forbid('replicationcontrollers'));
    expect(workloads['api-1-x']).toBe('ReplicationController/api-1');
    expect(await prod.status()).toMatchObject({
      state: 'HEALTHY',
      warnings: [expect.stringContaining('Cannot read replicationcontrollers')],
    });
  });
});

test('runs of one job are one workload, and what lasts keeps its whole name', async () => {
  const { prod, workloads } = await workloadsOf([
    pod('cron', { ...ONCE, owner: workflow('nightly-1767139200') }),
    pod('submitted', { ...ONCE, owner: workflow('etl-x7k2p') }),
    pod('labelled', {
      ...ONCE,
      owner: workflow('anything'),
      labels: {
        'workflows.argoproj.io/cron-workflow': 'billing',
        'workflows.argoproj.io/workflow-template': 'base',
      },
    }),
    pod('tekton', {
      ...ONCE,
      owner: 'tekton.dev/v1/TaskRun/ci-run-b2c4d-test',
      labels: { 'tekton.dev/pipeline': 'ci' },
    }),
    pod('inline', {
      ...ONCE,
      owner: 'tekton.dev/v1/TaskRun/on-push-b2c4d-test',
      labels: { 'tekton.dev/pipeline': 'on-push-b2c4d', 'tekton.dev/pipelineRun': 'on-push-b2c4d' },
    }),
    generated(object('Job', 'hook-aeiou'), 'hook-'),
    pod('hook', { ...ONCE, owner: 'Job/hook-aeiou' }),
    generated(pod('runner-abcde', ONCE), 'runner-'),
    pod('ray', { owner: 'ray.io/v1/RayCluster/fit-x7k2p', labels: { dag_id: 'forecast' } }),
    pod('airflow-1', { ...ONCE, labels: { dag_id: 'sales' } }),
    pod('debug-x7k2p', ONCE),
    object('CronJob', 'report-20260101'),
    object('Job', 'report-20260101-29452320', { owner: 'CronJob/report-20260101' }),
    pod('report', { ...ONCE, owner: 'Job/report-20260101-29452320' }),
    pod('database', { owner: 'postgresql.cnpg.io/v1/Cluster/tenant-10042' }),
  ]);
  expect(workloads).toEqual({
    cron: 'Workflow/nightly',
    submitted: 'Workflow/etl',
    labelled: 'Workflow/billing',
    tekton: 'TaskRun/ci',
    inline: 'TaskRun/on-push',
    hook: 'Job/hook',
    'runner-abcde': 'Pod/runner',
    ray: 'RayCluster/forecast',
    'airflow-1': 'Pod/sales',
    'debug-x7k2p': 'Pod/debug-x7k2p',
    report: 'CronJob/report-20260101',
    database: 'Cluster/tenant-10042',
  });
  const live = await prod.get(
    'workloads(kind: "Job", filter: { search: "hook" }) { items { component { name } } }',
  );
  expect(live.workloads.items).toEqual([{ component: { name: 'hook' } }]);
});

test('a recurring job outlasts the samples, and one that ran once does not', async () => {
  const fleet = await startFleet({ intervalMs: HOUR, retentionDays: 1 });
  const prod = await fleet.cluster();
  await prod.register();
  async function run(pods, others = []) {
    await prod.change((api) => [...others, ...pods].forEach((each) => api.apply(each)));
    prod.pods.a = (time) => pods.map(({ metadata }) => podStats(metadata.name, time));
    await fleet.rounds();
    await prod.change((api) => pods.forEach(({ metadata }) => api.remove('Pod', 'shop', metadata.name)));
  }
  const scaledJob = (name) => object('Job', name, { owner: 'keda.sh/v1alpha1/ScaledJob/consumer' });
  await run(
    [
      pod('a', { ...ONCE, owner: workflow('sync-1767139200') }),
      pod('b', { ...ONCE, owner: workflow('adhoc-x7k2p') }),
      pod('c', { ...ONCE, owner: workflow('backfill') }),
      pod('d', { ...ONCE, owner: 'Job/consumer-1' }),
      pod('e', { ...ONCE, owner: 'Job/dump-20260301' }),
      pod('f', { ...ONCE, owner: 'Job/migrate' }),
      ...['build', 'test'].map((task) =>
        pod(task, {
          ...ONCE,
          owner: `tekton.dev/v1/TaskRun/release-x7k2p-${task}`,
          labels: { 'tekton.dev/pipeline': 'release', 'tekton.dev/pipelineRun': 'release-x7k2p' },
        }),
      ),
      pod('g', { owner: 'argoproj.io/v1alpha1/Rollout/short-lived' }),
    ],
    [scaledJob('consumer-1'), object('Job', 'dump-20260301'), object('Job', 'migrate')],
  );
  // What has been seen of the first runs must survive a restart.
  await fleet.app.stop();
  await fleet.start({ retentionDays: 1 });
  await run(
    [
      pod('h', { ...ONCE, owner: workflow('sync-1767139800') }),
      pod('i', { ...ONCE, owner: 'Job/consumer-2' }),
      pod('j', { ...ONCE, owner: 'Job/dump-20260302' }),
    ],
    [scaledJob('consumer-2'), object('Job', 'dump-20260302')],
  );
  await run([]);
  const peaks = async () => {
    const found = Object.entries(await prod.metrics('WORKLOAD', 'cpu { usageCores { max } }'));
    return Object.fromEntries(found.map(([name, { cpu }]) => [name, cpu.usageCores.max]));
  };
  const lasting = { consumer: 0.1, dump: 0.1, 'short-lived': 0.1, sync: 0.1 };
  expect(await peaks()).toEqual({ ...lasting, adhoc: 0.1, backfill: 0.1, migrate: 0.1, release: 0.2 });

  for (const day of [1, 2]) {
    fleet.clock.time = T0 + day * DAY + HOUR / 2;
    await fleet.rounds();
    await upkeep(fleet);
  }
  await upkeep(fleet);
  expect(
    (await prod.get(`components(level: POD, range: ${SO_FAR}) { totalCount }`)).components.totalCount,
  ).toBe(0);
  expect(await peaks()).toEqual(lasting);
});
