import { beforeAll, expect, test } from '@jest/globals';
import { useDashboards } from '../support/dashboard.js';
import { eventually, useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';
import { pod, podStats } from '../support/objects.js';

const openDashboard = useDashboards();
const startFleet = useFleets();
const label = (key, value) => ({ key, value });
let fleet, prod;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  prod = await fleet.cluster('prod');
  prod.api.apply(pod('web'));
  prod.pods.a = (time) => [podStats('web', time)];
  await prod.register({
    labels: [label('env', 'prod'), label('old', 'x'), label('tier', '1'), label('zone', 'a')],
  });
  await fleet.rounds(2);
});

const field = (page, name) => page.getByLabel(name, { exact: true });
const click = (page, name) => page.getByRole('button', { name, exact: true }).click();
const heading = (page, name) => page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
const goTo = (page, name) =>
  page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).click();
const mutate = (text) => fleet.app.query(`mutation { ${text} { userErrors { message } } }`);
const read = async (list, name, fields) =>
  (await fleet.app.query(`{ ${list} { id name ${fields} } }`))[list].find((each) => each.name === name);

async function save(page) {
  await click(page, 'Save changes');
  await page.waitForURL((url) => !/\/\d+/.test(url.pathname));
}

/** Holds back the page's next request of this operation. Resolves, once it has been made, to the route. */
async function holdNext(page, operation, act) {
  let held;
  await page.route('**/graphql', (route) => {
    if (held || route.request().postDataJSON().operationName !== operation) return route.fallback();
    held = route;
  });
  await act();
  return eventually(() => held);
}

test('the cluster form undoes nobody else’s change, and explains its refusals', async () => {
  const { page, mishaps } = await openDashboard(fleet, `/clusters/${prod.id}/edit`);
  const token = field(page, 'Token');
  expect(await token.getAttribute('placeholder')).toMatch(/Leave empty/);
  await field(page, 'Server').fill('https://127.0.0.1:1');
  expect(await token.getAttribute('placeholder')).toBe('Enter the credentials again.');
  await field(page, 'Server').fill(prod.api.url);

  await page.getByText('Advanced TLS options').click();
  await page.getByLabel('Skip verification').check();
  await field(page, 'CA certificate').fill(prod.api.ca);
  await field(page, 'Label 3 value').fill('not a value');
  await click(page, 'Save changes');
  await page.getByText('would not be used while “Skip verification” is on. Turn that off').waitFor();
  expect(await field(page, 'Label 3 value').getAttribute('aria-invalid')).toBe('true');
  expect(await token.getAttribute('placeholder')).not.toMatch(/Leave empty/);
  await page.getByLabel('Skip verification').uncheck();
  await field(page, 'CA certificate').fill('');

  await prod.update({
    name: 'renamed',
    captureLogs: false,
    setLabels: [label('env', 'live'), label('team', 'shop')],
    removeLabels: ['zone'],
    connection: { source: 'METRICS_API' },
  });
  await field(page, 'Label 3 value').fill('2');
  await click(page, 'Remove label 2');
  await token.fill(prod.api.token);
  await save(page);
  expect(await prod.get('name captureLogs source labels { key value }')).toEqual({
    name: 'renamed',
    captureLogs: false,
    source: 'METRICS_API',
    labels: [label('env', 'live'), label('team', 'shop'), label('tier', '2')],
  });
  expect(mishaps).toEqual([]);
});

