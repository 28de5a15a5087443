import { beforeAll, expect, test } from '@jest/globals';
import { useDashboards } from '../support/dashboard.js';
import { eventually, useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';
import { namedFleet } from '../support/named-fleet.js';

const openDashboard = useDashboards();
const startFleet = useFleets();
let fleet, staging, viewerKey;
beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  ({ staging } = await namedFleet(fleet));
  viewerKey = (await createKey(fleet, { name: 'shop', role: 'VIEWER', namespaces: ['shop'] })).secret;
});

const heading = (page, name) => page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
const navigation = (page, name) => page.getByRole('navigation', { name });

test('the search box is worked by the keyboard, and finds what has been deleted', async () => {
  const { page, mishaps } = await openDashboard(fleet, '/incidents');
  const box = page.getByRole('combobox', { name: 'Search the fleet' });

  const other = page.getByRole('main').getByRole('searchbox');
  await other.pressSequentially('a/b');
  expect(await other.inputValue()).toBe('a/b');
  await other.blur();

  await page.keyboard.type('/writer-0');
  await page.getByText('4 matches.').waitFor();
  expect(await box.inputValue()).toBe('writer-0');
  await page.keyboard.press('Escape');
  expect(await box.getAttribute('aria-expanded')).toBe('false');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  const chosen = page.getByRole('option', { name: 'writer-0 pod in staging / shop', selected: true });
  expect(await box.getAttribute('aria-activedescendant')).toBe(await chosen.getAttribute('id'));
  await page.keyboard.press('Enter');
  await heading(page, 'writer-0');
  expect(new URL(page.url()).pathname).toBe(`/cluster/${staging.id}/namespaces/shop/pods/writer-0`);

  // Enter comes before the answer here.
  await page.keyboard.type('/old-wr\n');
  await heading(page, 'old-writer');
  await page.getByRole('region', { name: 'CPU', exact: true }).waitFor();

  await box.fill('no such thing');
  await page.getByText('Nothing that has been measured has that name.').waitFor();
  await box.fill('stag');
  await page.getByRole('option', { name: 'staging cluster' }).click();
  await heading(page, 'staging');
  expect(mishaps).toEqual([]);
});

test('a label selector narrows the whole fleet page, and can be corrected', async () => {
  const { page } = await openDashboard(fleet);
  const filter = page.getByRole('searchbox', { name: 'Cluster labels' });
  const main = page.getByRole('main');
  await main.getByText('ledger', { exact: true }).first().waitFor();
  await filter.fill('env=test');
  await eventually(async () => !/prod|ledger|Loading/.test(await main.innerText()));
  await main.getByRole('link', { name: 'staging' }).waitFor();
  await filter.fill('env in (');
  await page.getByRole('alert').first().waitFor();
  await filter.fill('env=none');
  await page.getByText('No cluster has these labels').waitFor();
  await filter.fill('');
  await main.getByRole('link', { name: 'prod', exact: true }).waitFor();
});

test("the fleet's volumes are listed fullest first, within the key's namespaces", async () => {
  const { page, mishaps } = await openDashboard(fleet, '/?volumes=1000');
  const rows = page.getByRole('table', { name: 'Volumes' }).locator('tbody tr');
  async function listed(count) {
    await eventually(async () => (await rows.count()) === count);
    return (await rows.allInnerTexts()).map((text) =>
      text.split(/\s+/).filter(Boolean).slice(0, 4).join(' '),
    );
  }
  const [fullest, ofBank, emptiest] = [
    'data-writer-0 90% staging shop',
    'data-ledger-0 70% prod bank',
    'data-writer-0 40% prod shop',
  ];
  expect(await listed(3)).toEqual([fullest, ofBank, emptiest]);
  await page.evaluate(`location.hash = 'key=${viewerKey}'`);
  expect(await listed(2)).toEqual([fullest, emptiest]);
  expect(mishaps).toEqual([]);
});

test('Settings gathers what the key may use, at the addresses that it had before', async () => {
  const { page, mishaps } = await openDashboard(fleet);
  const current = (name) => navigation(page, name).locator('[aria-current=true]').allInnerTexts();
  await navigation(page, 'Main').getByRole('link', { name: 'Settings' }).click();
  const sections = {
    Keys: '/keys',
    'Audit trail': '/keys/audit',
    Receivers: '/alerts/receivers',
    Clusters: '/clusters',
  };
  for (const [name, path] of Object.entries(sections)) {
    await navigation(page, 'Settings').getByRole('link', { name }).click();
    await heading(page, name);
    expect(new URL(page.url()).pathname).toBe(path);
    expect([await current('Main'), await current('Settings')]).toEqual([['Settings'], [name]]);
  }

  await page.goto(`/settings#key=${viewerKey}`);
  await heading(page, 'Clusters');
  expect(await navigation(page, 'Settings').getByRole('link').allInnerTexts()).toEqual(['Clusters']);
  expect(mishaps).toEqual([]);
});

test('usage is reported for the last 24 hours, or for yesterday', async () => {
  const { page, mishaps } = await openDashboard(fleet, '/usage?zone=UTC');
  const time = page.getByRole('combobox', { name: 'Time', exact: true });
  await time.selectOption('Yesterday');
  await page.getByRole('button', { name: 'Show' }).click();
  await page.getByText('Nothing was collected').waitFor();
  await time.selectOption('Last 24 hours');
  await page.getByRole('button', { name: 'Show' }).click();
  await page.getByRole('cell', { name: 'bank' }).waitFor();
  await page.reload();
  expect(await time.inputValue()).toBe('24h');
  expect(mishaps).toEqual([]);
});
