import { beforeAll, describe, expect, jest, test } from '@jest/globals';
import pg from 'pg';
import { currentRequest } from '#platform/common';
import { iso, SO_FAR, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { disk, MIB, pod, podStats } from '../support/objects.js';
import { FORGET_CACHED } from '../support/history-cache.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
let fleet, prod, staging;

// Ten rounds. api's memory is 10, 20, ... 100; spiky's is 1 but for 500 in round 3; old goes after round 2.
const PODS = {
  api: {
    labels: { app: 'api', tier: 'front', rank: '7' },
    owner: 'Deployment/api',
    memory: (round) => 10 * (round + 1),
  },
  spiky: {
    labels: { app: 'spiky', tier: 'back', rank: '12' },
    owner: 'Deployment/spiky',
    memory: (round) => (round === 3 ? 500 : 1),
  },
  old: { namespace: 'batch', owner: 'Job/old', memory: (round) => (round < 3 ? 70 : null) },
  mute: { labels: { rank: 'high' }, memory: () => 5, override: { memory: null, containers: [] } },
};

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  for (const [name, options] of Object.entries(PODS)) prod.api.apply(pod(name, options));
  prod.pods.a = (time) =>
    Object.entries(PODS).flatMap(([name, options]) => {
      const memory = options.memory(Math.floor((time - T0) / MINUTE));
      const volume = [{ ...disk(time, MIB), name: 'scratch' }];
      return memory === null ? [] : podStats(name, time, { override: { volume }, ...options, memory });
    });
  staging = await fleet.cluster('staging');
  staging.pods.a = (time) =>
    Array.from({ length: 120 }, (_, index) => podStats(`p${index}`, time, { memory: index % 61 }));
  await prod.register({ labels: [{ key: 'env', value: 'prod' }] });
  await staging.register();
  await fleet.rounds(2);
  await prod.change((cluster) => cluster.remove('Pod', 'batch', 'old'));
  await fleet.rounds(7);
});

const names = ({ items }) => items.map((item) => item.name ?? item.component.name);
const errorOf = async (selection) => (await prod.request(selection)).errors?.[0];

async function memoryOf(name, args, selection) {
  const { metrics } = await prod.get(
    `metrics(level: POD, filter: { name: "${name}" }, ${args}) {
       window { start end stepSeconds timestamps coverage } items { memory { workingSetBytes { ${selection} } } } }`,
  );
  return { ...metrics.window, ...metrics.items[0]?.memory.workingSetBytes };
}

/** Every page of a listing; `listing` is a function from the `after` argument to the selection `page`. */
async function pages(cluster, listing, between = async () => {}) {
  const all = [];
  for (let after = null; ; await between()) {
    const data = await cluster.get(listing(`after: ${JSON.stringify(after)}`));
    const page = data.page ?? data.component.page;
    all.push(page);
    if (!page.pageInfo.hasNextPage) return all;
    after = page.pageInfo.endCursor;
  }
}
const PAGE = 'totalCount pageInfo { hasNextPage endCursor }';

