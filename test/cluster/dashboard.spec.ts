// One visit from start to end, so each test goes on from the one before.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { eventually } from '../support/fleet.js';
import { openBrowser } from '../support/browser.js';
import { knownImage, kubeconfig, kubectl, Product } from './real-cluster.js';

const MINUTES = 60_000;
jest.setTimeout(3 * MINUTES);
const patiently = (condition) => eventually(condition, { timeoutMs: 2 * MINUTES, everyMs: 500 });

const NAMESPACE = `dashboard-${randomUUID().slice(0, 8)}`;
const product = new Product();
let browser, page;

const button = (name) => page.getByRole('button', { name, exact: true });
const link = (name) => page.getByRole('link', { name, exact: true });
const field = (label) => page.getByLabel(label, { exact: true });
const panel = (name) => page.getByRole('region', { name });
const logTexts = () => page.getByRole('log').locator('.log-text').allTextContents();

/** The first of `names` is a namespace, and each of the others is in the table of the one before. */
async function drillDown(...names) {
  await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Fleet' }).click();
  await panel('Clusters').getByRole('link', { name: 'real' }).click();
  for (const name of names) {
    await panel('Contents').getByRole('link', { name, exact: true }).click();
    await page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
  }
}

/** It fails once and then stays up, so that it has a previous run. */
function startVisitor() {
  const image = knownImage();
  const script =
    'if mkdir /state/ran 2>/dev/null; then echo first run; exit 3; fi; echo second run; sleep 3600';
  const container = {
    name: 'main',
    image,
    command: ['sh', '-c', script],
    volumeMounts: [{ name: 'state', mountPath: '/state' }],
  };
  const items = [
    { kind: 'Namespace', metadata: { name: NAMESPACE } },
    // The pod would be refused until a controller had made the default one.
    { kind: 'ServiceAccount', metadata: { name: 'visitor', namespace: NAMESPACE } },
    {
      kind: 'Pod',
      metadata: { name: 'visitor', namespace: NAMESPACE },
      spec: {
        serviceAccountName: 'visitor',
        terminationGracePeriodSeconds: 1,
        containers: [container],
        volumes: [{ name: 'state', emptyDir: {} }],
      },
    },
  ];
  kubectl(
    ['create', '-f', '-'],
    items.map((item) => JSON.stringify({ apiVersion: 'v1', ...item })).join('\n'),
  );
}

beforeAll(async () => {
  startVisitor();
  await product.start();
  browser = await openBrowser(product.server.url);
  page = browser.page;
});

afterEach(() => expect(browser.mishaps.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  await product.remove();
  kubectl(['delete', 'namespace', NAMESPACE, '--ignore-not-found', '--timeout=60s']);
});

test('the first screen leads to the form, whose manifest is copied over plain HTTP', async () => {
  await page.goto(`/#key=${encodeURIComponent(product.server.key)}`);
  await field('Address and token').check();
  expect(await page.evaluate('isSecureContext')).toBe(false);
  await button('Copy the RBAC manifest').click();
  await page.getByText('Copied', { exact: true }).waitFor();
  await field('Token').press('ControlOrMeta+V');
  const { clusterAccessManifest } = await product.server.query(
    '{ clusterAccessManifest(source: API_PROXY) }',
  );
  expect((await field('Token').inputValue()).trim()).toBe(clusterAccessManifest.trim());
});

test('errors are shown at their fields, and nothing typed is lost', async () => {
  await field('Paste a kubeconfig').check();
  await field('Kubeconfig').fill(kubeconfig);
  await field('Context').fill('no-such-context');
  await button('Add cluster').click();
  await field('Name').and(page.locator('[aria-invalid=true]:focus')).waitFor();
  expect(await field('Context').getAttribute('aria-invalid')).toBe('true');
  expect(await field('Kubeconfig').inputValue()).toBe(kubeconfig);
});

