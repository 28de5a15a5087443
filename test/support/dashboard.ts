import { afterAll, afterEach } from '@jest/globals';
import { ADMIN_KEY } from './app.js';
import { launchChromium, openPage } from './browser.js';

/** Call once in a test file. Each page is signed in to a fleet's server, shares its clock, and is closed after its test. */
export function useDashboards() {
  const opened = [];
  let chromium;
  afterEach(() => Promise.all(opened.splice(0).map((browser) => browser.close())));
  afterAll(async () => (await chromium)?.close());

  return async function openDashboard(fleet, path = '/', { key = ADMIN_KEY } = {}) {
    chromium ??= launchChromium('127.0.0.1');
    const browser = await openPage(await chromium, fleet.app.url);
    opened.push(browser);
    const { page } = browser;
    page.setDefaultTimeout(20_000);
    await page.clock.setSystemTime(fleet.clock.now());
    await page.goto(`${path}#key=${encodeURIComponent(key)}`);
    await page.getByRole('navigation', { name: 'Main' }).waitFor();
    return browser;
  };
}