describe('windows', () => {
  test('by default, the last hour with a point for each round', async () => {
    const { start, end, stepSeconds, values, coverage } = await memoryOf('api', '', 'values');
    expect([start, end, stepSeconds]).toEqual([iso(-51), iso(10), 60]);
    expect(values).toEqual([...Array(51).fill(null), 10, 20, 30, 40, 50, 60, 70, 80, 90, 100]);
    expect(coverage).toEqual([...Array(51).fill(0), ...Array(10).fill(1)]);
  });

  test('a step is rounded up to the interval and aligned to the epoch; the first and last are clipped to the range', async () => {
    const range = `range: { start: "${iso(4)}", end: "${iso(6.75)}" }, step: "130s"`;
    expect(await memoryOf('api', range, 'values min max')).toEqual({
      start: iso(4),
      end: iso(7),
      stepSeconds: 180,
      timestamps: [iso(4), iso(6)],
      coverage: [1, 1],
      values: [55, 70],
      min: 50,
      max: 70,
    });
  });

  test('the part of a step that is still to come does not count against coverage', async () => {
    expect((await memoryOf('api', `range: ${SO_FAR}, step: "4m"`, 'latest')).coverage).toEqual([1, 1, 1]);
  });

  test.each([
    ['6h', 120],
    ['24h', 300],
    ['7d', 3600],
    ['400d', 172_800],
    ['9999999w', 172_800 * 35],
  ])('the default step for %s gives at most about 300 points', async (last, seconds) => {
    const { stepSeconds, timestamps, max } = await memoryOf('api', `range: { last: "${last}" }`, 'max');
    expect(Math.abs(stepSeconds - seconds)).toBeLessThanOrEqual(seconds / 50);
    expect(timestamps.length).toBeLessThanOrEqual(302);
    expect(max).toBe(100);
  });

  test('any offset is accepted, and replies are in UTC', async () => {
    const { start } = await memoryOf('api', 'range: { start: "2026-03-02 15:32:00.123456789+05:30" }', 'max');
    expect(start).toBe(iso(2));
  });

  test('a range in the future, or the distant past, is empty', async () => {
    for (const [start, end] of [
      ['9000-01-01', '9999-12-31'],
      ['0001-01-01', '1960-01-01'],
    ]) {
      const { totals } = await prod.get(
        `totals(range: { start: "${start}T00:00:00Z", end: "${end}T00:00:00Z" }) { window { coverage } cpu { usageCores { max } } }`,
      );
      expect([totals.cpu.usageCores.max, Math.max(...totals.window.coverage)]).toEqual([null, 0]);
    }
  });
});

describe('series', () => {
  test('statistics come from the samples, and max is the true peak at any step', async () => {
    const selection = `values peaks: values(by: MAX) lows: values(by: MIN) lasts: values(by: LATEST) sums: values(by: TOTAL)
      points(by: MAX) { time value } latest latestAt average min max total measuredSeconds`;
    expect(await memoryOf('spiky', `range: ${SO_FAR}, step: "4m"`, selection)).toMatchObject({
      values: [125.75, 1, 1],
      peaks: [500, 1, 1],
      lows: [1, 1, 1],
      lasts: [500, 1, 1],
      sums: [30_180, 240, 120],
      points: [
        { time: iso(0), value: 500 },
        { time: iso(4), value: 1 },
        { time: iso(8), value: 1 },
      ],
      latest: 1,
      latestAt: iso(9),
      average: 50.9,
      min: 1,
      max: 500,
      total: 30_540,
      measuredSeconds: 600,
    });
  });

  test('an average is over the time that was measured', async () => {
    expect(await memoryOf('old', `range: ${SO_FAR}`, 'average latestAt measuredSeconds')).toMatchObject({
      average: 70,
      latestAt: iso(2),
      measuredSeconds: 180,
    });
  });

  test('what was never measured is null, never zero', async () => {
    expect(
      await memoryOf(
        'mute',
        `range: ${SO_FAR}, step: "5m"`,
        'values latest latestAt average total measuredSeconds',
      ),
    ).toMatchObject({
      values: [null, null],
      latest: null,
      latestAt: null,
      average: null,
      total: null,
      measuredSeconds: 0,
    });
  });

  test('interfaces and filesystems have series of their own', async () => {
    const selection = `network { interfaces { name counted transmitBytesPerSecond { latest } } }
      storage { filesystems { kind volume claim usedBytes { latest } } }`;
    const filesystem = (kind, mebibytes, volume = null) => ({
      kind,
      volume,
      claim: null,
      usedBytes: { latest: mebibytes * MIB },
    });
    expect((await prod.metrics('POD', selection)).api).toMatchObject({
      network: { interfaces: [{ name: 'eth0', counted: true, transmitBytesPerSecond: { latest: 50 } }] },
      storage: { filesystems: [filesystem('EPHEMERAL', 5), filesystem('VOLUME', 1, 'scratch')] },
    });
    expect((await prod.metrics('CONTAINER', selection)).main).toMatchObject({
      network: null,
      storage: { filesystems: [filesystem('LOGS', 1), filesystem('ROOTFS', 3)] },
    });
    expect((await prod.metrics('NODE', selection)).a.storage.filesystems).toEqual([
      filesystem('NODE', 25_600),
      filesystem('IMAGES', 5120),
    ]);
  });
});

