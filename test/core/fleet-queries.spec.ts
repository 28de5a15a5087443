import { beforeAll, describe, expect, jest, test } from '@jest/globals';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { FORGET_CACHED } from '../support/history-cache.js';
import { sized, SizedWorkloads, using } from '../support/sized-workloads.js';

const startFleet = useFleets();
const CPU = 'rankBy: { metric: CPU_USAGE_CORES }';
const COMPONENT = 'component { id name cluster { name } }';
let fleet, west, viewer;

// Both clusters have the workloads app-0 to app-3, of which the odd ones are in the namespace lab.
beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  const changes = [];
  for (const [place, name] of ['west', 'east'].entries()) {
    const cluster = await fleet.cluster(name);
    const workloads = new SizedWorkloads(cluster);
    const apply = (index, request) =>
      workloads.add(
        `app-${index}`,
        { main: { resources: sized(`${request}/`, '/100Mi'), use: using(0.1 * (1 + index * place), 99) } },
        { namespace: index % 2 ? 'lab' : 'shop' },
      );
    for (const index of [0, 1, 2, 3]) apply(index, 1);
    await cluster.register({ labels: [{ key: 'region', value: name }] });
    changes.push((index) => cluster.change(() => apply(index, 2)));
    west ??= cluster;
  }
  await fleet.rounds(1);
  for (const index of [0, 1]) {
    for (const change of changes) {
      await change(index);
      await fleet.rounds(1);
    }
  }
  await fleet.app.query(`mutation { alertRuleCreate(input: {
    name: "Any", level: POD, metric: MEMORY_WORKING_SET_BYTES, threshold: 1 }) { userErrors { message } } }`);
  await fleet.rounds(2);
  const { apiKeyCreate } = await fleet.app.query(`mutation { apiKeyCreate(input: {
    name: "viewer", role: VIEWER, clusterIds: [${west.id}], namespaces: ["lab"] }) { secret } }`);
  viewer = graphqlClient(fleet.app.url, apiKeyCreate.secret);
});

/** Every item of a root field, read in pages. A round passes after each page. */
async function allPages(field, args, selection, first) {
  const items = [];
  for (let after = null; ; await fleet.rounds(1)) {
    const { page } = await fleet.app.query(
      `query ($after: String) { page: ${field}(${args}, first: ${first}, after: $after) {
        totalCount pageInfo { hasNextPage endCursor } items { ${selection} } } }`,
      { after },
    );
    items.push(...page.items);
    after = page.pageInfo.endCursor;
    if (page.pageInfo.hasNextPage) continue;
    expect(page.totalCount).toBe(items.length);
    return items;
  }
}

/** The fewest of several tries, since the server's timers and new connections send statements too. */
async function statementsOf(query) {
  const counts = [];
  while (counts.length < 5) {
    const spy = jest.spyOn(pg.Client.prototype, 'query');
    await fleet.app.query(query);
    counts.push(spy.mock.calls.length);
    spy.mockRestore();
  }
  return Math.min(...counts);
}

describe('metrics', () => {
  test('ranked pages hold what the clusters give, over the windows of the first page', async () => {
    const selection = `${COMPONENT} window { end } cpu { usageCores { average } }`;
    const { clusters, top } = await fleet.app.query(`{ top(level: POD, ${CPU}) { ${selection} }
      clusters { metrics(level: POD) { items { ${selection} } } } }`);
    const expected = clusters
      .flatMap(({ metrics }) => metrics.items)
      .sort((a, b) => b.cpu.usageCores.average - a.cpu.usageCores.average || a.component.id - b.component.id);
    expect(expected).toHaveLength(8);
    expect(top).toEqual(expected);
    expect(await allPages('metrics', `level: POD, ${CPU}`, selection, 3)).toEqual(expected);
  });

  test.each([
    ['WORKLOAD', 3, [0, 1, 2, 3].flatMap((index) => [`app-${index} west`, `app-${index} east`])],
    ['CLUSTER', 1, ['east east', 'west west']],
  ])('pages of level %s are in name order across clusters', async (level, first, expected) => {
    const items = await allPages('metrics', `level: ${level}`, COMPONENT, first);
    expect(items.map(({ component }) => `${component.name} ${component.cluster.name}`)).toEqual(expected);
  });

  test.each([0, 3, 4])('an empty ranked page at offset %i says whether items follow', async (offset) => {
    const page = (first) => `metrics(level: POD, ${CPU}, first: ${first}, offset: ${offset})`;
    const { empty, next } = await west.get(
      `empty: ${page(0)} { items { ${COMPONENT} } pageInfo { hasNextPage endCursor } } next: ${page(1)} { items { ${COMPONENT} } }`,
    );
    expect(next.items).toHaveLength(offset < 4 ? 1 : 0);
    expect(empty).toEqual({ items: [], pageInfo: { hasNextPage: offset < 4, endCursor: null } });
  });

  test("another query's cursor is refused", async () => {
    const { metrics } = await fleet.app.query('{ metrics(level: POD, first: 1) { pageInfo { endCursor } } }');
    const { errors } = await fleet.app.request(
      `{ metrics(level: POD, ${CPU}, after: "${metrics.pageInfo.endCursor}") { totalCount } }`,
    );
    expect(errors).toMatchObject([{ extensions: { code: 'BAD_USER_INPUT' } }]);
  });
});

