import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/find-chromium.js';

/** Not localhost, which browsers trust: people reach kubetide over plain HTTP, where some features are missing. */
const HOST = 'kubetide.test';
const PATIENCE_MS = 60_000;

/**
 * The first line's are the address bar's own pages, which each window would load for a second of CPU time. The list
 * replaces Playwright's, so the other lines repeat that.
 */
const DISABLED_FEATURES = `
  WebUIOmniboxPopup, WebUIOmniboxAimPopup,
  AimEnabled, AvoidCorsURLLoaderRestartOnRedirect, AvoidUnnecessaryBeforeUnloadCheckSync, DestroyProfileOnBrowserClose,
  HttpsFirstBalancedModeAutoEnable, HttpsUpgrades, LensOverlay, MediaRouter, NetworkTimeServiceQuerying, OptimizationHints,
  PaintHolding, PreconnectToSearch, SuppressFullscreenFromUnfocusedView, ThirdPartyStoragePartitioning`;

/** A Chromium that can reach only this address. */
export const launchChromium = (address) =>
  chromium.launch({
    executablePath: findChromium(),
    args: [
      // Without a GPU, Chromium would emulate one, which costs more than drawing in software.
      '--disable-gpu',
      `--disable-features=${DISABLED_FEATURES.replaceAll(/\s/g, '')}`,
      '--no-proxy-server',
      `--host-resolver-rules=MAP ${HOST} ${address}, MAP * ~NOTFOUND, EXCLUDE ${address}`,
    ],
  });

/** A page for one server, in a Chromium of its own. */
export async function openBrowser(serverUrl) {
  const browser = await launchChromium(new URL(serverUrl).hostname);
  return { ...(await openPage(browser, serverUrl)), close: () => browser.close() };
}

/**
 * A page for one server, with its own storage and cache. `mishaps` gets every console error, policy violation and
 * request to anywhere else.
 */
export async function openPage(browser, serverUrl) {
  const host = `${HOST}:${new URL(serverUrl).port}`;
  const page = await browser.newPage({ baseURL: `http://${host}` });
  page.setDefaultTimeout(PATIENCE_MS);

  const mishaps = [];
  const addresses = [];
  const noteAddress = (url) => {
    addresses.push(url);
    if (new URL(url).host !== host) mishaps.push(`A request to ${url}`);
  };
  page.on('request', (request) => noteAddress(request.url()));
  page.on('websocket', (socket) => noteAddress(socket.url()));
  page.on('framenavigated', (frame) => addresses.push(frame.url()));
  page.on('pageerror', (error) => mishaps.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && mishaps.push(message.text()));
  await page.addInitScript(
    `addEventListener('securitypolicyviolation', (event) => console.error('Violated ' + event.violatedDirective))`,
  );
  return { page, mishaps, addresses, close: () => page.context().close() };
}
