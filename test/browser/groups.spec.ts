import { expect, test } from '@jest/globals';
import { cellsOf, legendOf } from '../support/dashboard-reading.js';
import { useDashboards } from '../support/dashboard.js';
import { useFleets } from '../support/fleet.js';
import { teamFleet } from '../support/team-fleet.js';

const openDashboard = useDashboards();
const startFleet = useFleets();

test('the fleet is grouped by team and by other keys, and one workload is overlaid across clusters', async () => {
  const fleet = await startFleet();
  const { prod } = await teamFleet(fleet);
  const { page, mishaps } = await openDashboard(fleet, '/groups');
  const heading = (name) => page.getByRole('columnheader', { name, exact: true }).waitFor();
  const lines = async (chart) => (await legendOf(page, chart)).map(({ label, value }) => [label, value]);

  await heading('team');
  expect(await cellsOf(page, 'Groups', 'team')).toEqual(['core', 'data', '(none)']);
  expect(await cellsOf(page, 'Groups', 'CPU used')).toEqual(['700m', '300m', '100m']);
  expect(await legendOf(page, 'CPU used')).toMatchObject([
    { label: 'core', value: '700m', share: '64%' },
    {},
    {},
  ]);

  await page.getByRole('link', { name: 'data', exact: true }).click();
  await heading('Workload');
  expect(await cellsOf(page, 'Groups', 'Workload')).toEqual(['db']);
  await page.goBack();
  await heading('team');

  await page.getByLabel('By cluster label').fill(' env ');
  await page.getByLabel('Only with labels').fill('team=core');
  await page.getByRole('button', { name: 'Show', exact: true }).click();
  await page.getByLabel('What to chart and rank by').selectOption('CPU requested');
  await page.reload();
  await heading('env (cluster label)');
  expect(await lines('CPU requested')).toEqual([
    ['core · prod', '1'],
    ['core · test', '250m'],
  ]);

  await page.goto(`/cluster/${prod.id}/namespaces/shop/workloads/StatefulSet/web?last=30m`);
  await page.getByRole('link', { name: 'Across clusters' }).click();
  await page.getByRole('heading', { level: 1, name: 'web across clusters' }).waitFor();
  await heading('Cluster');
  expect(page.url()).toContain('last=30m');
  expect(await lines('CPU used')).toEqual([
    ['prod', '500m'],
    ['staging', '200m'],
  ]);
  expect(mishaps).toEqual([]);

  await page.getByLabel('By label').fill('no/such/key');
  await page.getByRole('button', { name: 'Show', exact: true }).click();
  await page
    .getByRole('alert')
    .getByText(/only one '\/'/)
    .waitFor();
});
