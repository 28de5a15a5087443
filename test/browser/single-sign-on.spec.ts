// People sign in at a real provider, and reach two replicas through a proxy that serves them below a path.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { ADMIN_KEY, startApp } from '../support/app.js';
import { launchChromium, openPage } from '../support/browser.js';
import { FakeLogs } from '../support/fake-logs.js';
import { eventually, useFleets } from '../support/fleet.js';
import { startIdentityProvider } from '../support/identity-provider.js';
import { podStats } from '../support/objects.js';
import { setRoleBindings } from '../support/role-bindings.js';

const MANY = Array.from({ length: 300 }, (_, n) => `<b>team-${n}</b>`);
const accounts = {
  ann: { name: 'Ann Shop', groups: ['shop-team'] },
  bob: { name: 'Bob Bank', groups: ['bank-team'] },
  sam: { name: 'Sam', email: 'sam@example.test', groups: MANY },
};
const TEAMS = { ann: ['shop', 'storefront'], bob: ['bank', 'ledger'] };

let proxy, provider, chromium, fleet, replicas, cluster, publicUrl, logs;
const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((browser) => browser.close())));
afterAll(async () => {
  await chromium.close();
  await replicas[1].stop();
  provider.stop();
  proxy.close();
});
const startFleet = useFleets();

