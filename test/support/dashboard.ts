import { afterEach } from '@jest/globals';
import { ADMIN_KEY } from './app.js';
import { openBrowser } from './browser.js';

/** Call once in a test file. Each browser is signed in to a fleet's server, shares its clock, and is closed after its test. */
export function useDashboards() {
  const opened = [];
  afterEach(() => Promise.all(opened.splice(0).map((browser) => browser.close())));

  return async function openDashboard(fleet, path = '/', { key = ADMIN_KEY } = {}) {
    const browser = await openBrowser(fleet.app.url);
    opened.push(browser);
    const { page } = browser;
    page.setDefaultTimeout(20_000);
    await page.clock.setSystemTime(fleet.clock.now());
    await page.goto(`${path}#key=${encodeURIComponent(key)}`);
    await page.getByRole('navigation', { name: 'Main' }).waitFor();
    return browser;
  };
}