test('the rule form opens on fresh data, undoes nobody else’s change, and explains its refusals', async () => {
  await mutate(
    `alertRuleCreate(input: { name: "Hot", level: POD, metric: MEMORY_USAGE_OF_LIMIT, threshold: 0.9 })`,
  );
  const { id } = await read('alertRules', 'Hot', '');
  const update = (input) => mutate(`alertRuleUpdate(id: "${id}", input: { ${input} })`);
  const { page, mishaps } = await openDashboard(fleet, '/alerts/rules');
  const edit = page.locator(`a[href="/alerts/rules/${id}/edit"]`).first();
  await edit.waitFor();
  await update('description: "Written since"');
  await edit.click();
  expect(await field(page, 'Description').inputValue()).toBe('Written since');

  await field(page, 'Threshold (%)').fill('900');
  await click(page, 'Try on last week');
  await page.getByText('The threshold may be at most 200%.', { exact: true }).waitFor();
  await field(page, 'Threshold (%)').fill('80');
  await field(page, 'Labels').fill('a in (');
  await click(page, 'Save changes');
  await page.getByText(/^The label selector is not valid/).waitFor();
  expect(await field(page, 'Labels').getAttribute('aria-invalid')).toBe('true');

  await field(page, 'Labels').fill('app=web');
  await field(page, 'Runbook URL').fill('https://wiki.example.com/hot');
  await click(page, 'Add a label');
  await field(page, 'Label 1 key').fill('pod');
  await field(page, 'Label 1 value').fill('core');
  await click(page, 'Save changes');
  await page.getByText(/^The key is reserved/).waitFor();
  await field(page, 'Label 1 key').fill('team');
  await update('severity: CRITICAL, duration: "1h", filter: { namespace: "shop" }');
  await save(page);
  expect(
    await read('alertRules', 'Hot', 'severity threshold duration filter { namespace labelSelector }'),
  ).toMatchObject({
    severity: 'CRITICAL',
    threshold: 0.8,
    duration: '3600s',
    filter: { namespace: 'shop', labelSelector: 'app=web' },
  });
  await page.getByText('Labeled team=core').waitFor();
  expect(await page.getByRole('link', { name: 'Runbook' }).getAttribute('href')).toBe(
    'https://wiki.example.com/hot',
  );

  // 70% must not become 0.7 cores.
  await edit.click();
  await field(page, 'Threshold (%)').fill('70');
  await update('metric: CPU_USAGE_CORES, threshold: 4');
  await click(page, 'Save changes');
  await page.getByText('Someone else has changed what this rule watches').waitFor();
  expect((await read('alertRules', 'Hot', 'threshold')).threshold).toBe(4);

  await mutate(`alertRuleDelete(id: "${id}")`);
  await click(page, 'Save changes');
  await page.getByText('There is no such rule. It may have been deleted.').waitFor();
  expect(mishaps).toEqual([]);
});

test('the receiver form opens on fresh data and undoes nobody else’s change; a slow save stays out of the way', async () => {
  await mutate(
    `receiverCreate(input: { name: "Hook", kind: WEBHOOK, url: "${fleet.app.url}/hook", enabled: false })`,
  );
  const { id } = await read('receivers', 'Hook', '');
  const update = (input) => mutate(`receiverUpdate(id: "${id}", input: { ${input} })`);
  const { page } = await openDashboard(fleet, '/alerts/receivers');
  const edit = page.locator(`a[href="/alerts/receivers/${id}/edit"]`).first();
  await edit.waitFor();
  await update('clusterSelector: "env=a"');
  await edit.click();
  expect(await field(page, 'Clusters').inputValue()).toBe('env=a');

  await update('clusterSelector: "env=b", minimumSeverity: CRITICAL');
  await field(page, 'Name').fill('Pager');
  await field(page, 'Namespace').pressSequentially('shop, edge');
  const slow = await holdNext(page, 'UpdateReceiver', () => click(page, 'Save changes'));
  await goTo(page, 'Incidents');
  await heading(page, 'Incidents');
  // A save is followed by a refresh of whatever page is open.
  await Promise.all([
    page.waitForRequest((request) => /CountFiring/.test(request.postData())),
    slow.continue(),
  ]);
  expect(page.url()).toContain('/incidents');
  expect(
    await read('receivers', 'Pager', 'clusterSelector minimumSeverity filter { namespaces }'),
  ).toMatchObject({
    filter: { namespaces: ['shop', 'edge'] },
    clusterSelector: 'env=b',
    minimumSeverity: 'CRITICAL',
  });

  await page.goBack();
  await field(page, 'Name').fill('');
  const refused = await holdNext(page, 'UpdateReceiver', () => click(page, 'Save changes'));
  await goTo(page, 'Incidents');
  await heading(page, 'Incidents');
  await refused.continue();
  await page.getByText('was not saved. The name must not be empty.').waitFor();
});

