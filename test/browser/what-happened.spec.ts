// The pages that say what was changed, what a change would do, and why an alert ended.
import { beforeAll, expect, test } from '@jest/globals';
import { alertingOf } from '../support/alerting.js';
import { useDashboards } from '../support/dashboard.js';
import { useFleets } from '../support/fleet.js';
import { MIB } from '../support/objects.js';
import { HOUR } from '../support/past.js';
import { sized, SizedWorkloads, using } from '../support/sized-workloads.js';

const openDashboard = useDashboards();
const startFleet = useFleets();
const BIG = { name: 'Big', level: 'POD', metric: 'MEMORY_WORKING_SET_BYTES', threshold: MIB };
let fleet;

beforeAll(async () => {
  fleet = await startFleet({ keep: true, intervalMs: HOUR });
  const prod = await fleet.cluster('prod');
  const workloads = new SizedWorkloads(prod);
  workloads.add('web', { main: { resources: sized('1/2', '1Gi/'), use: using(0.2, 200) } });
  workloads.add(
    'db',
    { main: { resources: sized('1/', '1Gi/'), use: using(0.2, 200) } },
    { namespace: 'data' },
  );
  const api = alertingOf(fleet);
  await api.create(BIG);
  await api.create({ ...BIG, name: 'BIG' });
  const { rule } = await api.create({ ...BIG, name: 'Noisy', duration: '30m' });
  await prod.register();
  await fleet.rounds(4);
  await api.delete(rule.id);
});

async function cellsOf(table) {
  await table.waitFor();
  const rows = await table.locator('tbody tr').all();
  return Promise.all(rows.map((row) => row.locator('th, td').allTextContents()));
}

test('the audit trail has names, actions and reasons, and can be searched', async () => {
  const { page, mishaps } = await openDashboard(fleet, '/keys/audit');
  const table = page.getByRole('table', { name: 'Audit trail' });
  expect((await cellsOf(table)).map((cells) => cells.slice(2))).toEqual([
    ['Delete alert rule', 'Noisy', 'Done', ''],
    ['Add cluster', 'prod', 'Done', expect.stringContaining('token: (withheld)')],
    ['Add alert rule', 'Noisy', 'Done', expect.stringMatching(/^(?!.*[A-Z]{4}).*duration: 30m/)],
    [
      'Add alert rule',
      'BIG',
      expect.stringContaining('The name is taken by the rule "Big".'),
      expect.any(String),
    ],
    ['Add alert rule', 'Big', 'Done', expect.any(String)],
  ]);
  await page.getByRole('searchbox', { name: 'Search the audit trail' }).fill('noisy delete');
  await page.getByText('1 found').waitFor();
  expect(await cellsOf(table)).toHaveLength(1);
  expect(mishaps).toEqual([]);
});

test('a resolved alert says why, and a silence counts its alerts before and after it is made', async () => {
  const { page, mishaps } = await openDashboard(fleet, '/alerts?state=resolved');
  await page.getByText('Resolved: The rule was deleted.').first().waitFor();

  await page.goto('/alerts/silences');
  await page.getByRole('button', { name: 'Add a silence' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('2 firing or pending alerts match now.').waitFor();
  await dialog.getByLabel('Labels').fill('=');
  await dialog.getByText('The matching alerts cannot be counted.').waitFor();
  await dialog.getByLabel('Labels').fill('');
  await dialog.getByLabel('Namespace').fill('none');
  await dialog.getByText('No firing or pending alert matches now.').waitFor();
  await dialog.getByLabel('Namespace').fill('shop');
  await dialog.getByText('1 firing or pending alert matches now.').waitFor();
  await dialog.getByRole('button', { name: 'Silence', exact: true }).click();
  const [cells] = await cellsOf(page.getByRole('table', { name: 'Silences' }));
  expect(cells.slice(2, 4)).toEqual(['namespace shop', '1']);
  expect(mishaps).toEqual([]);
});

test('the patch dialog has the old and new of each value, and its command names a context', async () => {
  const { page, mishaps } = await openDashboard(fleet, '/recommendations');
  const dialog = page.getByRole('dialog');
  const open = () => page.getByRole('row', { name: /web/ }).getByRole('button').click();
  const command = () => dialog.getByRole('group', { name: 'The command' }).textContent();
  await open();
  expect(await cellsOf(dialog.getByRole('table'))).toEqual([
    ['CPU request', '1', '200m'],
    ['CPU limit', '2', 'none'],
    ['Memory request', '1Gi', '230Mi'],
    ['Memory limit', 'none', 'none (unchanged)'],
  ]);
  expect(await dialog.getByRole('group', { name: 'The patch' }).textContent()).toMatch(
    /cpu: 200m\s+memory: 230Mi\s+limits:\s+cpu: null\s*$/,
  );
  expect(await command()).toBe(
    "kubectl --context 'prod' -n 'shop' patch 'statefulset/web' --patch-file patch.yaml",
  );

  await dialog.getByLabel('kubectl context').fill("ops' eu");
  await page.reload();
  await open();
  expect(await command()).toContain(`--context 'ops'\\'' eu' -n`);
  expect(mishaps).toEqual([]);
});
