// What the dashboard tells a viewer of one namespace of one cluster about everything else.
import { beforeAll, expect, test } from '@jest/globals';
import { alertingOf } from '../support/alerting.js';
import { useDashboards } from '../support/dashboard.js';
import { oomKilled, podWith } from '../support/deaths.js';
import { useFleets } from '../support/fleet.js';
import { incidentCluster } from '../support/incident-cluster.js';
import { createKey } from '../support/keys.js';
import { pod, podStats } from '../support/objects.js';
import { setRoleBindings } from '../support/role-bindings.js';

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

test('an operator key from the form silences its own alert, and adds a rule of its own', async () => {
  await setRoleBindings(fleet.app, [
    {
      groups: ['shop-on-call'],
      role: 'OPERATOR',
      clusters: ['prod', 'later'],
      namespaces: ['shop'],
      logs: true,
    },
    { emails: ['kim@example.com'], role: 'VIEWER', clusterSelector: 'env!=prod' },
  ]);
  const { page: admin } = await openDashboard(fleet, '/keys/bindings');
  await admin
    .getByRole('row', { name: /shop-on-call Operator, with logs prod, later Now matches prod shop/ })
    .waitFor();
  await admin.getByRole('link', { name: 'Keys', exact: true }).click();
  await admin.getByRole('button', { name: 'Create a key' }).click();
  await admin.getByLabel('Name', { exact: true }).fill('On call');
  await admin.getByLabel('Role').selectOption('OPERATOR');
  await admin.getByLabel('Namespaces').fill('shop');
  const created = admin.waitForResponse(
    (reply) => reply.request().postData()?.includes('CreateKey') ?? false,
  );
  await admin.getByRole('button', { name: 'Create', exact: true }).click();
  const { secret } = (await (await created).json()).data.apiKeyCreate;

  const { page, mishaps } = await openDashboard(fleet, '/alerts', { key: secret });
  await page.getByRole('row', { name: /Big/ }).getByRole('button', { name: 'Silence…' }).click();
  await page.getByRole('button', { name: 'Silence', exact: true }).click();
  await page
    .getByRole('link', { name: /Silenced until/ })
    .first()
    .click();
  await page.getByRole('row', { name: /^Big .*Made by an operator, for shop in prod/ }).waitFor();
  await page.getByRole('button', { name: 'End now' }).click();
  await page.getByText('Nothing is silenced').waitFor();

  await page.getByRole('link', { name: 'Rules', exact: true }).click();
  await page.getByText('You have no rules of your own').waitFor();
  await page.getByRole('link', { name: 'Add a rule' }).click();
  await page.getByLabel('Name', { exact: true }).fill('Ours');
  await page.getByLabel(/^Threshold/).fill('90');
  await page.getByRole('button', { name: 'Add rule' }).click();
  await page.getByRole('row', { name: /^Ours .*for shop in every cluster/ }).waitFor();
  await page.goto('/alerts/receivers');
  await page.getByText('No receivers yet').waitFor();
  expect(await page.getByRole('navigation', { name: 'Settings' }).getByRole('link').allInnerTexts()).toEqual([
    'Clusters',
    'Receivers',
  ]);
  expect(mishaps).toEqual([]);
});