test('a real cluster is tested and added, and its credentials reach neither a URL nor storage', async () => {
  await field('Name').fill('real');
  await field('Context').clear();
  await button('Test connection').click();
  await page.getByText('Metrics can be collected from Kubernetes').waitFor();
  await button('Add cluster').click();
  await panel('real Healthy').waitFor();

  const [, secret] = /(?:client-key-data|token)"?: *"?([\w.-]{16})/.exec(kubeconfig);
  const stored = await page.evaluate(
    'JSON.stringify([localStorage, sessionStorage, history.state, document.cookie])',
  );
  expect([stored, ...browser.addresses].filter((text) => text.includes(secret))).toEqual([]);
});

test("the talker's markup is shown as text, and its log is filtered and followed", async () => {
  await drillDown('known', 'talker', /^talker-/);
  await page.getByRole('log').getByText('<b>é</b>').first().waitFor();
  expect(await page.getByRole('log').locator('b').count()).toBe(0);

  await panel('Logs').getByLabel('Container', { exact: true }).selectOption('logger');
  await field('Filter lines').fill('<b>');
  await page.waitForURL(/logFilter=/);
  await page.reload();
  const { length } = await patiently(async () => (await logTexts()).length > 0 && logTexts());
  expect(await field('Filter lines').inputValue()).toBe('<b>');
  await patiently(async () => (await logTexts()).length > length);
  const texts = await logTexts();
  const first = Number(/\d+/.exec(texts[0]));
  expect(texts).toEqual(texts.map((_, index) => `line ${first + index} ok <b>é</b>`));
});

test('a log stays at its end, unless it is scrolled up', async () => {
  const log = page.getByRole('log');
  // Makes even a young log longer than its view.
  await log.evaluate((view) => Object.assign(view.style, { height: '40px', minHeight: '0' }));
  const hiddenBelow = () => log.evaluate((view) => view.scrollHeight - view.scrollTop - view.clientHeight);
  async function moreLines() {
    const { length } = await logTexts();
    await patiently(async () => (await logTexts()).length > Math.max(length, 4));
  }
  await moreLines();
  expect(await hiddenBelow()).toBeLessThan(2);

  await log.evaluate((view) => view.scrollTo(0, 0));
  await button('Jump to the end').waitFor();
  await moreLines();
  expect(await log.evaluate((view) => view.scrollTop)).toBe(0);
  await button('Jump to the end').click();
  expect(await hiddenBelow()).toBeLessThan(2);
});

test('the drill-down reaches burner, at about 100m', async () => {
  await drillDown('known', 'burner', /^burner-/, 'main');
  // One round's figure is rough, since the kubelet's times are whole seconds.
  await panel(/^CPU$/)
    .locator('.summary')
    .getByText(/^(9\d|10\d|110)m$/)
    .waitFor();
  expect(await panel(/^CPU$/).getByRole('listitem').filter({ hasText: 'Limit' }).innerText()).toContain(
    '100m',
  );
});

test("a pod's last termination and previous log are shown, and the pod is found after its deletion", async () => {
  await drillDown(NAMESPACE);
  await button('Pods').click();
  await panel('Contents').getByRole('link', { name: 'visitor' }).click();
  await panel('Containers now').getByText('exit code 3').waitFor();
  await panel('Events').getByText('Scheduled', { exact: true }).waitFor();
  await field('Previous container').check();
  await patiently(async () => (await logTexts()).join() === 'first run');
  await panel('Memory').locator('.summary').waitFor();

  kubectl(['delete', 'pod', 'visitor', '-n', NAMESPACE]);
  kubectl(['delete', 'namespace', NAMESPACE, '--wait=false']);
  await drillDown();
  await button('Pods').click();
  await field('Which pods').selectOption('No longer running');
  await field('Search pods').fill('visitor');
  const row = panel('Contents')
    .getByRole('row')
    .filter({ hasText: NAMESPACE })
    .filter({ hasText: 'Deleted' });
  await row.getByRole('link', { name: 'visitor' }).click();
  await page.getByText('This pod is not in the cluster now').waitFor();
  expect(await panel('Memory').locator('.summary').innerText()).toMatch(/peak [\d.]+ [KM]iB/);
});

