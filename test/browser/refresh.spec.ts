import { beforeAll, expect, test } from '@jest/globals';
import { useDashboards } from '../support/dashboard.js';
import { eventually, useFleets } from '../support/fleet.js';
import { pod, podStats } from '../support/objects.js';

const openDashboard = useDashboards();
const startFleet = useFleets();
const NOTICE = 'This page could not be refreshed.';
let fleet, prod;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  prod = await fleet.cluster('prod');
  const names = Array.from({ length: 20 }, (_, index) => `web-${index}`);
  for (const name of names) prod.api.apply(pod(name));
  prod.pods.a = (time) => names.map((name) => podStats(name, time));
  await prod.register();
  await fleet.rounds(3);
});

/** Counts the page's requests, and answers them with `failure` while that is set. */
async function intercept(page) {
  const network = { open: 0, failure: null };
  await page.route('**/graphql', (route) => (network.failure ? network.failure(route) : route.continue()));
  page.on('request', () => network.open++);
  page.on('requestfinished', () => network.open--);
  page.on('requestfailed', () => network.open--);
  return network;
}

const dropConnection = (route) => route.abort();

/** The reply has its root fields as null, as when the database is down. */
async function nullFields(route) {
  const { query, variables } = route.request().postDataJSON();
  const fields = Object.keys((await fleet.app.request(query, variables)).data);
  const errors = fields.map((name) => ({
    message: 'The database is down.',
    path: [name],
    extensions: { code: 'DATABASE_UNAVAILABLE' },
  }));
  await route.fulfill({ json: { data: Object.fromEntries(fields.map((name) => [name, null])), errors } });
}

/** What the page shows, less its numbers, some of which count the time. */
const contentOf = async (page) =>
  (await page.getByRole('main').innerText()).replace(/[\d.]+\w*|just now/g, '#');

/** Waits until the page has had no request open for several frames. */
const settled = (page, network) =>
  eventually(async () => {
    for (let frame = 0; frame < 10; frame++) {
      await page.evaluate('new Promise(requestAnimationFrame)');
      if (network.open > 0) return false;
    }
    return true;
  });

test('a failed refresh keeps every page as it is, with one notice', async () => {
  const { page } = await openDashboard(fleet, '/clusters');
  const network = await intercept(page);
  const cluster = `/cluster/${prod.id}`;
  const paths = [
    '/',
    cluster,
    `${cluster}/namespaces/shop/pods/web-0`,
    '/alerts/rules',
    '/incidents',
    '/clusters',
  ];
  for (const [index, path] of paths.entries()) {
    await page.evaluate(`history.pushState(null, '', '${path}')`);
    await settled(page, network);
    const before = await contentOf(page);
    expect(before).not.toMatch(/no such page|Loading/);

    network.failure = index % 2 === 0 ? dropConnection : nullFields;
    // A page refreshes by itself at least this often.
    await page.clock.fastForward(91_000);
    await page.getByText(NOTICE).waitFor();
    await settled(page, network);
    expect(await contentOf(page)).toBe(before);

    network.failure = null;
    await page.getByRole('button', { name: 'Try again' }).click();
    await page.getByText(NOTICE).waitFor({ state: 'detached' });
  }
});

test('after the WebSocket drops, the page keeps its content and recovers by itself', async () => {
  const { page } = await openDashboard(fleet, '/clusters');
  const network = await intercept(page);
  const sockets = [];
  await page.routeWebSocket(/graphql/, (socket) => {
    socket.connectToServer();
    sockets.push(socket);
  });
  await page.reload();
  await page.getByRole('main').getByText('prod').first().waitFor();
  await eventually(() => sockets.length === 1);

  network.failure = dropConnection;
  await sockets[0].close({ code: 1001 });
  await page.getByText(NOTICE).waitFor();
  expect(await contentOf(page)).toContain('prod');

  network.failure = null;
  await eventually(
    async () => {
      await fleet.rounds();
      await page.clock.fastForward(1_000);
      return (await page.getByText(NOTICE).count()) === 0;
    },
    { everyMs: 200 },
  );
  expect(sockets.length).toBeGreaterThan(1);
});

test('Back and a reload restore the scroll position, and a bad cursor leads to the first page', async () => {
  const { page } = await openDashboard(fleet, '/keys/audit?after=junk');
  const network = await intercept(page);
  const scrollY = () => page.evaluate('Math.round(scrollY)');
  await page.getByRole('button', { name: 'Go to the first page' }).click();
  await page.waitForURL('/keys/audit');

  await page.goto(`/cluster/${prod.id}/nodes/a`);
  const link = page.getByRole('link', { name: 'web-9', exact: true });
  await link.waitFor();
  await settled(page, network);
  await link.scrollIntoViewIfNeeded();
  const position = await scrollY();
  expect(position).toBeGreaterThan(300);

  await link.click();
  await page.getByRole('heading', { level: 1, name: 'web-9' }).waitFor();
  expect(await scrollY()).toBe(0);
  for (const comeBack of [() => page.goBack(), () => page.reload()]) {
    await comeBack();
    await link.waitFor();
    await eventually(async () => (await scrollY()) === position, { timeoutMs: 10_000 });
  }
});
