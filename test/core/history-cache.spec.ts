import { expect, jest, test } from '@jest/globals';
import { chunk } from 'es-toolkit';
import { DataSource } from 'typeorm';
import { Calendar, Catalog, HistoryCache, Maintenance } from '#core/storage';
import { currentRequest } from '#platform/common';
import { poolOf } from '#platform/database';
import { LOOKUPS_BEFORE_INDEX } from '../../libs/core/query/src/history/name-index.js';
import { Scanner } from '../../libs/core/storage/src/reading/scanner.js';
import { ADMIN_KEY, startApp } from '../support/app.js';
import { eventually, iso, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { podStats, summary } from '../support/objects.js';
import { clusterWithPast, DAY, HOUR, upkeep } from '../support/past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();

const SERIES = 'memory { workingSetBytes { values average latestAt } } cpu { usageCores { max } }';
const ITEMS = `totalCount items { component { id name lastSeenAt alive podId } ${SERIES} }`;

/** Asks about every level, one pod and a ranking, over each range. */
const questions = (...ranges) =>
  `{ cluster(name: "prod") { ${ranges
    .map(
      (range, index) => `
        totals${index}: totals(range: ${range}) { window { start stepSeconds coverage } ${SERIES} }
        one${index}: metrics(level: POD, range: ${range}, filter: { name: "web" }) { ${ITEMS} }
        top${index}: metrics(level: POD, range: ${range}, rankBy: { metric: MEMORY_WORKING_SET_BYTES }) { ${ITEMS} }
        ${['NODE', 'NAMESPACE', 'POD', 'CONTAINER']
          .map((level) => `${level}${index}: metrics(level: ${level}, range: ${range}) { ${ITEMS} }`)
          .join('\n')}`,
    )
    .join('\n')} } }`;

/** Returns the answer of a server that reads everything from the database, as if nothing were final. */
async function uncachedAnswer(app, query) {
  const [calendar, cache] = [app.nest.get(Calendar), app.nest.get(HistoryCache)];
  const storedForms = calendar.storedForms.bind(calendar);
  const spies = [
    jest.spyOn(cache, 'ofSnapshot').mockImplementation(({ load }) => load()),
    jest.spyOn(cache, 'ofRounds').mockImplementation((_, { load }) => load()),
    jest.spyOn(calendar, 'storedForms').mockImplementation(async (...given) => ({
      ...(await storedForms(...given)),
      version: { revision: '', finalUntil: 0, isCollecting: true },
    })),
  ];
  return app.query(query).finally(() => spies.forEach((spy) => spy.mockRestore()));
}

/** Asks twice, since the first answer fills the cache. */
async function expectSameAnswers(app, query) {
  const answers = [await app.query(query), await app.query(query)];
  const uncached = await uncachedAnswer(app, query);
  expect(answers).toEqual([uncached, uncached]);
  return uncached.cluster;
}

/** Three nodes. Each round has other values, and one of the pods is replaced every other round. */
async function collecting() {
  const fleet = await startFleet();
  const prod = await fleet.cluster('prod', { nodes: ['a', 'b', 'c'] });
  let round = 0;
  prod.pods.a = (time) => [podStats('web', time, { memory: 100 + round })];
  prod.pods.b = (time) => [podStats(`job-${round >> 1}`, time, { memory: 200 + round })];
  prod.pods.c = (time) => [podStats('db', time, { memory: 300 + round, namespace: 'data' })];
  await prod.register();
  const query = questions('{ last: "3m" }', `{ start: "${iso(0)}", end: "${iso(120)}" }`);
  const check = () => expectSameAnswers(fleet.app, query);
  const rounds = async (count) => {
    for (let left = count; left > 0; left--) {
      round++;
      await fleet.rounds();
      await check();
    }
  };
  return { fleet, prod, query, check, rounds };
}

const memoryOfWeb = (answer) => answer.one1.items[0].memory.workingSetBytes.values.filter(Boolean);

test('answers are the same from round to round, during a round, and after sealing', async () => {
  const { fleet, prod, check, rounds } = await collecting();
  await rounds(3);

  let release;
  const held = new Promise((resolve) => (release = resolve));
  prod.api.setSummary('c', () => held.then(() => summary(fleet.clock.now(), [])));
  fleet.startRound();
  await eventually(
    async () =>
      (await sql(fleet.databaseUrl, 'SELECT FROM cpu_frame WHERE start = $1', [iso(4)])).length === 2,
  );
  expect(memoryOfWeb(await check())).toHaveLength(5);
  release();
  await fleet.collector.idle();
  await check();

  fleet.clock.time += HOUR;
  await rounds(2);
  await upkeep(fleet);
  await check();
  await upkeep(fleet, T0 + 4 * HOUR);
  expect(memoryOfWeb(await check())).toEqual([100, 101, 102, 103, 103, 104, 105]);
});

test('answers are the same when a gap is filled, and when rounds from the future are discarded', async () => {
  const { fleet, check, rounds } = await collecting();
  await rounds(1);
  fleet.clock.jump(30 * MINUTE);
  await rounds(2);
  fleet.clock.jump(-30 * MINUTE);
  await rounds(1);
  expect(memoryOfWeb(await check())).toEqual([100, 101, 104]);

  fleet.clock.time += 20 * MINUTE;
  await rounds(1);
  fleet.clock.jump(-10 * MINUTE);
  await rounds(1);
  expect(memoryOfWeb(await check())).toEqual([100, 101, 104, 106, 105]);
});

test('another replica sees a filled gap, retention and a deletion at once', async () => {
  const settings = { intervalMs: 10 * MINUTE, retentionDays: 1 };
  const fleet = await startFleet(settings);
  const podsAt = (time) => [{ name: time < T0 + DAY ? 'web' : 'new', node: 'a', memory: time / MINUTE }];
  const prod = await clusterWithPast(fleet, { name: 'prod', podsAt });
  const live = (start, minutes) => prod.live(start, start + minutes * MINUTE, settings.intervalMs);
  const other = await startApp({ databaseUrl: fleet.databaseUrl, clock: fleet.clock, ...settings });
  const query = questions(
    `{ start: "${iso(0)}", end: "${iso(60)}" }`,
    `{ start: "${iso(0)}", end: "${iso(180)}" }`,
  );
  try {
    await live(T0, 20);
    await live(T0 + 2 * HOUR, 20);
    expect(memoryOfWeb(await expectSameAnswers(other, query))).toHaveLength(4);
    await live(T0 + HOUR, 20);
    expect(memoryOfWeb(await expectSameAnswers(other, query))).toHaveLength(6);

    await live(T0 + DAY, 20);
    await expectSameAnswers(other, query);
    await upkeep(fleet, T0 + 3 * DAY);
    expect((await expectSameAnswers(other, query)).one1.items).toEqual([]);

    await fleet.app.query(`mutation { clusterDelete(id: "${prod.id}") { userErrors { message } } }`);
    expect(await other.query(query)).toEqual({ cluster: null });
  } finally {
    await other.stop();
  }
});

test('a ranking that is cached between the two steps of retention ends with the second', async () => {
  const fleet = await startFleet({ intervalMs: 10 * MINUTE, retentionDays: 1 });
  const prod = await clusterWithPast(fleet, {
    name: 'prod',
    podsAt: () => [{ name: 'web', node: 'a', memory: 100 }],
  });
  for (const start of [T0, T0 + DAY]) await prod.live(start, start + 2 * HOUR, 10 * MINUTE);
  const query = `{ cluster(name: "prod") {
    metrics(level: POD, range: { start: "${iso(0)}", end: "${iso(60)}" }, rankBy: { metric: MEMORY_WORKING_SET_BYTES }) {
      items { memory { workingSetBytes { average } } } } } }`;
  const average = async () =>
    (await expectSameAnswers(fleet.app, query)).metrics.items[0].memory.workingSetBytes.average;
  expect(await average()).toBe(100);

  fleet.clock.time = T0 + 3 * DAY;
  await fleet.app.nest.get(Maintenance).run(fleet.clock.now());
  await average();
  await upkeep(fleet);
  expect(await average()).toBeNull();
});

test('a cached rollup keeps no more memory than is counted for it', async () => {
  const fleet = await startFleet({ intervalMs: MINUTE });
  const prod = await clusterWithPast(fleet, { name: 'prod', podsAt: () => [] });
  await prod.live(T0, T0 + 25 * MINUTE, MINUTE);
  const reads = jest.spyOn(fleet.app.nest.get(HistoryCache), 'ofSamples');
  await prod.metrics('NODE', 'memory { workingSetBytes { average } }');
  const rollups = (await Promise.all(reads.mock.results.map(({ value }) => value))).filter(
    ({ data }) => data,
  );
  expect(rollups.length).toBeGreaterThan(0);
  for (const { data } of rollups) expect(data.buffer.byteLength).toBe(data.length);
});

test('a key that is limited to a namespace gets nothing that was cached for another key', async () => {
  const { fleet } = await collecting();
  const query =
    '{ cluster(name: "prod") { metrics(level: POD) { totalCount items { component { name } } } } }';
  const { secret } = await createKey(fleet, { name: 'data', namespaces: ['data'] });
  expect((await fleet.app.query(query)).cluster.metrics.totalCount).toBe(3);
  expect((await graphqlClient(fleet.app.url, secret).query(query)).cluster.metrics).toEqual({
    totalCount: 1,
    items: [{ component: { name: 'db' } }],
  });
});

test.each([
  // An API key is looked up before its request begins, so that trip is not counted.
  ['an API key', 0, async (fleet) => (await createKey(fleet, { name: 'viewer' })).secret],
  ['the admin key', 1, () => ADMIN_KEY],
])(
  'a request with %s reuses its cluster only until a commit, on any replica',
  async (_, fewestTrips, keyOf) => {
    const { fleet, prod } = await collecting();
    const other = await startApp({ databaseUrl: fleet.databaseUrl, clock: fleet.clock });
    const viewer = graphqlClient(other.url, await keyOf(fleet));
    const query = `{ byName: cluster(name: "prod") { name } byId: cluster(id: "${prod.id}") { name } clusters { name } }`;
    const change = (mutation) => fleet.app.query(`mutation { ${mutation} { userErrors { message } } }`);
    try {
      const [{ hasCitus }] = await sql(
        fleet.databaseUrl,
        `SELECT to_regclass('pg_dist_node') IS NOT NULL AS "hasCitus"`,
      );
      const pool = poolOf(other.nest.get(DataSource));
      const connect = pool.connect;
      let trips = 0;
      pool.connect = (...given) => {
        if (currentRequest()) trips++;
        return connect(...given);
      };
      // Other work may commit between two requests.
      await eventually(async () => {
        trips = 0;
        expect((await viewer.query(query)).clusters).toEqual([{ name: 'prod' }]);
        return trips === (hasCitus ? 3 : fewestTrips);
      });

      await change(`clusterUpdate(id: "${prod.id}", input: { name: "next" })`);
      const next = { name: 'next' };
      expect(await viewer.query(query)).toEqual({ byName: null, byId: next, clusters: [next] });
      await change(`clusterDelete(id: "${prod.id}")`);
      expect(await viewer.query(query)).toEqual({ byName: null, byId: null, clusters: [] });
    } finally {
      await other.stop();
    }
  },
);

test('after many lookups by name, the rest come from memory and give the same answers', async () => {
  const { fleet, rounds } = await collecting();
  await rounds(4);
  const limited = graphqlClient(
    fleet.app.url,
    (await createKey(fleet, { name: 'data', namespaces: ['data'] })).secret,
  );
  const lookups = (range, levels, filters, paging = '') =>
    `{ cluster(name: "prod") { ${levels
      .flatMap((level) => filters.map((filter) => `level: ${level}, filter: { ${filter} }`))
      .map(
        (given, index) => `a${index}: metrics(${given}, range: { last: "${range}" } ${paging}) {
          pageInfo { hasNextPage } items { component { id name alive } } }`,
      )
      .join(' ')} } }`;
  const levels = ['POD', 'CONTAINER'];
  const filters = [
    ...['web', 'db', 'job-0', 'job-2', 'none'].flatMap((pod) => [`name: "${pod}"`, `pod: "${pod}"`]),
    'pod: "web", name: "app"',
    'pod: "web", name: "web", node: "b"',
    'pod: "db", name: "db", namespace: "data"',
    'pod: "db", name: "db", namespace: "default"',
    'pod: "job-0", name: "job-0", alive: true',
  ];
  const reads = jest.spyOn(fleet.app.nest.get(Catalog), 'inNameOrder');
  const queries = ['1m', '1h'].flatMap((range) =>
    ['', 'first: 0', 'offset: 1'].map((paging) => lookups(range, levels, filters, paging)),
  );
  const answers = () =>
    Promise.all([fleet.app, limited].flatMap((client) => queries.map((query) => client.query(query))));
  const lookUpMany = async (client, range) => {
    const names = Array.from({ length: LOOKUPS_BEFORE_INDEX + 1 }, (_, n) => `pod: "p${n}", name: "p${n}"`);
    for (const some of chunk(names, 20)) await client.query(lookups(range, levels, some));
  };

  const cache = fleet.app.nest.get(HistoryCache);
  const uncached = jest.spyOn(cache, 'ofRounds').mockImplementation((_, { load }) => load());
  const expected = await answers();
  uncached.mockRestore();
  for (const client of [fleet.app, limited])
    for (const range of ['1m', '1h']) await lookUpMany(client, range);
  reads.mockClear();
  expect(await answers()).toEqual(expected);
  const isIndexed = ({ level, name, pod, alive }) => (level === 'POD' ? name : pod) && !alive;
  expect(reads.mock.calls.filter(([conditions]) => isIndexed(conditions))).toEqual([]);

  await rounds(2);
  const later = await expectSameAnswers(fleet.app, lookups('1h', ['POD'], ['name: "job-3"']));
  expect(later.a0.items).toHaveLength(1);
});

test('clients that ask together share one read, and after a round only that round is read', async () => {
  const { fleet, prod, rounds } = await collecting();
  await rounds(2);
  const reads = jest.spyOn(fleet.app.nest.get(Scanner), 'piece');
  const spansRead = async () => {
    reads.mockClear();
    await Promise.all(
      Array.from({ length: 10 }, () => prod.metrics('POD', 'storage { usedBytes { values } }')),
    );
    return reads.mock.calls.map(([, { start, end }]) => [(start - T0) / MINUTE, (end - T0) / MINUTE]);
  };
  prod.pods.b = (time) => [podStats('job-1', time)];
  expect(await spansRead()).toEqual([[0, 3]]);
  expect(await spansRead()).toEqual([]);
  await fleet.rounds();
  expect(await spansRead()).toEqual([[3, 4]]);
});

test('a damaged frame that sealing leaves out is no longer served from memory', async () => {
  const { fleet, check, rounds } = await collecting();
  await rounds(1);
  await sql(
    fleet.databaseUrl,
    'UPDATE memory_frame SET data = set_byte(data, 9, get_byte(data, 9) # 1) WHERE start = $1',
    [iso(0)],
  );
  await upkeep(fleet, T0 + 4 * HOUR);
  expect(memoryOfWeb(await check())).toEqual([101]);
});

test('a failed read is not cached', async () => {
  const { fleet, prod } = await collecting();
  const flip = () =>
    sql(fleet.databaseUrl, 'UPDATE memory_frame SET data = set_byte(data, 9, get_byte(data, 9) # 1)');
  const ask = () => prod.request('totals { memory { workingSetBytes { values } } }');
  await flip();
  expect((await ask()).errors).toMatchObject([{ extensions: { code: 'DATA_DAMAGED' } }]);
  await flip();
  expect((await ask()).errors).toBeUndefined();
});
