// A cluster that is being collected: thirty steady pods, a `writer-0` that was recreated, and a Workflow that has finished.
import { beforeAll, expect, test } from '@jest/globals';
import { cellsOf, idsInCsvOf, legendOf } from '../support/dashboard-reading.js';
import { useDashboards } from '../support/dashboard.js';
import { oomKilled, podWith } from '../support/deaths.js';
import { eventually, SO_FAR, useFleets } from '../support/fleet.js';
import { incidentCluster } from '../support/incident-cluster.js';
import { MIB, object, pod, podStats } from '../support/objects.js';

const WEB = Array.from({ length: 30 }, (_, index) => `web-${index + 10}`);
const IN_DATA = { namespace: 'data', owner: 'StatefulSet/writer' };
const STEP = { namespace: 'jobs', owner: 'argoproj.io/v1alpha1/Workflow/etl', cores: 0.15 };

const openDashboard = useDashboards();
const startFleet = useFleets();
let fleet, cluster, namespaces, oldId;
let webMemory = 10 * MIB;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  cluster = await incidentCluster(fleet, 'prod');
  let writer = { ...IN_DATA, uid: 'first', memory: 100 * MIB };
  let isStepRunning = true;
  cluster.api.apply(object('StatefulSet', 'writer', { namespace: 'data' }));
  for (const each of [...WEB.map((name) => pod(name)), pod('writer-0', writer), pod('etl-step', STEP)])
    cluster.api.apply(each);
  cluster.pods.a = (time) => [
    ...WEB.map((name) => podStats(name, time, { memory: webMemory })),
    podStats('writer-0', time, writer),
    ...(isStepRunning ? [podStats('etl-step', time, STEP)] : []),
  ];
  await cluster.register();
  await fleet.rounds(3);
  await cluster.show(podWith('writer-0', { ...writer, state: oomKilled(fleet.clock.now()) }));
  writer = { ...IN_DATA, uid: 'second', memory: 200 * MIB };
  await cluster.show(pod('writer-0', writer));
  await fleet.rounds(3);
  await cluster.show(pod('etl-step', { ...STEP, phase: 'Succeeded' }));
  isStepRunning = false;
  await fleet.rounds(1);

  namespaces = `/cluster/${cluster.id}/namespaces`;
  const { components } = await cluster.get(
    `components(level: POD, range: ${SO_FAR}, filter: { name: "writer-0", alive: false }) { items { id } }`,
  );
  oldId = components.items[0].id;
}, 60_000);

test('a Workflow that has just finished is not said to use anything now', async () => {
  const { page, mishaps } = await openDashboard(
    fleet,
    `${namespaces}/jobs/workloads/Workflow/etl?stat=latest`,
  );
  expect(
    await page.getByRole('region', { name: 'CPU', exact: true }).locator('.summary').textContent(),
  ).toMatch(/^Last measured .* peak 150m$/);
  expect(await cellsOf(page, 'Pods', 'CPU')).toEqual(['was 150m']);
  expect(mishaps).toEqual([]);
});

test('two pods with one name are never mixed', async () => {
  const { page, mishaps } = await openDashboard(
    fleet,
    `${namespaces}/data/workloads/StatefulSet/writer?memory=pod`,
  );
  const lines = await legendOf(page, 'Memory');
  expect(lines.map(({ value }) => value)).toEqual(['200 MiB', '100 MiB']);
  expect(lines[0].label).not.toBe(lines[1].label);

  await page.getByRole('region', { name: 'Memory' }).getByRole('link', { name: lines[1].label }).click();
  await page.getByRole('heading', { level: 1, name: 'writer-0' }).waitFor();
  expect(await cellsOf(page, 'Containers', 'Memory')).toEqual(['100 MiB']);
  expect(await idsInCsvOf(page, 'Memory')).toEqual([oldId]);
  await page.getByRole('region', { name: 'Incidents' }).waitFor();
  const markers = page.getByRole('region', { name: 'CPU', exact: true }).locator('.u-over a');
  await markers.waitFor();

  await page.getByRole('table', { name: 'Containers' }).getByRole('link', { name: 'main' }).click();
  await page.getByRole('heading', { level: 1, name: 'main' }).waitFor();
  expect(await idsInCsvOf(page, 'Memory')).toHaveLength(1);
  await page.getByRole('navigation', { name: 'Breadcrumb' }).getByRole('link', { name: 'writer-0' }).click();
  await page.waitForURL(new RegExp(`/pods/writer-0\\?id=${oldId}$`));

  await page.goto(`${namespaces}/data/pods/writer-0?memory=container`);
  expect(await legendOf(page, 'Memory')).toEqual([{ label: 'main', value: '200 MiB', share: '100%' }]);
  expect(await cellsOf(page, 'Containers', 'Memory')).toEqual(['200 MiB']);
  expect(await idsInCsvOf(page, 'Memory')).toHaveLength(1);
  expect([await markers.count(), await page.getByRole('region', { name: 'Incidents' }).count()]).toEqual([
    0, 0,
  ]);
  expect(mishaps).toEqual([]);
});

test('names sort both ways, page 2 follows the present, and another tab starts afresh', async () => {
  const { page, mishaps } = await openDashboard(
    fleet,
    `${namespaces}/shop?tab=pods&show=running&stat=latest&search=web`,
  );
  const shows = (header, text) =>
    eventually(async () => (await cellsOf(page, 'Pods', header))[0] === text, { everyMs: 100 });
  const button = (name) => page.getByRole('button', { name, exact: true });
  await button('Name').click();
  await page.waitForURL(/sort=name/);
  await button('Name').click();
  await shows('Name', 'web-39');
  await button('Next').click();
  await shows('Name', 'web-14');

  webMemory = 20 * MIB;
  await fleet.rounds(4);
  await shows('Memory', '20 MiB');
  await page.reload();
  await shows('Memory', '20 MiB');
  await page.getByText('page 2 of 2').waitFor();

  await page.getByRole('region', { name: 'Contents' }).getByText('Workloads', { exact: true }).click();
  expect(await page.getByLabel('Search workloads').inputValue()).toBe('');
  expect(await page.getByLabel('Statistic').inputValue()).toBe('average');
  expect(mishaps).toEqual([]);
});
