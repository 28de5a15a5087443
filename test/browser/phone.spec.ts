import { expect, test } from '@jest/globals';
import { useDashboards } from '../support/dashboard.js';
import { oomKilled, podEvent, podWith } from '../support/deaths.js';
import { eventually, useFleets } from '../support/fleet.js';
import { incidentCluster } from '../support/incident-cluster.js';
import { createKey } from '../support/keys.js';
import { runPods } from '../support/named-fleet.js';

const openDashboard = useDashboards();
const startFleet = useFleets();
const WIDTH = 390;

/** A name as long as Kubernetes allows a label to be, with nowhere to break. */
const long = (start) => start.padEnd(63, 'x');

/** Waits until the page has asked for all that it shows, and gives the innermost elements that make it too wide. */
async function overflowOf(page, pending) {
  const SETTLED = `!!document.querySelector('h1') && !document.querySelector('.loading')`;
  await eventually(async () => pending.size === 0 && (await page.evaluate(SETTLED)) && pending.size === 0);
  return page.evaluate(`document.documentElement.scrollWidth <= ${WIDTH} ? [] : ['html'].concat(
    [...document.querySelectorAll('body *:not(.table *)')]
      .filter((each) => each.getBoundingClientRect().left + each.scrollWidth > ${WIDTH + 1} && !each.matches('.table'))
      .filter((each, _, all) => !all.some((other) => other !== each && each.contains(other)))
      .map((each) => each.parentElement.className + ' > ' + each.outerHTML.slice(0, 80)))`);
}

test('no page is wider than a phone, even with long names', async () => {
  const fleet = await startFleet();
  const [namespace, workload, pod, node] = ['namespace', 'workload', 'pod', 'node'].map(long);
  const cluster = await incidentCluster(fleet, long('cluster'), { nodes: ['a', node] });
  const options = { namespace, owner: `StatefulSet/${workload}`, labels: { app: long('app') } };
  runPods(cluster, [{ name: pod, usedGib: 95, ...options }]);
  cluster.logs[pod] = [long('line').repeat(4)];
  await cluster.register({ labels: [{ key: long('key'), value: long('value') }] });
  const now = fleet.clock.now();
  await cluster.show(
    podEvent(pod, now, 'BackOff', long('event').repeat(3)),
    podWith(pod, { ...options, lastState: oomKilled(now) }),
  );
  await fleet.rounds(3);
  const { secret } = await createKey(fleet, { name: long('key'), role: 'VIEWER', namespaces: [namespace] });
  const { receiverCreate } = await fleet.app.query(
    'mutation ($input: ReceiverCreateInput!) { receiverCreate(input: $input) { receiver { id } } }',
    {
      input: {
        name: long('receiver'),
        kind: 'WEBHOOK',
        url: `${fleet.app.url}/${long('hook')}`,
        enabled: false,
      },
    },
  );
  const [incident] = await cluster.incidents('id');
  const [rule] = (await fleet.app.query('{ alertRules { id } }')).alertRules;

  const inCluster = `/cluster/${cluster.id}`;
  const inNamespace = `${inCluster}/namespaces/${namespace}`;
  const paths = [
    ...['/', '/incidents', `/incidents/${incident.id}`, '/recommendations', '/usage'],
    ...[
      '/groups',
      '/groups?by=cluster,namespace,workload',
      '/timeline',
      `/incidents/${incident.id}?diagnose=true`,
    ],
    ...[inCluster, `${inCluster}/nodes/${node}`, inNamespace],
    ...[`workloads/StatefulSet/${workload}`, `claims/data-${pod}`].map((path) => `${inNamespace}/${path}`),
    ...[pod, `${pod}/containers/main`].map((path) => `${inNamespace}/pods/${path}`),
    ...['/alerts', '/alerts/rules', '/alerts/rules/new', `/alerts/rules/${rule.id}/edit`, '/alerts/silences'],
    ...['/alerts/receivers', '/alerts/receivers/new', `/alerts/receivers/${receiverCreate.receiver.id}/edit`],
    ...['/clusters', '/clusters/new', `/clusters/${cluster.id}/edit`, '/keys', '/keys/audit', '/keys/none'],
    ...[`/#key=${secret}`, inCluster],
  ];

  const { page, mishaps } = await openDashboard(fleet);
  await page.setViewportSize({ width: WIDTH, height: 760 });
  const pending = new Set();
  page.on('request', (request) => pending.add(request));
  for (const event of ['requestfinished', 'requestfailed'])
    page.on(event, (request) => pending.delete(request));

  const tooWide = {};
  async function check(name) {
    const elements = await overflowOf(page, pending);
    if (elements.length > 0) tooWide[name] = elements;
  }
  for (const path of paths) {
    pending.clear();
    await page.goto(path);
    await check(path);
  }
  await page.getByRole('combobox', { name: 'Search the fleet' }).fill('x');
  await page.getByRole('listbox', { name: 'Matches' }).waitFor();
  await check('search');
  expect({ tooWide, mishaps }).toEqual({ tooWide: {}, mishaps: [] });
}, 180_000);
