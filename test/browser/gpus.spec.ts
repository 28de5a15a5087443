import { expect, test } from '@jest/globals';
import { cellsOf, legendOf } from '../support/dashboard-reading.js';
import { useDashboards } from '../support/dashboard.js';
import { useFleets } from '../support/fleet.js';
import { poolCluster } from '../support/pool-cluster.js';

const openDashboard = useDashboards();
const startFleet = useFleets();

test('GPUs are on the pages of the fleet and of a cluster, but not of a node without any', async () => {
  const fleet = await startFleet();
  const prod = await poolCluster(fleet);
  await fleet.rounds(2);

  const { page, mishaps } = await openDashboard(fleet, '/');
  await page.getByText('This is allocation. GPU utilization is not measured.').waitFor();

  await page.goto(`/cluster/${prod.id}?tab=nodes`);
  expect(await legendOf(page, 'GPU allocation')).toMatchObject([
    { label: 'Requested', value: '1' },
    { label: 'Allocatable', value: '2' },
  ]);
  expect((await cellsOf(page, 'Nodes', 'GPUs requested')).sort()).toEqual(['50%', '–', '–', '–']);
  await page.setViewportSize({ width: 1280, height: 800 });
  const frame = page.getByRole('table', { name: 'Nodes' }).locator('..');
  expect(await frame.evaluate((each) => each.scrollWidth - each.clientWidth)).toBe(0);

  await page.getByRole('button', { name: 'Workloads' }).click();
  const workloads = page.getByRole('table', { name: 'Workloads' });
  await workloads.getByRole('columnheader', { name: 'GPU request' }).waitFor();
  const overflow = await workloads.locator('..').evaluate((each) => {
    each.querySelector('.name').textContent = 'kube-prometheus-stack-prometheus-node-exporter';
    return each.scrollWidth - each.clientWidth;
  });
  expect(overflow).toBe(0);
  await page.getByRole('button', { name: 'Nodes' }).click();

  await page.getByRole('table', { name: 'Nodes' }).getByRole('link', { name: 'a', exact: true }).click();
  await page.getByRole('heading', { level: 1, name: 'a', exact: true }).waitFor();
  await legendOf(page, 'CPU');
  expect(await page.getByRole('region', { name: 'GPU allocation' }).count()).toBe(0);
  expect(mishaps).toEqual([]);
});
