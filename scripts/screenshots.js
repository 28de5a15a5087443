// Retakes the screenshots in docs/images from the demo, which runs on loopback with a temporary data folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';
import { findChromium } from './find-chromium.js';

const WIDTH = 1280;
const TIMEOUT_MS = 120_000;

function startDemo(dataDir) {
  // The user's own settings are dropped, because they could point the demo at a real database.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith('KUBETIDE_')),
  );
  const args = ['dist/apps/server/src/main.js', 'demo', '--data-dir', dataDir, '--listen', '127.0.0.1:0'];
  return spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
}

/** Resolves to the demo's URL once it has loaded its history. */
function urlWhenReady(demo) {
  return new Promise((resolve, reject) => {
    const log = [];
    createInterface(demo.stdout).on('line', (line) => {
      log.push(line);
      if (line.includes('kubetide is ready')) resolve(JSON.parse(line).url);
    });
    demo.on('close', () => reject(new Error(`The demo stopped before it was ready:\n${log.join('\n')}`)));
  });
}

/** Saves the page from its top to the bottom of the named panel. */
async function capture(page, name, lastPanel) {
  const panel = page.getByRole('region', { name: lastPanel, exact: true });
  await panel.waitFor();
  await page.locator('main :is(.loading, [aria-busy=true])').first().waitFor({ state: 'detached' });
  const { y, height } = await panel.boundingBox();
  const path = `docs/images/${name}.png`;
  await page.screenshot({ path, clip: { x: 0, y: 0, width: WIDTH, height: y + height + 10 } });
  console.log(`Wrote ${path}`);
}

async function takeScreenshots(browser, url, adminKey) {
  const page = await browser.newPage({
    baseURL: url,
    viewport: { width: WIDTH, height: 1400 },
    locale: 'en-US',
    timezoneId: 'UTC',
  });
  page.setDefaultTimeout(TIMEOUT_MS);

  await page.goto(`/?last=24h#key=${encodeURIComponent(adminKey)}`);
  // A cluster shows as Starting until its first live round.
  await page.getByRole('table', { name: 'Clusters' }).waitFor();
  await page.getByText('Starting', { exact: true }).first().waitFor({ state: 'detached' });
  await capture(page, 'fleet', 'Top CPU');

  await page.emulateMedia({ colorScheme: 'dark' });
  await page.getByRole('link', { name: 'simulated-prod-eu', exact: true }).click();
  await page.getByLabel('CPU breakdown').selectOption('By namespace');
  await page.getByText('Ranked by share').waitFor();
  // The pointer would underline whichever link is now beneath it.
  await page.mouse.move(0, 0);
  await capture(page, 'cluster', 'Network');
}

const browser = await chromium.launch({ executablePath: findChromium(), args: ['--no-proxy-server'] });
const dataDir = mkdtempSync(join(tmpdir(), 'kubetide-screenshots-'));
const demo = startDemo(dataDir);
const stopped = once(demo, 'close');
try {
  console.log('Loading the history of the demo...');
  const url = await urlWhenReady(demo);
  await takeScreenshots(browser, url, readFileSync(join(dataDir, 'admin.key'), 'utf8').trim());
} finally {
  demo.kill();
  await Promise.all([stopped, browser.close()]);
  rmSync(dataDir, { recursive: true });
}
