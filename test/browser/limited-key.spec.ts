// What the dashboard tells a viewer of one namespace of one cluster about everything else.
import { beforeAll, expect, test } from '@jest/globals';
import { alertingOf } from '../support/alerting.js';
import { useDashboards } from '../support/dashboard.js';
import { oomKilled, podWith } from '../support/deaths.js';
import { useFleets } from '../support/fleet.js';
import { incidentCluster } from '../support/incident-cluster.js';
import { createKey } from '../support/keys.js';
import { pod, podStats } from '../support/objects.js';

const openDashboard = useDashboards();
const startFleet = useFleets();
const PODS = { web: 'shop', ledger: 'bank' };
let fleet, key, prodId, stagingId, incidentIds;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  const prod = await incidentCluster(fleet, 'prod');
  const pods = Object.entries(PODS);
  for (const [name, namespace] of pods) prod.api.apply(pod(name, { namespace }));
  prod.pods.a = (time) => pods.map(([name, namespace]) => podStats(name, time, { namespace }));
  await alertingOf(fleet).create({
    name: 'Big',
    level: 'POD',
    metric: 'MEMORY_WORKING_SET_BYTES',
    threshold: 1,
  });
  await prod.register();
  await (await fleet.cluster('staging')).register();
  await fleet.rounds(3);
  for (const [name, namespace] of pods)
    await prod.show(podWith(name, { namespace, state: oomKilled(fleet.clock.now()) }));
  await fleet.rounds(1);

  const { clusters, incidents } = await fleet.app.query(
    '{ clusters { id } incidents { items { id component { namespace } } } }',
  );
  [prodId, stagingId] = clusters.map(({ id }) => id);
  incidentIds = Object.fromEntries(incidents.items.map(({ id, component }) => [component.namespace, id]));
  key = (await createKey(fleet, { name: 'Shop', clusterIds: [prodId], namespaces: ['shop'] })).secret;
});

test('a link to what the key does not show says so, and not that it is deleted or empty', async () => {
  const { page, mishaps } = await openDashboard(fleet, '/', { key });
  const refusal = 'You do not have access to this page';
  for (const [path, text] of [
    [`/cluster/${stagingId}`, refusal],
    [`/cluster/${stagingId}/namespaces/shop`, refusal],
    [`/cluster/${prodId}/namespaces/bank/pods/ledger`, refusal],
    [`/cluster/${prodId}/nodes/a`, refusal],
    [`/alerts?cluster=${stagingId}`, refusal],
    [`/incidents?cluster=${stagingId}`, refusal],
    [`/recommendations?cluster=${stagingId}`, refusal],
    ['/incidents?namespace=bank', refusal],
    ['/timeline?namespace=bank', 'You do not have access to this namespace'],
    [`/incidents/${incidentIds.bank}`, 'You have access to no such incident'],
    ['/recommendations?namespace=bank', 'You do not have access to this namespace'],
  ]) {
    await page.goto(path);
    await page.getByText(text).waitFor();
  }
  expect(mishaps).toEqual([]);
});

test("the key's own alerts, incidents and usage name nothing that it does not show", async () => {
  const { page, mishaps } = await openDashboard(fleet, '/', { key });
  for (const [path, text] of [
    [`/alerts?cluster=${prodId}`, 'web'],
    [`/incidents?cluster=${prodId}&namespace=shop`, 'web'],
    [`/incidents/${incidentIds.shop}`, 'web'],
    [`/incidents/${incidentIds.shop}?diagnose=true`, /Nothing was unusual|The most likely cause/],
    ['/timeline', 'web'],
    ['/groups?by=cluster,namespace,workload', 'shop'],
    ['/usage', 'In each hour'],
  ]) {
    await page.goto(path);
    const main = page.getByRole('main');
    await main.getByText(text).first().waitFor();
    expect(await main.innerText()).not.toMatch(/bank|ledger|staging|Idle/);
  }
  expect(mishaps).toEqual([]);
});

test('the key is not offered to share costs out, but can clear that from a link', async () => {
  const { page } = await openDashboard(fleet, '/usage?shareIdle=true', { key });
  await page.getByLabel('Share idle cost').uncheck();
  await page.getByRole('button', { name: 'Show', exact: true }).click();
  await page.getByText('In each hour').waitFor();
  expect(await page.getByText('Share costs out').isVisible()).toBe(false);
});