describe('filters', () => {
  test.each([
    ['', ['api', 'mute', 'old', 'spiky']],
    ['namespace: " batch "', ['old']],
    ['node: "b"', []],
    ['workloadKind: "deployment"', ['api', 'spiky']],
    ['workloadKind: "Deployment", workload: "api"', ['api']],
    ['pod: "old"', ['old']],
    ['search: "PI"', ['api', 'spiky']],
    ['search: "%"', []],
    [`name: "x' OR '1'='1"`, []],
    ['name: ":clusterId"', []],
    ['alive: false', ['old']],
    ['labelSelector: "tier=front"', ['api']],
    ['labelSelector: "tier!=front"', ['mute', 'old', 'spiky']],
    ['labelSelector: "tier in (front, back), app notin (api)"', ['spiky']],
    ['labelSelector: "rank,!tier"', ['mute']],
    ['labelSelector: "rank>8"', ['spiky']],
    ['labelSelector: "rank<8"', ['api']],
  ])('{ %s }', async (filter, expected) => {
    const { components, metrics } = await prod.get(`
      components(level: POD, filter: { ${filter} }) { totalCount items { name } }
      metrics(level: POD, filter: { ${filter} }) { totalCount items { component { name } } }`);
    expect([names(components), names(metrics)]).toEqual([expected, expected]);
    expect([components.totalCount, metrics.totalCount]).toEqual([expected.length, expected.length]);
  });

  test('a pod that has gone is listed only for ranges that it was alive in', async () => {
    const listed = async (start) =>
      names(
        (await prod.get(`components(level: POD, range: { start: "${iso(start)}" }) { items { name } }`))
          .components,
      );
    expect(await listed(2.5)).toContain('old');
    expect(await listed(3)).not.toContain('old');
  });

  test('a component is found by id, in its own cluster only', async () => {
    const { id } = (await prod.metrics('POD', 'component { id }')).old.component;
    const selection = `component(id: "${id}") { name level node namespace pod cluster { name } metrics { memory { workingSetBytes { max } } } }`;
    expect((await prod.get(selection)).component).toEqual({
      name: 'old',
      level: 'POD',
      node: 'a',
      namespace: 'batch',
      pod: 'old',
      cluster: { name: 'prod' },
      metrics: { memory: { workingSetBytes: { max: 70 } } },
    });
    expect((await staging.get(selection)).component).toBeNull();
    for (const junk of ['x', '1e3', '9'.repeat(40)])
      expect(await prod.get(`component(id: "${junk}") { name }`)).toEqual({ component: null });
  });
});

