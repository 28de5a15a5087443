import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { matchesSelector, parseLabelSelector, selectableLabels } from '#platform/kubernetes';
import { oomKilled, podWith } from '../support/deaths.js';
import { download, scrape } from '../support/exports.js';
import { FakeStore, STALE } from '../support/fake-store.js';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { incidentCluster } from '../support/incident-cluster.js';
import { disk, GIB, object, pod, podStats } from '../support/objects.js';
import { send, sendManually } from '../support/remote-write.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
let fleet, cluster, store;

const NAMESPACES = { shop: { team: 'core', 'example.com/owner': 'ann', marker: '' }, bank: {} };
/** Each workload has one pod, whose name ends in -0. */
const WORKLOADS = [
  { name: 'plain', namespace: 'shop', workload: { version: '2' }, own: { version: '1' } },
  {
    name: 'moved',
    namespace: 'shop',
    workload: { team: 'web', 'job-name': 'x', paid: '' },
    own: { team: 'data' },
  },
  { name: 'template', namespace: 'shop', workload: { team: '' }, own: { team: 'data', 'job-name': 'y' } },
  { name: 'nobody', namespace: 'bank', workload: { constructor: 'c' }, own: { paid: '' } },
];
const namespace = (name, labels) => ({ kind: 'Namespace', metadata: { name, labels } });
const deployment = ({ name, namespace, workload }, image = 'app:1') => ({
  ...object('Deployment', name, { namespace, labels: workload }),
  spec: { template: { spec: { containers: [{ name: 'main', image }] } } },
});
const podOptions = ({ name, namespace, own }) => ({ namespace, labels: own, owner: `Deployment/${name}` });

beforeAll(async () => {
  store = await FakeStore.start();
  const exportedLabels = ['team', 'example.com/owner', 'constructor'];
  fleet = await startFleet({ keep: true, exportedLabels, remoteWriteUrl: store.url });
  sendManually(fleet.app);
  cluster = await incidentCluster(fleet, 'prod');
  for (const [name, labels] of Object.entries(NAMESPACES)) cluster.api.apply(namespace(name, labels));
  for (const each of WORKLOADS) {
    cluster.api.apply(deployment(each));
    cluster.api.apply(pod(`${each.name}-0`, podOptions(each)));
  }
  cluster.pods.a = (time) =>
    WORKLOADS.map(({ name, namespace }) => {
      const volume = [{ name: 'data', pvcRef: { name: `data-${namespace}`, namespace }, ...disk(time, GIB) }];
      return podStats(`${name}-0`, time, { namespace, override: { volume } });
    });
  await cluster.register();
  await fleet.rounds();
  for (const each of WORKLOADS) {
    const state = oomKilled(fleet.clock.now());
    await cluster.show(deployment(each, 'app:2'), podWith(`${each.name}-0`, { ...podOptions(each), state }));
  }
  await fleet.rounds(2);
});

afterAll(() => store.stop());

const filter = (selector, others = '') => `filter: { labelSelector: ${JSON.stringify(selector)} ${others} }`;

async function found(level, selector, others) {
  const { components } = await cluster.get(
    `components(level: ${level}, range: ${SO_FAR}, ${filter(selector, others)}) { items { name workload } }`,
  );
  return components.items.map(({ name, workload }) => workload ?? name).sort();
}

const csv = async (path) => parse(await (await download(fleet.app, path)).text(), { columns: true });

test.each([
  ['team=core', ['plain']],
  ['team=web', ['moved']],
  ['team=data', ['template']],
  ['team!=core', ['moved', 'nobody', 'template']],
  ['team notin (core,web)', ['nobody', 'template']],
  ['!team', ['nobody']],
  ['marker', ['moved', 'plain', 'template']],
  ['paid=', ['moved', 'nobody']],
  ['!paid', ['plain', 'template']],
  ['team,example.com/owner=ann,team!=web', ['plain', 'template']],
])('%s finds the same workloads in every list, and in the usage report', async (selector, expected) => {
  const workloadsOf = (items) => [...new Set(items.map((item) => (item.component ?? item).workload))].sort();
  const args = `range: ${SO_FAR}, ${filter(selector)}`;
  const ranked = `${args}, rankBy: { metric: CPU_USAGE_CORES }`;
  const { cluster: one, ...all } = await fleet.app.query(`{
    cluster(id: "${cluster.id}") { metrics(level: POD, ${ranked}) { items { component { workload } } } }
    top(level: WORKLOAD, ${ranked}) { component { workload } }
    groups(level: POD, by: ["workload"], ${args}) { items { values } }
    incidents(${args}) { items { component { workload } } }
    rollouts(${args}) { items { workload } }
    timeline(${args}) { items { workload } }
    recommendations(${filter(selector)}) { items { component: workload { workload } } }
    usage(range: ${SO_FAR}, groupBy: [WORKLOAD], labelSelector: ${JSON.stringify(selector)}) { periods { rows { workload } } }
  }`);
  const lists = {
    ...all,
    ...one,
    groups: all.groups.items.map(({ values: [workload] }) => ({ workload })),
    usage: all.usage.periods[0].rows.filter(({ workload }) => workload),
    csv: await csv(`/export/metrics.csv?level=CONTAINER&labelSelector=${encodeURIComponent(selector)}`),
  };
  for (const [list, items] of Object.entries(lists))
    expect([list, workloadsOf(items.items ?? items)]).toEqual([list, expected]);
});

