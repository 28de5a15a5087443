import { expect, test } from '@jest/globals';
import { useDashboards } from '../support/dashboard.js';
import { useFleets } from '../support/fleet.js';
import { listPrices } from '../support/prices.js';

const openDashboard = useDashboards();
const startFleet = useFleets();

test('a price is added, and reaches into a finished month only after a second step', async () => {
  const fleet = await startFleet();
  await (await fleet.cluster()).register();
  fleet.clock.time = Date.parse('2026-04-01T00:10:30Z');
  await fleet.rounds(1);
  const { page, mishaps } = await openDashboard(fleet, '/prices');
  const field = (name) => page.getByLabel(name, { exact: true });
  const click = (name) => page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
  await page.getByText('Not priced').waitFor();

  await page.getByRole('button', { name: 'Add a price' }).click();
  await field('From').fill('2026-03');
  await field('Node-hour').fill('$0.20');
  await click('Save');
  await page.getByText('with no currency sign').waitFor();
  await field('Node-hour').fill(' 0.20 ');
  await click('Save');
  await page.getByText('or tick “Change finished months”').waitFor();
  await field('Change finished months').check();
  await click('Save');
  await page.getByRole('table', { name: 'Node prices' }).getByText('0.005').waitFor();
  expect(await listPrices(fleet)).toMatchObject([{ nodeHour: 0.2, from: '2026-03-01T00:00:00.000Z' }]);

  await page.getByRole('button', { name: 'End' }).click();
  await click('Save');
  await page.getByText('No price applies').waitFor();
  expect(await listPrices(fleet)).toMatchObject([{ nodeHour: null }, { until: '2026-04-01T00:00:00.000Z' }]);
  expect(mishaps).toEqual([]);
});
