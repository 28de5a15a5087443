import { beforeAll, expect, test } from '@jest/globals';
import { ADMIN_KEY } from '../support/app.js';
import { useDashboards } from '../support/dashboard.js';
import { eventually, useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';

const openDashboard = useDashboards();
const startFleet = useFleets();
let fleet;
beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  await (await fleet.cluster('prod')).register();
});

const SECRET = 'T0SECRET';
const editorOf = (page) => page.locator('.graphiql-query-editor .view-lines');

test('what one key typed in the playground is not left for the next', async () => {
  const { secret: otherKey } = await createKey(fleet, { name: 'other', role: 'VIEWER' });
  const { page } = await openDashboard(fleet);
  const IS_STORED = `JSON.stringify(localStorage).includes('${SECRET}')`;
  const signOut = () => page.getByRole('button', { name: 'Sign out' }).click();
  async function typeSecret() {
    await editorOf(page).click();
    await page.keyboard.press('Control+A');
    await page.keyboard.insertText(`# ${SECRET}`);
    await eventually(() => page.evaluate(IS_STORED));
  }
  async function expectExamplesOnly() {
    await editorOf(page).getByText('#').first().waitFor();
    expect(await page.locator('body').innerText()).not.toContain(SECRET);
    expect(await page.evaluate(IS_STORED)).toBe(false);
  }

  await page.goto('/playground');
  await typeSecret();
  await page.reload();
  await editorOf(page).getByText(SECRET).waitFor();
  await signOut();
  expect(await page.evaluate(IS_STORED)).toBe(false);
  await page.evaluate(`location.hash = 'key=${otherKey}'`);
  await expectExamplesOnly();

  // Another key signs in by a link, with no sign-out.
  await typeSecret();
  await Promise.all([page.waitForEvent('load'), page.evaluate(`location.hash = 'key=${ADMIN_KEY}'`)]);
  await expectExamplesOnly();

  await typeSecret();
  await page.getByRole('link', { name: 'Dashboard' }).click();
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  await signOut();
  expect(await page.evaluate(`Object.keys(localStorage)`)).toEqual([]);
});

test('on a phone, a query can be run and its answer read', async () => {
  const { page } = await openDashboard(fleet);
  await page.setViewportSize({ width: 390, height: 760 });
  await page.goto(`/playground#${new URLSearchParams({ query: '{ clusters { name } }' })}`);
  await editorOf(page).getByText('clusters').waitFor();
  const run = page.getByRole('button', { name: /^(Run|Execute)/ }).first();
  await run.click();
  const answer = page.locator('.graphiql-response');
  await answer.getByText('prod').waitFor();
  for (const part of [page.locator('.graphiql-query-editor'), answer]) {
    const { width, height } = await part.boundingBox();
    expect([width > 320, height > 120]).toEqual([true, true]);
  }
  for (const control of [run, page.getByRole('button', { name: 'Sign out' })]) {
    const { x, width } = await control.boundingBox();
    expect(x + width).toBeLessThanOrEqual(390);
  }
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
});