describe('ranking', () => {
  test.each([
    ['', ['old', 'api', 'spiky', 'mute']],
    ['by: MAX', ['spiky', 'api', 'old', 'mute']],
    ['by: LATEST', ['api', 'old', 'spiky', 'mute']],
    ['by: TOTAL', ['api', 'spiky', 'old', 'mute']],
    ['by: MIN, descending: false', ['spiky', 'api', 'old', 'mute']],
  ])('{ %s } ranks every match, with no value last', async (options, expected) => {
    const all = await pages(
      prod,
      (after) =>
        `page: metrics(level: POD, rankBy: { metric: MEMORY_WORKING_SET_BYTES, ${options} }, first: 1, ${after}) { ${PAGE} items { component { name } } }`,
    );
    expect(all.flatMap(names)).toEqual(expected);
  });

  test('top merges the clusters that the selector matches', async () => {
    const top = async (args) =>
      (
        await fleet.app.query(
          `{ top(level: POD, rankBy: { metric: MEMORY_WORKING_SET_BYTES }, first: 3, ${args}) { component { name cluster { name } } } }`,
        )
      ).top.map(({ component }) => `${component.cluster.name}/${component.name}`);
    expect(await top('')).toEqual(['prod/old', 'staging/p60', 'staging/p59']);
    expect(await top('clusterSelector: "env=prod"')).toEqual(['prod/old', 'prod/api', 'prod/spiky']);
  });
});

describe('readings', () => {
  const idOf = async (name) => (await prod.metrics('POD', 'component { id }'))[name].component.id;

  test("are the kubelet's own names and numbers", async () => {
    const { component } = await prod.get(`component(id: "${await idOf('api')}") {
      readings(resource: CPU, range: { start: "${iso(9.25)}" }) { totalCount items { collectedAt measuredAt device values } } }`);
    const { usageNanoCores, usageCoreNanoSeconds } = podStats('api', T0 + 9.5 * MINUTE).cpu;
    expect(component.readings).toEqual({
      totalCount: 1,
      items: [
        {
          collectedAt: iso(9.5),
          measuredAt: iso(9.5),
          device: null,
          values: { usageNanoCores, usageCoreNanoSeconds },
        },
      ],
    });
  });

  test('page oldest first, also within a round', async () => {
    const id = await idOf('old');
    const all = await pages(
      prod,
      (after) =>
        `component(id: "${id}") { page: readings(resource: STORAGE, first: 3, ${after}) { ${PAGE} items { collectedAt device } } }`,
    );
    expect(all.map(({ totalCount }) => totalCount)).toEqual([6, 6]);
    expect(all.flatMap(({ items }) => items)).toEqual(
      [0.5, 1.5, 2.5].flatMap((minute) =>
        ['ephemeral-storage', 'volume/scratch'].map((device) => ({ collectedAt: iso(minute), device })),
      ),
    );
  });
});

describe('cost', () => {
  async function statementsOf(selection) {
    await sql(fleet.databaseUrl, FORGET_CACHED);
    const statements = [];
    const { query } = pg.Client.prototype;
    const spy = jest.spyOn(pg.Client.prototype, 'query').mockImplementation(function (statement, ...rest) {
      // Timers run statements too, at any moment, so only those of a request count.
      if (currentRequest()) statements.push(statement.text ?? statement);
      return query.call(this, statement, ...rest);
    });
    try {
      await staging.get(selection);
      return statements.filter((text) => !/FROM cluster |set_config/.test(text));
    } finally {
      spy.mockRestore();
    }
  }

  test('only the selected resources are read, each once', async () => {
    const statements = await statementsOf(
      'metrics(level: POD) { items { cpu { usageCores { values max } usageOfLimit { latest } } network { receiveBytesPerSecond { total } } } }',
    );
    expect(statements.flatMap((text) => text.match(/\w+_frame\b/) ?? []).sort()).toEqual([
      'cpu_frame',
      'network_frame',
    ]);
  });

  test('a hundred items take no more statements than one', async () => {
    const selection = (
      first,
    ) => `components(level: POD, first: ${first}) { items { lastSeenAt cluster { collection { state } totals { cpu { usageCores { max } } } components(level: NODE) { totalCount } }
      readings(resource: CPU, first: 2) { totalCount items { values } }
      metrics { window { coverage } memory { rssBytes { values } } storage { filesystems { usedBytes { max } } } } } }`;
    expect(await statementsOf(selection(100))).toHaveLength((await statementsOf(selection(1))).length);
  });
});

