import { beforeAll, describe, expect, test } from '@jest/globals';
import { ADMIN_KEY } from '../support/app.js';
import { oomKilled, podWith } from '../support/deaths.js';
import { iso, SO_FAR, useFleets } from '../support/fleet.js';
import { incidentCluster } from '../support/incident-cluster.js';
import { pod, podStats } from '../support/objects.js';

const startFleet = useFleets();
let fleet, cluster, oldWriter, newWriter;

const STEADY = [
  ['web', 'shop', 0.4],
  ['ledger', 'bank', 0.3],
  ['lamp', 'home', 0.1],
];

/** Three steady pods, and a `writer-0` that is killed for its memory and recreated, and then killed again. */
beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  cluster = await incidentCluster(fleet, 'prod', { nodes: ['a', 'b'] });
  let writer = { uid: 'first', cores: 0.2 };
  for (const [name, namespace] of STEADY) cluster.api.apply(pod(name, { namespace }));
  cluster.api.apply(pod('writer-0', writer));
  cluster.pods.a = (time) => [
    ...STEADY.map(([name, namespace, cores]) => podStats(name, time, { namespace, cores })),
    podStats('writer-0', time, writer),
  ];
  const kill = () => cluster.show(podWith('writer-0', { ...writer, state: oomKilled(fleet.clock.now()) }));
  await cluster.register();
  await fleet.rounds(6);
  await kill();
  writer = { uid: 'second', cores: 0.5 };
  await cluster.show(pod('writer-0', writer));
  await fleet.rounds(3);
  await kill();
  [oldWriter, newWriter] = (await components('POD', 'name: "writer-0"', 'id')).map(({ id }) => id);
});

async function components(level, filter, fields = 'name') {
  const selection = `components(level: ${level}, range: ${SO_FAR}, filter: { ${filter} }) { items { ${fields} } }`;
  return (await cluster.get(selection)).components.items;
}

async function csv(parameters) {
  const response = await fetch(
    `${fleet.app.url}/export/metrics.csv?summary=true&metric=cpuUsageCores&${parameters}`,
    {
      headers: { authorization: `Bearer ${ADMIN_KEY}` },
    },
  );
  return (await response.text()).trim().split(/\r?\n/).slice(1);
}

const page = async (args, fields = 'items { component { name } }') =>
  (await cluster.get(`metrics(range: ${SO_FAR}, ${args}) { ${fields} }`)).metrics;
const names = ({ items }) => items.map(({ component }) => component.name);
const BY_CPU = 'rankBy: { metric: CPU_USAGE_CORES, by: TOTAL }';

describe('several namespaces', () => {
  test('match any of them, and are combined with the other conditions', async () => {
    expect(await components('POD', 'namespaces: ["bank", " home "]')).toEqual([
      { name: 'lamp' },
      { name: 'ledger' },
    ]);
    expect(await components('POD', 'namespaces: ["bank", "home"], namespace: "home"')).toEqual([
      { name: 'lamp' },
    ]);
    expect(await components('POD', 'namespaces: []')).toHaveLength(5);
  });

  test('filter incidents and the CSV too', async () => {
    expect(await cluster.incidents('id', 'filter: { namespaces: ["bank", "shop"] }')).toHaveLength(2);
    expect(await cluster.incidents('id', 'filter: { namespaces: ["bank", "home"] }')).toEqual([]);
    expect(await csv('level=POD&namespaces=bank,home')).toEqual([
      expect.stringContaining('lamp'),
      expect.stringContaining('ledger'),
    ]);
  });
});

describe('two pods with one name', () => {
  test('are told apart by id, and their containers by podId', async () => {
    for (const id of [oldWriter, newWriter]) {
      expect(await components('POD', `id: "${id}"`, 'id podId')).toEqual([{ id, podId: id }]);
      expect(await components('CONTAINER', `podId: "${id}"`, 'name podId')).toEqual([
        { name: 'main', podId: id },
      ]);
      expect(await cluster.incidents('component { podId }', `filter: { podId: "${id}" }`)).toEqual([
        { component: { podId: id } },
      ]);
    }
  });

  test('are told apart in the CSV', async () => {
    expect(await csv(`level=POD&id=${oldWriter}`)).toEqual([expect.stringMatching(/,0\.2,$/)]);
    expect(await csv(`level=CONTAINER&podId=${newWriter}`)).toEqual([expect.stringMatching(/,0\.5,$/)]);
  });
});

