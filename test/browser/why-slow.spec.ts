// At minute 20, a rollout lowers the CPU limit of `web`, which is then throttled. `worker` crash-loops, `big` is Pending,
// and 26 ledgers, in another namespace, are scaled.
import { beforeAll, expect, test } from '@jest/globals';
import { alertingOf } from '../support/alerting.js';
import { cellsOf, legendOf } from '../support/dashboard-reading.js';
import { useDashboards } from '../support/dashboard.js';
import { podEvent } from '../support/deaths.js';
import { cgroupPath } from '../support/fake-cadvisor.js';
import { eventually, useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { object, podStats } from '../support/objects.js';
import { podWithStatus } from '../support/pod-statuses.js';

const openDashboard = useDashboards();
const startFleet = useFleets();
const ROLLOUT_AT = T0 + 20.5 * MINUTE;
const MARKUP = '<img src=x> <b>failed</b>';
let fleet, prod, shop, web;

function statefulSet(name, { replicas = 1, cpu = '1', ...options } = {}) {
  const containers = [{ name: 'main', image: `${name}:1`, resources: { limits: { cpu } } }];
  return { ...object('StatefulSet', name, options), spec: { replicas, template: { spec: { containers } } } };
}

const ledgers = (replicas) =>
  Array.from({ length: 26 }, (_, index) => statefulSet(`ledger-${index}`, { namespace: 'bank', replicas }));

/** The rollout replaces the pod. */
const webPodAt = (time) => (time <= ROLLOUT_AT ? 'web-0' : 'web-1');

function cgroupsOfWeb(time) {
  const uid = `uid-${webPodAt(time)}`;
  const seconds = (time - T0) / 1000;
  const throttledPeriods = (6 * Math.max(0, time - ROLLOUT_AT)) / 1000;
  const own = {
    time,
    cacheBytes: 4096,
    devices: { '/dev/sda': { writeBytes: 2048 * seconds, writes: 2 * seconds } },
  };
  return [
    { id: cgroupPath(uid), ...own },
    {
      id: cgroupPath(uid, 'c1'),
      labels: { container: 'main' },
      ...own,
      periods: 10 * seconds,
      throttledPeriods,
    },
  ];
}

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  prod = await fleet.cluster('prod');
  const worker = (options) => podWithStatus('worker', options);
  for (const each of [
    statefulSet('web'),
    ...ledgers(1),
    podWithStatus('web-0', { owner: 'StatefulSet/web' }),
    podWithStatus('big', { phase: 'Pending', node: null }),
    worker(),
  ])
    prod.api.apply(each);
  prod.pods.a = (time) => [podStats(webPodAt(time), time, { cores: time <= ROLLOUT_AT ? 0.4 : 0.2 })];
  prod.api.cgroups.a = () => cgroupsOfWeb(fleet.clock.now());
  await alertingOf(fleet).create({
    name: 'Slow',
    level: 'WORKLOAD',
    metric: 'CPU_THROTTLED_FRACTION',
    threshold: 0.5,
  });
  await prod.register();
  await fleet.rounds(20);
  await prod.change((api) => {
    api.remove('Pod', 'shop', 'web-0');
    for (const each of [
      ...ledgers(2),
      statefulSet('web', { cpu: '200m' }),
      podWithStatus('web-1', { owner: 'StatefulSet/web' }),
      worker({ restarts: 3, waiting: 'CrashLoopBackOff' }),
      podEvent('worker', fleet.clock.now(), 'BackOff', MARKUP),
    ])
      api.apply(each);
  });
  await fleet.rounds(10);
  shop = `/cluster/${prod.id}/namespaces/shop`;
  web = `${shop}/workloads/StatefulSet/web`;
}, 120_000);

const panelOf = (page, name) => page.getByRole('region', { name, exact: true });
const valuesOf = async (page, chart) =>
  Object.fromEntries((await legendOf(page, chart)).map(({ label, value }) => [label, value]));

test('throttling, disk IO and status are charted and ranked, and waiting pods are not deleted', async () => {
  const { page, mishaps } = await openDashboard(
    fleet,
    `${shop}?last=5m&tab=pods&sort=throttled&disk=operations&memory=cache`,
  );
  expect(await valuesOf(page, 'CPU throttling')).toEqual({ Throttled: '60%' });
  expect(await valuesOf(page, 'Disk IO')).toMatchObject({ Written: '2/s' });
  expect(await valuesOf(page, 'Memory')).toMatchObject({ 'Page cache': '4 KiB' });
  expect(await cellsOf(page, 'Pods', 'Throttled')).toEqual(['60%', '–', '–']);

  await page.goto(`${shop}?tab=pods&sort=restarts&show=running`);
  expect(await valuesOf(page, 'Status')).toMatchObject({ Pending: '1', Restarts: '3 in all' });
  const statuses = await cellsOf(page, 'Pods', 'Status');
  expect([statuses[0], statuses.toSorted()]).toEqual([
    'CrashLoopBackOff',
    ['CrashLoopBackOff', 'Pending', 'Running'],
  ]);
  expect(await cellsOf(page, 'Pods', 'Restarts')).toEqual(['3', '0', '0']);

  await page.goto(`${shop}/pods/big`);
  await page.getByText('There is no usage in this range').waitFor();
  await panelOf(page, 'Events').waitFor();
  expect(await valuesOf(page, 'Status')).toMatchObject({ Ready: '0', Pending: '1' });

  await page.goto('/');
  expect(await cellsOf(page, 'Most throttled', 'Workload')).toEqual(['webprod / shop']);
  expect(await cellsOf(page, 'Most restarts', 'Restarts')).toEqual(['3']);
  expect(mishaps).toEqual([]);
});

