import { expect, test } from '@jest/globals';
import { useDashboards } from '../support/dashboard.js';
import { useFleets } from '../support/fleet.js';

const openDashboard = useDashboards();
const startFleet = useFleets();

test('the fleet page leads to a cluster', async () => {
  const fleet = await startFleet();
  await (await fleet.cluster('prod')).register();
  const { page, mishaps } = await openDashboard(fleet);
  await page.getByRole('region', { name: 'Clusters' }).getByRole('link', { name: 'prod' }).click();
  await page.getByRole('heading', { level: 1, name: 'prod' }).waitFor();
  expect(mishaps).toEqual([]);
});