test('last with an end is the range that starts so long before that end', async () => {
  const totals = (range) =>
    cluster.get(`totals(range: { ${range} }) { window { start end } cpu { usageCores { total } } }`);
  for (const end of [5, 5.3, 5.7]) {
    expect(await totals(`last: "3m", end: "${iso(end)}"`)).toEqual(
      await totals(`start: "${iso(end - 3)}", end: "${iso(end)}"`),
    );
  }
});

test.each([['namesDescending: false'], ['namesDescending: true'], [BY_CPU]])(
  'an offset and a cursor lead to the same page, with %s',
  async (order) => {
    const all = names(await page(`level: POD, ${order}`));
    const { pageInfo } = await page(`level: POD, ${order}, first: 2`, 'pageInfo { endCursor }');
    for (const place of ['offset: 2', `after: "${pageInfo.endCursor}"`])
      expect(names(await page(`level: POD, ${order}, first: 2, ${place}`))).toEqual(all.slice(2, 4));
  },
);

test('names can be in descending order', async () => {
  expect(names(await page('level: NAMESPACE, namesDescending: true'))).toEqual(['shop', 'home', 'bank']);
});

describe('the others of a ranking', () => {
  test.each([
    ['CPU_USAGE_CORES', 'cpu', 'usageCores'],
    ['MEMORY_WORKING_SET_BYTES', 'memory', 'workingSetBytes'],
    ['NETWORK_RECEIVE_BYTES_PER_SECOND', 'network', 'receiveBytesPerSecond'],
    ['STORAGE_USED_BYTES', 'storage', 'usedBytes'],
  ])('are the sum of the later pages, for %s', async (metric, resource, field) => {
    const ofPods = ['', 'node: "a"', 'namespace: "shop"', 'search: "l"'].map(
      (filter) => `POD, filter: { ${filter} }`,
    );
    for (const level of [...ofPods, 'WORKLOAD', 'NAMESPACE', 'NODE']) {
      const args = `level: ${level}, rankBy: { metric: ${metric}, by: TOTAL }`;
      const { others } = await page(`${args}, first: 1`, 'others { total }');
      const { items } = await page(
        `${args}, offset: 1`,
        `items { of: ${resource} { it: ${field} { total } } }`,
      );
      expect(others.total / items.reduce((sum, { of }) => sum + of.it.total, 0)).toBeCloseTo(1, 6);
    }
  });

  test('count a pod for only the part of a step in which it ran', async () => {
    const { metrics } = await cluster.get(
      `metrics(level: POD, range: { start: "${iso(5)}", end: "${iso(10)}" }, step: "5m", filter: { name: "writer-0" }, ${BY_CPU}, first: 1) {
        others { values average } }`,
    );
    // The old pod used 0.2 cores for two of the five minutes.
    expect(metrics.others).toEqual({ values: [expect.closeTo(0.08)], average: expect.closeTo(0.08) });
  });

  test('are null for a ratio, for available memory, and without a ranking', async () => {
    for (const order of [
      'rankBy: { metric: CPU_USAGE_OF_LIMIT }',
      'rankBy: { metric: MEMORY_AVAILABLE_BYTES }',
      '',
    ])
      expect(await page(`level: POD ${order}`, 'others { total }')).toEqual({ others: null });
  });
});

test.each([
  ['level: NODE, filter: { namespaces: ["shop"] }', /filter.namespaces makes no sense for level NODE/],
  ['level: POD, filter: { namespaces: ["a\\u0000"] }', /filter.namespaces must be one line/],
  ['level: WORKLOAD, filter: { podId: "1" }', /filter.podId makes no sense/],
  ['level: POD, filter: { id: "writer-0" }', /filter.id must be the id of a component/],
  ['level: POD, offset: -1', /offset must not be negative/],
  [`level: POD, namesDescending: true, ${BY_CPU}`, /either rankBy or namesDescending/],
])('%s is refused', async (args, message) => {
  const { errors } = await cluster.request(`metrics(${args}) { totalCount }`);
  expect(errors[0].message).toMatch(message);
});
