import { expect, test } from '@jest/globals';
import { cellsOf, legendOf } from '../support/dashboard-reading.js';
import { useDashboards } from '../support/dashboard.js';
import { eventually, useFleets } from '../support/fleet.js';
import { HOUR } from '../support/past.js';
import { poolCluster, setPrice } from '../support/pool-cluster.js';

const openDashboard = useDashboards();
const startFleet = useFleets();

test('pools show before their placements, and lead to their charts and nodes', async () => {
  const fleet = await startFleet({ intervalMs: HOUR });
  const prod = await poolCluster(fleet);
  await fleet.rounds(4);
  await setPrice(fleet, { nodeHour: 0.1 });
  const held = [];
  const stopHolding = prod.api.intercept(
    /poddisruptionbudgets$/,
    (_request, _response, proceed) => void held.push(proceed),
  );

  const { page, mishaps } = await openDashboard(fleet, '/capacity');
  const column = (header) => cellsOf(page, 'Node pools', header);
  expect(await column('CPU requested')).toEqual(['6 of 12', '1 of 4']);
  expect(await column('GPUs requested')).toEqual(['–', '1 of 2']);
  expect(await column('Cost a month')).toEqual(['219.00', '73.00']);
  expect(await column('Removable')).toEqual(['…', '…']);
  stopHolding();
  for (const proceed of held) proceed();
  await eventually(async () => (await page.getByRole('img', { name: 'Loading' }).count()) === 0);
  expect(await column('Removable')).toEqual(['1 · saves 73.00', '0']);
  expect(await column('If right-sized')).toEqual(['2 · saves 146.00', '0']);

  const viewport = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 800 });
  const { x, width } = await page.getByText('saves 146.00').boundingBox();
  expect(x + width).toBeLessThan(360);
  await page.setViewportSize(viewport);

  await page.getByRole('link', { name: 'general' }).click();
  expect(await legendOf(page, 'CPU')).toMatchObject([
    { label: 'Used', value: '3' },
    { label: 'Request', value: '6' },
    { label: 'Allocatable', value: '12' },
  ]);
  expect(await cellsOf(page, 'Nodes', 'Removable')).toEqual(['Yes', 'No', 'No']);
  await page.getByRole('button', { name: 'With recommendations' }).click();
  await page.getByText('2 of 3').waitFor();

  await page.getByRole('link', { name: 'a', exact: true }).click();
  await page.getByRole('heading', { level: 1, name: 'a', exact: true }).waitFor();
  await page.getByRole('link', { name: 'general' }).click();
  await page.getByRole('heading', { level: 1, name: 'general' }).waitFor();
  expect(mishaps).toEqual([]);
});