test.each([
  'team=',
  'marker',
  '!marker',
  'job-name',
  'version=1',
  'version>1',
  'constructor',
  '!constructor',
])('the database and the function that reports use agree on %s', async (selector) => {
  const expected = WORKLOADS.filter((each) =>
    matchesSelector(
      parseLabelSelector(selector),
      selectableLabels({ ...each, namespace: NAMESPACES[each.namespace] }),
    ),
  );
  const names = expected.map(({ name }) => name).sort();
  expect(await found('POD', selector)).toEqual(names);
  // The parents of one node's pods are looked up in another way.
  expect(await found('CONTAINER', selector, 'node: "a"')).toEqual(names);
});

test('a pod keeps its own version, a PVC inherits from its namespace, and live objects inherit nothing', async () => {
  expect(await found('POD', 'version=1')).toEqual(['plain']);
  expect(await found('WORKLOAD', 'version=1')).toEqual([]);
  expect(await found('CLAIM', 'team=core')).toEqual(['data-shop']);
  expect(await found('NODE', '!team')).toEqual(['a']);
  expect((await cluster.get(`pods(${filter('team=core')}) { items { name } }`)).pods.items).toEqual([]);
});

test('exports carry the chosen labels', async () => {
  const cells = ({ workload, label_team, label_example_com_owner, label_constructor }) => [
    workload,
    label_team ?? '',
    label_example_com_owner ?? '',
    label_constructor ?? '',
  ];
  const expected = [
    ['moved', 'web', 'ann', ''],
    ['nobody', '', '', 'c'],
    ['plain', 'core', 'ann', ''],
    ['template', 'data', 'ann', ''],
  ];
  for (const path of [
    'metrics.csv?level=POD&summary=true',
    'metrics.csv?level=WORKLOAD&step=1d',
    'recommendations.csv',
  ])
    expect((await csv(`/export/${path}`)).map(cells).sort()).toEqual(expected);

  const series = await scrape(fleet.app, 'prod');
  const labelsOf = (name) => series.filter((each) => each.name === name).map(({ labels }) => labels);
  expect(labelsOf('kubetide_workload_labels').map(cells).sort()).toEqual(expected);
  expect(labelsOf('kubetide_pod_labels')).toHaveLength(4);
  expect(labelsOf('kubetide_claim_labels')).toEqual([
    expect.objectContaining({ persistentvolumeclaim: 'data-shop', label_team: 'core' }),
  ]);
  expect(series.filter(({ name, labels }) => labels.label_team && !name.endsWith('_labels'))).toEqual([]);
});

test('a relabeled namespace moves what inherits from it, and remote write ends the earlier series', async () => {
  await send(fleet.app);
  await cluster.change((api) => api.apply(namespace('shop', { team: 'retail' })));
  await fleet.rounds();
  await send(fleet.app);
  expect(await found('POD', 'team=retail')).toEqual(['plain']);
  expect(await found('WORKLOAD', 'team=core')).toEqual([]);
  const newest = (team) =>
    store
      .series({ name: 'kubetide_workload_labels', workload: 'plain', label_team: team })[0]
      .samples.at(-1)[1];
  expect([newest('core'), newest('retail')]).toEqual([STALE, 1]);
  expect(store.faults).toEqual([]);
});

test('after a relabel, groups divides a history between the teams, and metrics gives it all to the new one', async () => {
  async function roundsOf(team) {
    const args = `level: WORKLOAD, range: ${SO_FAR}, step: "1m", ${filter(`team=${team}`)}`;
    const items = 'items { cpu { usageCores { values } } }';
    const { groups, cluster: one } = await fleet.app.query(
      `{ groups(by: [], ${args}) { ${items} } cluster(id: "${cluster.id}") { metrics(${args}) { ${items} } } }`,
    );
    return [groups, one.metrics].map(({ items }) =>
      items.flatMap(({ cpu }) => cpu.usageCores.values).filter(Boolean),
    );
  }
  const [[before, listedBefore], [after, listedAfter]] = [await roundsOf('core'), await roundsOf('retail')];
  expect([before.length > 0, after.length > 0, listedBefore]).toEqual([true, true, []]);
  expect(listedAfter).toEqual([...before, ...after]);
});

test("a workload keeps its pods' labels after the pods have expired", async () => {
  await sql(
    fleet.databaseUrl,
    `DELETE FROM component WHERE level IN ('POD', 'CONTAINER') AND workload = 'template'`,
  );
  const rows = await csv('/export/metrics.csv?level=WORKLOAD&summary=true&labelSelector=team%3Ddata');
  expect(rows.map(({ workload }) => workload)).toEqual(['template']);
});
