import { expect, test } from '@jest/globals';
import { useDashboards } from '../support/dashboard.js';
import { eventually, useFleets } from '../support/fleet.js';
import { FakeLogs } from '../support/fake-logs.js';
import { podStats } from '../support/objects.js';

const openDashboard = useDashboards();
const startFleet = useFleets();

test("a pod's last lines outlast its deletion and its replacement, and can still be filtered", async () => {
  const fleet = await startFleet();
  const cluster = await fleet.cluster();
  const logs = new FakeLogs(cluster.api);
  function startPod(uid) {
    cluster.pods.a = (time) => [podStats('web-0', time, { uid })];
    return logs.addPod('web-0', { uid }).main;
  }
  const first = startPod('first').write('starting', '\x1b[31mERROR\x1b[0m payment');
  await cluster.register();
  const { page, mishaps } = await openDashboard(fleet, `/cluster/${cluster.id}/namespaces/shop/pods/web-0`);
  const panel = (name) => page.getByRole('region', { name, exact: true });
  const filter = (text) => page.getByRole('searchbox', { name: 'Filter lines' }).first().fill(text);
  async function expectLines(name, expected) {
    const shown = () => panel(name).locator('.log-text').allInnerTexts();
    await eventually(async () => String(await shown()) === String(expected)).catch(() => {});
    expect(await shown()).toEqual(expected);
  }

  await expectLines('Logs', ['starting', 'ERROR payment']);
  await filter('error payment');
  await expectLines('Logs', ['ERROR payment']);
  await eventually(() => first.followers.size === 2);

  // The filter hides the last line as it is written, and the page has yet to learn of the deletion.
  first.write('last words').exit();
  logs.removePod('web-0');
  cluster.pods.a = () => [];
  await filter('words');
  await expectLines('Logs', ['last words']);

  const DELETED = 'Logs of the deleted pod';
  await fleet.rounds(1);
  await filter('');
  await expectLines(DELETED, ['starting', 'ERROR payment', 'last words']);

  startPod('second').write('starting again');
  await fleet.rounds(1);
  await expectLines('Logs', ['starting again']);
  await expectLines(DELETED, ['starting', 'ERROR payment', 'last words']);
  await filter('start');
  await expectLines(DELETED, ['starting']);
  await panel(DELETED).getByRole('checkbox', { name: 'Follow' }).click();
  await panel('Logs').getByRole('button', { name: 'Read again' }).waitFor();
  await expectLines('Logs', ['starting again']);
  await expectLines(DELETED, ['starting']);
  expect(mishaps).toEqual([]);
});