test('clusters that are read together give what each gives alone', async () => {
  const selection = `name totals { window { coverage } cpu { usageCores { values } } }
    metrics(level: WORKLOAD, ${CPU}, first: 2) { totalCount others { total } items { ${COMPONENT} memory { workingSetBytes { values } } } }`;
  const read = async (selector) => {
    await fleet.app.nest.get(DataSource).query(FORGET_CACHED);
    return (await fleet.app.query(`{ clusters(labelSelector: "${selector}") { ${selection} } }`)).clusters;
  };
  expect(await read('')).toEqual([...(await read('region=east')), ...(await read('region=west'))]);
});

test('rollouts are listed across clusters, the newest first', async () => {
  const items = await allPages('rollouts', `range: ${SO_FAR}`, 'workload cluster { name }', 3);
  expect(items.map(({ workload, cluster }) => `${workload} ${cluster.name}`)).toEqual([
    'app-1 east',
    'app-1 west',
    'app-0 east',
    'app-0 west',
  ]);
});

test.each([
  ['metrics', 'level: POD', 8],
  ['metrics', `level: POD, ${CPU}`, 8],
  ['rollouts', `range: ${SO_FAR}`, 4],
  ['alerts', 'states: [PENDING, FIRING], filter: { search: "app-" }', 8],
])("%s(%s) keeps to a cluster selector and to a key's scope", async (field, args, total) => {
  const count = async (client, selector) =>
    (await client.query(`{ page: ${field}(${args}, clusterSelector: "${selector}") { totalCount } }`)).page
      .totalCount;
  expect([
    await count(fleet.app, ''),
    await count(fleet.app, 'region=east'),
    await count(viewer, ''),
    await count(viewer, 'region=east'),
  ]).toEqual([total, total / 2, total / 4, 0]);
  await expect(count(fleet.app, '=(')).rejects.toThrow('clusterSelector: ');
});

test("a workload's recommendations are those of its cluster", async () => {
  const selection = 'workload { name } container reason peakMemoryBytes';
  const { recommendations, workloads, workload } = await west.get(`recommendations { items { ${selection} } }
    workloads { items { recommendations { ${selection} } } }
    workload(namespace: "lab", kind: "StatefulSet", name: "app-1") { recommendations(history: "1d") { ${selection} } }`);
  const named = (name) => recommendations.items.filter((item) => item.workload.name === name);
  expect(recommendations.items).toHaveLength(4);
  expect(workloads.items.map((item) => item.recommendations)).toEqual(
    ['app-1', 'app-3', 'app-0', 'app-2'].map(named),
  );
  expect(workload.recommendations).toEqual(named('app-1'));
});

test.each([
  'metrics(level: POD, clusterSelector: "region=west", first: N) { items { cpu { usageCores { percentile(percent: 95) } } } }',
  'cluster(name: "west") { workloads(first: N) { items { recommendations { container } } } }',
  'rollouts(clusterSelector: "region=west", first: N) { items { component { name } } }',
])('more items take no more statements: %s', async (selection) => {
  const statements = (first) => statementsOf(`{ ${selection.replace('first: N', `first: ${first}`)} }`);
  const ofOne = await statements(1);
  expect(await statements(4)).toBeLessThanOrEqual(ofOne);
});