test('the timeline is paged and filtered, shows text as text, and compares a rollout', async () => {
  const { page, mishaps } = await openDashboard(fleet, '/timeline');
  const rows = page.getByRole('table', { name: 'Changes' }).locator('tbody tr');
  const shows = (count) => eventually(async () => (await rows.count()) === count);
  await shows(25);
  await page.getByRole('button', { name: 'Next' }).click();
  await shows(3);
  await page.getByRole('searchbox', { name: 'Namespace' }).fill('shop');
  await shows(2);
  await page.getByText(MARKUP).waitFor();

  await page.goto(web);
  await panelOf(page, 'CPU')
    .getByRole('link', { name: /CPU limit/ })
    .click();
  await page.getByRole('button', { name: 'About web' }).waitFor();
  await page.getByRole('button', { name: 'Before and after' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText('main: CPU limit 1 → 200m').waitFor();
  expect(
    await dialog
      .getByRole('row', { name: /^CPU usage / })
      .first()
      .getByRole('cell')
      .allTextContents(),
  ).toEqual(['CPU usage', '400m', '200m', '−50%']);
  await dialog.getByRole('link', { name: 'Show the charts' }).click();
  await panelOf(page, 'Changes').getByText('Rollout', { exact: true }).waitFor();
  expect(mishaps).toEqual([]);
});

test('a drag or the keyboard selects a range to diagnose, whose URL gives the same findings', async () => {
  const { page, mishaps } = await openDashboard(fleet, `${web}?last=30m`);
  const cpu = panelOf(page, 'CPU');
  const findings = page.getByRole('list', { name: 'Findings' }).getByRole('listitem');
  const { x, y, width } = await cpu.locator('.u-over').boundingBox();
  await page.mouse.move(x + 0.62 * width, y + 60);
  await page.mouse.down();
  await page.mouse.move(x + 0.98 * width, y + 60, { steps: 3 });
  await page.mouse.up();
  await cpu.getByRole('button', { name: 'Diagnose' }).click();
  const throttling = findings.filter({ hasText: 'Saturation' }).filter({ hasText: /throttled/ });
  await throttling.waitFor();
  const texts = await findings.allTextContents();
  expect(texts).toContainEqual(expect.stringMatching(/CPU limit.*Before and after/));

  await page.reload();
  await throttling.waitFor();
  expect(await findings.allTextContents()).toEqual(texts);
  await throttling.getByRole('link', { name: 'Show the chart' }).click();
  await panelOf(page, 'CPU throttling').and(page.locator(':focus')).waitFor();

  await page.goto(`${web}?last=30m`);
  await cpu.getByRole('application').focus();
  for (const key of [
    'Home',
    'Shift+ArrowRight',
    'Enter',
    ...Array(4).fill('ArrowRight'),
    'Enter',
    'Tab',
    'Enter',
  ])
    await page.keyboard.press(key);
  await page.getByText('Nothing was unusual').waitFor();
  const { searchParams } = new URL(page.url());
  expect((Date.parse(searchParams.get('to')) - Date.parse(searchParams.get('from'))) / MINUTE).toBeCloseTo(
    4,
    1,
  );
  expect(mishaps).toEqual([]);
});

test('a key for one namespace diagnoses an alert, and sees only its own changes', async () => {
  const { secret } = await createKey(fleet, { name: 'Shop', namespaces: ['shop'] });
  const { page, mishaps } = await openDashboard(fleet, '/alerts', { key: secret });
  await page.getByRole('row', { name: /Slow/ }).getByRole('link', { name: 'Diagnose' }).click();
  await page
    .getByRole('list', { name: 'Findings' })
    .getByText(/throttled/)
    .first()
    .waitFor();
  await page.getByRole('link', { name: 'Timeline' }).first().click();
  await page.getByText(MARKUP).waitFor();
  expect(await page.getByRole('main').innerText()).not.toMatch(/bank|ledger|Node/);
  expect(mishaps).toEqual([]);
});

test('cAdvisor can be turned off, and a chart that needs it then says why it is empty', async () => {
  const { page, mishaps } = await openDashboard(fleet, `/clusters/${prod.id}/edit`);
  await page.getByLabel('Read cAdvisor').selectOption('Never');
  await page.getByRole('button', { name: 'Save changes' }).click();
  await page.waitForURL(/clusters$/);
  expect(await prod.get('cadvisor')).toEqual({ cadvisor: 'OFF' });
  await fleet.rounds(4);
  await page.goto(`${web}?last=2m&memory=cache`);
  await panelOf(page, 'Memory').getByText('This comes from cAdvisor').waitFor();
  expect(mishaps).toEqual([]);
});