describe('bad input', () => {
  test.each([
    ['metrics(level: NODE, filter: { namespace: "x" })', /filter\.namespace makes no sense for level NODE/],
    ['components(level: CLAIM, filter: { pod: "x" })', /filter\.pod makes no sense/],
    ['components(level: POD, filter: { name: "a\\u0000b" })', /filter\.name must be one line/],
    ['components(level: POD, filter: { labelSelector: "a in b" })', /filter\.labelSelector: /],
    ['components(level: POD, first: -1)', /first must not be negative/],
    ['components(level: POD, first: 1001)', /at most 1000.*endCursor/],
    ['metrics(level: POD, after: "junk")', /not a cursor/],
    [`totals(range: { last: "1h", start: "${iso(0)}" })`, /either last or start/],
    [`totals(range: { end: "${iso(0)}" })`, /needs a start/],
    [`totals(range: { start: "${iso(5)}", end: "${iso(5)}" })`, /before its end/],
    [`totals(range: { start: "${iso(500)}" })`, /in the future/],
    ['totals(range: { start: "2026-03-02T10:00:00" })', /RFC 3339 time with an offset/],
    ['totals(range: { start: "2026-02-30T10:00:00Z" })', /RFC 3339/],
    ['totals(step: "60")', /with a unit/],
    ['totals(step: "99999w")', /at most 34 years/],
    ['totals(range: { last: "30d" }, step: "1m")', /limit is 11000.*step of at least 236s/],
  ])('%s', async (field, message) => {
    const error = await errorOf(`${field} { __typename }`);
    expect(error.message).toMatch(message);
    expect(error.extensions.code).not.toBe('INTERNAL_SERVER_ERROR');
  });

  test("one field's error spares the rest of the reply", async () => {
    const { data } = await prod.request('name totals(step: "99999w") { __typename }');
    expect(data.cluster).toEqual({ name: 'prod', totals: null });
  });

  test('lists within lists are refused once they hold too many components', async () => {
    const within = (selection) => `components(level: POD, first: 120) { items { cluster { ${selection} } } }`;
    const inner = [1, 2, 3, 4].map(
      (alias) => `list${alias}: components(level: POD, first: 120) { totalCount }`,
    );
    const { errors } = await staging.request(within(inner.join(' ')));
    expect(errors[0]).toMatchObject({
      message: expect.stringMatching(/at most 50,000 components/),
      extensions: { code: 'LIMIT_EXCEEDED' },
    });
  });

  test('more than a million points in a reply are refused with advice', async () => {
    const { data, errors } = await staging.request(
      'metrics(level: POD, range: { last: "7d" }, step: "1m") { items { cpu { usageCores { values } } } }',
    );
    expect(data.cluster.metrics).toBeNull();
    expect(errors).toMatchObject([
      {
        message: expect.stringMatching(/million points.*longer step/),
        extensions: { code: 'LIMIT_EXCEEDED' },
      },
    ]);
  });
});

// Last, since it adds rounds.
describe('a cursor pins the window while rounds go on', () => {
  test.each([
    ['components(level: CONTAINER', 'items { id }'],
    ['metrics(level: CONTAINER', 'window { start end } items { component { id } }'],
    [
      'metrics(level: POD, step: "1h", rankBy: { metric: MEMORY_WORKING_SET_BYTES, by: TOTAL }',
      'window { start end } items { component { id } }',
    ],
  ])('%s)', async (field, selection) => {
    const all = await pages(
      staging,
      (after) => `page: ${field}, first: 50, ${after}) { ${PAGE} ${selection} }`,
      () => fleet.rounds(),
    );
    const ids = all.flatMap(({ items }) => items.map((item) => item.id ?? item.component.id));
    expect([ids.length, new Set(ids).size]).toEqual([120, 120]);
    expect(new Set(all.map(({ window, totalCount }) => JSON.stringify([window, totalCount]))).size).toBe(1);
  });
});