test('every new secret stays until it is dismissed, and the key form and dialog warn first', async () => {
  const { secret } = await createKey(fleet, { name: 'mine', role: 'ADMIN' });
  const { page } = await openDashboard(fleet, '/keys', { key: secret });
  const secretOf = (name) => page.getByRole('region', { name: `The secret of ${name}` });
  const dialog = page.getByRole('dialog');

  await click(page, 'Create a key');
  await field(dialog, 'Name').fill('first');
  await field(dialog, 'Namespaces').fill('shop, shpo');
  await dialog.getByText('a namespace named “shpo”').waitFor();
  await click(page, 'Create');
  await secretOf('first').getByText('a namespace named “shpo”').waitFor();
  expect(await page.getByText('a namespace named “shop”').count()).toBe(0);

  await click(page, 'Create a key');
  await field(dialog, 'Name').fill('second');
  await click(page, 'Create');
  await secretOf('second').waitFor();
  await goTo(page, 'Incidents');
  await page.goBack();
  await click(secretOf('second'), 'Done');
  expect(await page.getByRole('region', { name: 'The secret of' }).count()).toBe(1);
  await secretOf('first').waitFor();

  await click(page.getByRole('row', { name: /^mine/ }), 'Revoke');
  await dialog.getByText('You are signed in with this key.').waitFor();
  await click(dialog, 'Revoke');
  await page.getByText('That API key has been revoked.').waitFor();

  await field(page, 'Key').fill((await createKey(fleet, { name: 'next', role: 'ADMIN' })).secret);
  await click(page, 'Sign in');
  await heading(page, 'Keys');
  expect(await secretOf('first').count()).toBe(0);
});

test('a cluster is tested, added after its errors are fixed, and deleted after a confirmation', async () => {
  const { api } = await fleet.cluster('spare');
  const { page, mishaps } = await openDashboard(fleet, '/clusters/new');
  const focusedError = (name) => field(page, name).and(page.locator('[aria-invalid=true]:focus')).waitFor();
  const report = page.getByRole('region', { name: 'Connection test' });
  await click(page, 'Add cluster');
  await focusedError('Kubeconfig');

  await field(page, 'Address and token').check();
  await field(page, 'Token').fill(api.token);
  await field(page, 'CA certificate').fill(api.ca);
  await click(page, 'Test connection');
  await focusedError('Server');
  await field(page, 'Server').fill(api.url);
  expect(await field(page, 'Server').getAttribute('aria-invalid')).toBe('false');
  await click(page, 'Test connection');
  await report.waitFor();
  await field(page, 'Name').fill('spare');
  expect(await report.count()).toBe(1);
  await field(page, 'Token').fill(`${api.token} `);
  expect(await report.count()).toBe(0);
  await click(page, 'Add cluster');

  const card = page.getByRole('region', { name: /^spare/ });
  await click(card, 'Delete');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect(await read('clusters', 'spare', '')).toBeDefined();
  await click(card, 'Delete');
  await click(page, 'Delete with its history');
  await card.waitFor({ state: 'detached' });
  expect(await read('clusters', 'spare', '')).toBeUndefined();
  expect(mishaps).toEqual([]);
});

test('the usage form writes its choices to the URL, and Back restores them', async () => {
  const { page } = await openDashboard(fleet, '/usage?zone=UTC&coreHour=2');
  const params = () => Object.fromEntries(new URL(page.url()).searchParams);
  const kept = { zone: 'UTC', coreHour: '2', by: 'namespace,workload', period: 'day' };
  await field(page, 'Workload').check();
  await field(page, 'Period').selectOption('Each day');
  await field(page, 'Time').selectOption('Choose days…');
  await field(page, 'First day').fill('2026-03-01');
  await click(page, 'Show');
  expect(params()).toEqual({ ...kept, from: '2026-03-01' });

  await field(page, 'Time').selectOption('Last month');
  await click(page, 'Show');
  expect(params()).toEqual({ ...kept, month: 'last' });
  await page.goBack();
  expect(await field(page, 'First day').inputValue()).toBe('2026-03-01');
});

test('a silence takes a list of namespaces, and separators alone are no condition', async () => {
  const { page, mishaps } = await openDashboard(fleet, '/alerts/silences');
  await click(page, 'Add a silence');
  await field(page, 'Namespace').fill(' , ');
  await page.getByRole('button', { name: 'Silence everything' }).waitFor();
  await field(page, 'Namespace').fill('shop, edge');
  await click(page, 'Silence');
  await page.getByRole('cell', { name: 'namespace shop, edge' }).waitFor();
  expect(mishaps).toEqual([]);
});
