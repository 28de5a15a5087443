import { expect, test } from '@jest/globals';
import { useDashboards } from '../support/dashboard.js';
import { useFleets } from '../support/fleet.js';

const openDashboard = useDashboards();
const startFleet = useFleets();

test('a cluster with a relay gets a manifest, and a token that is shown once', async () => {
  const { page } = await openDashboard(await startFleet(), '/clusters/new');
  const click = (name, within = page) => within.getByRole('button', { name, exact: true }).click();
  const command = page.getByRole('group', { name: 'The command that stores the token' });
  await page.getByLabel('Name', { exact: true }).fill('edge');
  await page.getByLabel('A relay in the cluster').check();
  await click('Add cluster');

  await page.getByText('No relay has connected yet.').waitFor();
  await page.getByLabel('Image', { exact: true }).fill('registry.example/kubetide:1');
  const manifest = page.getByRole('group', { name: 'The relay’s manifest' });
  await manifest.getByText('image: registry.example/kubetide:1').waitFor();
  expect(await manifest.textContent()).toContain('nodes/stats');
  expect(await manifest.textContent()).not.toContain('nodes/proxy');
  const [token] = /kubetide_relay_\w+/.exec(await command.textContent());

  await click('Done');
  await click('Relay manifest');
  expect(await command.textContent()).toContain('token=TOKEN');
  await click('Revoke token');
  await click('Revoke token', page.getByRole('dialog'));
  await page.getByText('Token revoked').waitFor();
  await click('Replace token');
  await click('Replace token', page.getByRole('dialog'));
  await command.getByText('kubetide_relay_').waitFor();
  expect(await command.textContent()).not.toContain(token);
});