test('the pages of alerts, incidents, recommendations and usage load without errors', async () => {
  for (const [path, text] of [
    ['/alerts', 'Alerts'],
    ['/alerts/rules', 'Rules'],
    ['/incidents?last=7d', 'Newest first'],
    ['/recommendations?namespace=known', 'burner'],
    ['/usage', 'of this period was collected'],
  ]) {
    await page.goto(path);
    await page.getByRole('main').getByText(text).first().waitFor();
    await page.getByText('Loading…').first().waitFor({ state: 'detached' });
    expect({ path, errors: await page.getByRole('alert').allTextContents() }).toEqual({ path, errors: [] });
  }
  const [download] = await Promise.all([page.waitForEvent('download'), button('Download CSV').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toContain(',known,');
});

test('a viewer of one namespace is led to it, and is shown and offered nothing else', async () => {
  const { apiKeyCreate } = await product.server.query(
    'mutation { apiKeyCreate(input: { name: "team", namespaces: ["known"] }) { secret } }',
  );
  const admin = page;
  const viewer = await openBrowser(product.server.url);
  page = viewer.page;
  const shown = () => page.getByRole('main').innerText();
  try {
    await page.goto(`/#key=${apiKeyCreate.secret}`);
    await drillDown();
    await panel('Contents').getByRole('link', { name: 'known', exact: true }).waitFor();
    expect(await shown()).not.toContain('kube-system');
    expect([await link('Keys').count(), await button('Nodes').count()]).toEqual([0, 0]);

    await drillDown('known', 'talker', /^talker-/);
    await panel('Containers now').waitFor();
    await panel('Memory').locator('.summary').waitFor();
    expect(await panel('Logs').count()).toBe(0);

    for (const path of ['/', '/alerts', '/incidents?last=7d', '/recommendations', '/usage', '/clusters']) {
      await page.goto(path);
      await page.getByRole('heading', { level: 1 }).waitFor();
      await page.getByText('Loading…').first().waitFor({ state: 'detached' });
      expect([path, await page.getByRole('alert').allTextContents()]).toEqual([path, []]);
      expect(await shown()).not.toMatch(new RegExp(`kube-system|${NAMESPACE}`));
    }
    await panel('real Healthy').waitFor();
    expect(await link('Edit').or(button('Pause')).or(button('Delete')).count()).toBe(0);
    expect(viewer.mishaps).toEqual([]);
  } finally {
    page = admin;
    await viewer.close();
  }
});

test('an edit keeps the stored credentials', async () => {
  await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'Settings' }).click();
  await link('Edit').click();
  await button('Add a label').click();
  await page.keyboard.type('env');
  await page.keyboard.press('Tab');
  await page.keyboard.type('test');
  await field('The cluster was rebuilt').check();
  await button('Save changes').click();
  await page.getByText('env=test').waitFor();
  await button('Test').click();
  await page.getByText('Metrics can be collected').waitFor();
  expect(await product.get('labels { key value }')).toEqual({ labels: [{ key: 'env', value: 'test' }] });
});

test('a cluster is paused, and deleted only once that is confirmed', async () => {
  await button('Pause').click();
  await panel('real Paused').waitFor();
  await button('Delete').click();
  expect(await page.getByRole('dialog').innerText()).toContain('all of its history');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect(await product.get('enabled')).toEqual({ enabled: false });

  await button('Delete').click();
  await button('Delete with its history').click();
  await page.getByText('No clusters yet').waitFor();
  expect(await product.server.query('{ clusters { id } }')).toEqual({ clusters: [] });
});