beforeAll(async () => {
  let turn = 0;
  proxy = createServer((socket) => {
    const { port } = new URL(replicas[turn++ % 2].url);
    pipeline(socket, connect(Number(port), '127.0.0.1'), socket, () => undefined);
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  publicUrl = `http://kubetide.test:${proxy.address().port}/tide`;
  provider = await startIdentityProvider({ publicUrls: [publicUrl], accounts });
  const settings = { ...provider.settings, publicUrl };
  fleet = await startFleet({ keep: true, ...settings });

  cluster = await fleet.cluster();
  const fakeLogs = new FakeLogs(cluster.api);
  const teams = Object.values(TEAMS);
  logs = Object.fromEntries(teams.map(([namespace, pod]) => [pod, fakeLogs.addPod(pod, { namespace }).main]));
  cluster.pods.a = (time) => teams.map(([namespace, pod]) => podStats(pod, time, { namespace }));
  await cluster.register();
  await fleet.rounds(2);
  replicas = [fleet.app, await startApp({ databaseUrl: fleet.databaseUrl, clock: fleet.clock, ...settings })];
  await setRoleBindings(
    fleet.app,
    teams.map(([namespace]) => ({
      groups: [`${namespace}-team`],
      role: 'VIEWER',
      namespaces: [namespace],
      logs: true,
    })),
  );
  chromium = await launchChromium('127.0.0.1');
});

const button = (page, name) => page.getByRole('button', { name, exact: true });

async function open(path) {
  const browser = await openPage(chromium, publicUrl);
  opened.push(browser);
  browser.page.setDefaultTimeout(20_000);
  await browser.page.clock.setSystemTime(fleet.clock.now());
  await browser.page.goto(publicUrl + path);
  return {
    page: browser.page,
    mishaps: () => browser.mishaps.filter((text) => !text.includes(provider.url)),
    addresses: browser.addresses,
  };
}

async function signIn(page, account) {
  await button(page, 'Use single sign-on').click();
  await page.getByLabel('Account').fill(account);
  await button(page, 'Continue').click();
}

test.each([
  ['ann', 'bob'],
  ['bob', 'ann'],
])("%s sees only their own group's namespace, and not that of %s", async (account, other) => {
  const [[namespace, pod], [otherNamespace, otherPod]] = [TEAMS[account], TEAMS[other]];
  const podPath = `/cluster/${cluster.id}/namespaces/${namespace}/pods/${pod}`;
  const { page, mishaps, addresses } = await open(`${podPath}?from=link`);
  await signIn(page, account);
  await page.getByRole('banner').getByText(accounts[account].name).waitFor();
  expect(page.url()).toBe(`${publicUrl}${podPath}?from=link`);
  expect(await page.evaluate('document.cookie')).toBe('');
  await eventually(() => logs[pod].followers.size > 0);
  logs[pod].write('a new line');
  await page.getByText('a new line').waitFor();

  const namesOther = new RegExp(`${otherNamespace}|${otherPod}`);
  for (const [name, role] of [
    ['Fleet', 'link'],
    ['Usage', 'row'],
  ]) {
    await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).click();
    await page.getByRole('main').getByRole(role, { name: namespace }).first().waitFor();
    expect(await page.locator('body').innerText()).not.toMatch(namesOther);
  }
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download CSV').click()]);
  const csv = readFileSync(await download.path(), 'utf8');
  expect([csv.includes(namespace), namesOther.test(csv)]).toEqual([true, false]);

  await page.goto(`${publicUrl}/cluster/${cluster.id}/namespaces/${otherNamespace}/pods/${otherPod}`);
  await page.getByRole('heading', { name: 'Not allowed' }).waitFor();
  expect(mishaps()).toEqual([]);
  expect(addresses.filter((url) => url.includes('//kubetide.test') && !url.includes('/tide/'))).toEqual([]);
});

test('a link to the playground survives sign-in, and signing out there also ends the other tab', async () => {
  const query = `{ permissions { name } } # ${'long '.repeat(2000)}`;
  const { page } = await open(`/playground#${new URLSearchParams({ query })}`);
  await signIn(page, 'ann');
  await page.locator('.graphiql-query-editor').getByText('permissions').waitFor();
  await page
    .getByRole('button', { name: /^(Run|Execute)/ })
    .first()
    .click();
  await page
    .locator('.graphiql-response')
    .getByText(/Ann\sShop/)
    .waitFor();

  const [tab] = await Promise.all([page.waitForEvent('popup'), page.evaluate(`void open('${publicUrl}')`)]);
  await tab.getByRole('banner').getByText('Ann Shop').waitFor();
  await button(page, 'Sign out').click();
  await button(tab, 'Use single sign-on').waitFor();
  expect((await page.context().cookies()).filter(({ name }) => name.includes('kubetide'))).toEqual([]);
  expect(await page.evaluate('Object.keys(localStorage)')).toEqual([]);
});

test('a person whom no binding matches sees which groups arrived, and an admin can use a key and sign them out', async () => {
  const { page, mishaps } = await open('/');
  await signIn(page, 'sam');
  await page.getByText('sam@example.test (not verified').waitFor();
  expect(await page.getByRole('listitem').allTextContents()).toEqual([...MANY].sort());
  await button(page, 'Sign out').click();
  await signIn(page, 'sam');
  await button(page, 'Sign in again').waitFor();

  const { page: admin } = await open('/keys?search=SAM');
  await admin.getByLabel('Key').fill(ADMIN_KEY);
  await button(admin, 'Sign in').click();
  await button(admin.getByRole('row').filter({ hasText: '300 groups' }), 'Sign out').click();
  await button(admin.getByRole('dialog'), 'Sign out').click();
  await admin.getByText('Nobody matches').waitFor();
  await page.reload();
  await button(page, 'Use single sign-on').waitFor();
  expect(mishaps()).toEqual([]);
});

test('a bad code or audience is explained, the next attempt still leads to the page, and expiry asks again', async () => {
  const { page } = await open('/usage');
  const expectAlert = (text) => page.getByRole('alert').getByText(text).waitFor();
  provider.quirks.idToken = { aud: 'another-client' };
  await signIn(page, 'ann');
  await expectAlert('not valid for this server');
  delete provider.quirks.idToken;

  // From here on the provider remembers the account, and asks nothing.
  let used;
  provider.quirks.code = (code) => (used = code);
  await button(page, 'Use single sign-on').click();
  await button(page, 'Sign out').click();
  await button(page, 'Use single sign-on').waitFor();
  await page.reload();
  for (const replace of [() => 'wrong', () => used, (code) => provider.expireCode(code).then(() => code)]) {
    provider.quirks.code = replace;
    await Promise.all([page.waitForEvent('load'), button(page, 'Use single sign-on').click()]);
    await expectAlert('wrong, used or expired');
  }
  delete provider.quirks.code;

  await button(page, 'Use single sign-on').click();
  await button(page, 'Download CSV').waitFor();
  expect(page.url()).toBe(`${publicUrl}/usage`);
  fleet.clock.advance(13 * 3_600_000);
  await page.evaluate(`document.querySelector('nav a[href$="/alerts"]')?.click()`);
  await expectAlert('Your session has ended');
});
