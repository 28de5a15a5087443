import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { resources } from '#core/processing';
import { DamagedDataError, SeriesReader } from '#core/storage';
import { download } from '../support/exports.js';
import { eventually, iso, SO_FAR, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { clusterWithPast, DAY } from '../support/past.js';
import { simulatedPast } from '../support/simulated-past.js';

const startFleet = useFleets();
const END = T0 + 220 * MINUTE;
const FORMULA = '=1+1;@SUM(A1), "so"';
const CROWD = 1010;
const OLD_ROUNDS = [END - 80 * DAY, END - 10 * MINUTE];
let fleet, prod, crowded;

beforeAll(async () => {
  fleet = await startFleet({ keep: true, intervalMs: 10 * MINUTE });
  const span = { start: T0, end: END, intervalMs: 10 * MINUTE };
  prod = await simulatedPast(fleet, { name: 'prod', nodes: 2, seed: 1 }, span);
  await prod.update({ labels: [{ key: 'env', value: 'prod' }] });
  const podsAt = () =>
    Array.from({ length: CROWD }, (_, index) => ({ name: `-pod${index}`, node: 'a', memory: 1000 + index }));
  crowded = await clusterWithPast(fleet, { name: FORMULA, podsAt });
  await crowded.live(END - 10 * MINUTE, END, 10 * MINUTE);
  const old = await clusterWithPast(fleet, { name: 'old', podsAt: () => [] });
  for (const time of OLD_ROUNDS) await old.live(time, time + 10 * MINUTE, 10 * MINUTE);
}, 60_000);

afterEach(() => void jest.restoreAllMocks());

async function table(path) {
  const response = await download(fleet.app, `/export/${path}`);
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  const [header, ...rows] = parse(text);
  const typed = (cell) => (cell === '' ? null : Number.isNaN(+cell) ? cell : +cell);
  return rows.map((row) => Object.fromEntries(row.map((cell, index) => [header[index], typed(cell)])));
}

const since = `start=${iso(0)}`;

describe('metrics', () => {
  test('has the numbers of GraphQL, with an empty cell for each null', async () => {
    const rows = await table(
      `metrics.csv?cluster=PROD&level=workload&metric=CPU_USAGE_CORES,cpuLimitCores&metric=memory_working_set_bytes&${since}&step=30m&by=max`,
    );
    const { metrics } = await prod.get(`metrics(level: WORKLOAD, range: ${SO_FAR}, step: "30m") {
      window { timestamps coverage }
      items { component { namespace workloadKind workload }
        cpu { usageCores { values(by: MAX) } limitCores { values(by: MAX) } } memory { workingSetBytes { values(by: MAX) } } } }`);
    const expected = metrics.items.flatMap(({ component, cpu, memory }) =>
      metrics.window.timestamps.map((time, step) => ({
        time,
        cluster: 'prod',
        ...component,
        cpuUsageCoresMax: cpu.usageCores.values[step],
        cpuLimitCoresMax: cpu.limitCores.values[step],
        memoryWorkingSetBytesMax: memory.workingSetBytes.values[step],
        coverage: metrics.window.coverage[step],
        label_team: expect.any(String),
      })),
    );
    const measured = (all) => all.filter((row) => row.memoryWorkingSetBytesMax !== null);
    expect(measured(rows)).toEqual(measured(expected));
    expect(measured(rows).filter((row) => row.cpuLimitCoresMax === null).length).toBeGreaterThan(10);
  });

  test('has every declared metric of the level unless some are named', async () => {
    const [row] = await table(`metrics.csv?cluster=${prod.id}&level=NODE`);
    const declared = resources.flatMap((resource) =>
      resource.series
        .filter((field) => resource.levelsOf(field).includes('NODE'))
        .map(({ name }) => resource.name + name),
    );
    expect(Object.keys(row).join().toLowerCase()).toBe(
      `time,cluster,node,${declared},coverage,label_team`.toLowerCase(),
    );
  });

  test('goes past the largest page, named or ranked', async () => {
    const path = `metrics.csv?cluster=${crowded.id}&level=POD&metric=MEMORY_WORKING_SET_BYTES&summary=true`;
    const sizes = Array.from({ length: CROWD }, (_, index) => 1000 + index);
    const sizesIn = async (query) => (await table(path + query)).map((row) => row.memoryWorkingSetBytes);
    expect((await sizesIn('')).sort()).toEqual(sizes);
    expect(await sizesIn('&rankBy=MEMORY_WORKING_SET_BYTES&descending=false')).toEqual(sizes);
  });

  test('goes past the longest series, from the first step that has a round to the present one', async () => {
    const rows = await table(
      'metrics.csv?cluster=old&level=NODE&step=10m&start=1970-01-01T00:00:00Z&end=9000-01-01T00:00:00+01:00',
    );
    expect(rows.map(({ time }) => Date.parse(time))).toEqual(
      Array.from({ length: 80 * 144 + 1 }, (_, step) => OLD_ROUNDS[0] + step * 10 * MINUTE),
    );
    expect(
      rows.filter((row) => row.cpuUsageCores === 1).map((row) => [Date.parse(row.time), row.coverage]),
    ).toEqual(OLD_ROUNDS.map((time) => [time, 1]));
  });

  test("a top list is GraphQL's, across clusters", async () => {
    const rows = await table(
      'metrics.csv?level=NAMESPACE&metric=CPU_USAGE_CORES&rankBy=CPU_USAGE_CORES&rankStatistic=MAX&first=3&last=2h&summary=true&by=AVERAGE,MAX',
    );
    const { top } = await fleet.app.query(`{
      top(level: NAMESPACE, rankBy: { metric: CPU_USAGE_CORES, by: MAX }, first: 3, range: { last: "2h" }) {
        window { start end } component { namespace } cpu { usageCores { cpuUsageCoresAverage: average cpuUsageCoresMax: max } } } }`);
    expect(rows).toMatchObject(
      top.map((item) => ({ ...item.window, ...item.component, ...item.cpu.usageCores })),
    );
    expect(rows.map(({ cluster }) => cluster)).toEqual([`'${FORMULA}`, 'prod', 'prod']);
  });

  test('has a row for each filesystem, if asked', async () => {
    const rows = await table(
      'metrics.csv?clusterSelector=env%3Dprod&level=NODE&metric=STORAGE_USED_BYTES&devices=true&summary=true&first=1',
    );
    const { metrics } = await prod.get(
      'metrics(level: NODE, first: 1) { items { storage { filesystems { usedBytes { average } } } } }',
    );
    const [fs, images] = metrics.items[0].storage.filesystems.map(({ usedBytes }) => usedBytes.average);
    expect(rows.map((row) => [row.device, row.storageUsedBytes])).toEqual([
      ['fs', fs],
      ['imageFs', images],
    ]);
  });

  test('names stay text in a spreadsheet', async () => {
    const response = await download(
      fleet.app,
      '/export/metrics.csv?level=POD&name=-pod7&metric=CPU_USAGE_CORES',
    );
    expect(response.headers.get('content-type')).toBe('text/csv; charset=utf-8');
    expect(await response.text()).toContain(`,"'=1+1;@SUM(A1), ""so""",shop,Pod,'-pod7,a,'-pod7,`);
  });

  test('reads the pods of a node together, and still lists them by name', async () => {
    const nodes = [...'abcd'];
    const pods = Array.from({ length: 240 }, (_, index) => ({
      name: `pod${100 + index}`,
      node: nodes[index % 4],
      memory: 1000 + index,
    }));
    const spread = await clusterWithPast(fleet, { name: 'spread', nodes, podsAt: () => pods });
    await spread.live(END - 10 * MINUTE, END, 10 * MINUTE);
    const reads = jest.spyOn(fleet.app.nest.get(SeriesReader), 'read');
    const rows = await table('metrics.csv?cluster=spread&level=POD&summary=true');
    expect(
      rows.map(({ pod, node, memoryWorkingSetBytes }) => ({
        name: pod,
        node,
        memory: memoryWorkingSetBytes,
      })),
    ).toEqual(pods);
    const shardCounts = reads.mock.calls.map(
      ([, , requests]) => new Set(requests.map(({ component }) => component.shard)).size,
    );
    expect(Math.max(...shardCounts)).toBeLessThan(nodes.length);
  });

  test('with no match it is a header alone', async () => {
    const response = await download(
      fleet.app,
      '/export/metrics.csv?level=NODE&node=none&metric=CPU_USAGE_CORES&pod=',
    );
    expect(await response.text()).toBe('time,cluster,node,cpuUsageCores,coverage,label_team\n');
  });
});

describe('a long download', () => {
  /** It takes over thirty reads, in batches of one for each resource. */
  const LONG = '/export/metrics.csv?level=POD';
  const firstReadOf = (batch) => (batch - 1) * resources.length + 1;

  /** Runs `then` in place of each read from the nth on. */
  function fromRead(nth, then) {
    const reader = fleet.app.nest.get(SeriesReader);
    const read = reader.read.bind(reader);
    const spy = jest.spyOn(reader, 'read');
    return spy.mockImplementation((...args) =>
      spy.mock.calls.length < nth ? read(...args) : then(() => read(...args)),
    );
  }

  const damage = () => Promise.reject(new DamagedDataError('a test'));

  test('is an error reply if it fails before any row', async () => {
    fromRead(1, damage);
    const response = await download(fleet.app, LONG);
    expect([response.status, (await response.json()).errors[0].extensions.code]).toEqual([
      500,
      'DATA_DAMAGED',
    ]);
  });

  test('breaks off if it fails later', async () => {
    let begun;
    const headersArrived = new Promise((resolve) => (begun = resolve));
    fromRead(firstReadOf(2), () => headersArrived.then(damage));
    // With every statistic, each read fills a batch of rows.
    const path =
      '/export/metrics.csv?cluster=old&level=NODE&step=10m&last=80d&by=AVERAGE,MIN,MAX,LATEST,TOTAL';
    const response = await download(fleet.app, path, { headers: { 'accept-encoding': 'identity' } });
    begun();
    expect(response.status).toBe(200);
    await expect(response.text()).rejects.toThrow('terminated');
    expect(fleet.app.logged.at(-1).message).toBe('An export failed partway');
  });

  test('reads no further once the caller has left', async () => {
    const leaving = new AbortController();
    const logged = fleet.app.logged.length;
    const spy = fromRead(firstReadOf(3), async (read) => {
      leaving.abort();
      await sleep(50);
      return read();
    });
    await expect(
      download(fleet.app, LONG, { signal: leaving.signal }).then((reply) => reply.text()),
    ).rejects.toThrow('abort');
    await eventually(async () => {
      const reads = spy.mock.calls.length;
      await sleep(200);
      return reads === spy.mock.calls.length;
    });
    expect(spy.mock.calls.length).toBeLessThanOrEqual(4 * resources.length);
    expect(fleet.app.logged.slice(logged)).toEqual([]);
  });
});

test("usage has GraphQL's rows, and no total", async () => {
  const rows = await table(
    'usage.csv?groupBy=cluster,namespace&period=day&last=1h&timeZone=Europe/Berlin&coreHour=0.03&clusterSelector=env',
  );
  const fields = Object.keys(rows[0]).slice(4);
  const { usage } = await fleet.app.query(`{
    usage(groupBy: [CLUSTER, NAMESPACE], period: DAY, range: { last: "1h" }, timeZone: "Europe/Berlin",
          prices: { coreHour: 0.03 }, clusterSelector: "env") {
      periods { period: name start end coverage rows { ${fields} } } } }`);
  expect(rows).toEqual(
    usage.periods.flatMap(({ rows, ...period }) => rows.map((row) => ({ ...period, ...row }))),
  );
  const { __type } = await fleet.app.query('{ __type(name: "UsageRow") { fields { name } } }');
  expect(fields.sort()).toEqual(__type.fields.map(({ name }) => name).sort());
});

test("recommendations are GraphQL's, and what is lacking is a negative number", async () => {
  const rows = await table('recommendations.csv?cluster=prod&atRisk=true&history=1d');
  const { recommendations } = await prod.get(`recommendations(atRisk: true, history: "1d") { items {
    workload { name } container reason risks freedCpuCores freedMemoryBytes requests { cpuCores memoryBytes } } }`);
  expect(rows).toMatchObject(
    recommendations.items.map(({ workload, requests, risks, ...others }) => ({
      ...others,
      workload: workload.name,
      risks: risks.join(' '),
      requestCpuCores: requests?.cpuCores ?? null,
      requestMemoryBytes: requests?.memoryBytes ?? null,
    })),
  );
  expect(rows.some((row) => row.freedCpuCores < 0 || row.freedMemoryBytes < 0)).toBe(true);
});

test("the recommendations' columns add up to GraphQL's totals", async () => {
  const rows = await table('recommendations.csv?cluster=prod');
  const sum = (column) =>
    expect.closeTo(
      rows.reduce((total, row) => total + row[column], 0),
      6,
    );
  const { recommendations } = await prod.get(
    'recommendations { neededCpuCores netCpuCores neededMemoryBytes netMemoryBytes }',
  );
  expect(recommendations).toEqual({
    neededCpuCores: sum('neededCpuCores'),
    netCpuCores: sum('freedCpuCores'),
    neededMemoryBytes: sum('neededMemoryBytes'),
    netMemoryBytes: sum('freedMemoryBytes'),
  });
});

test.each([
  ['metrics.csv', 'level is required'],
  ['metrics.csv?level=POD&namspace=shop', 'There is no parameter namspace; there are cluster,'],
  ['metrics.csv?level=POD&metric=CPU', 'metric must be one of CPU_USAGE_CORES,'],
  ['metrics.csv?level=POD&level=NODE', 'level may be given only once'],
  ['metrics.csv?level=POD&cluster=none', 'No cluster has that name or id'],
  ['metrics.csv?level=POD&cluster=prod&clusterSelector=env', 'either cluster or clusterSelector'],
  ['metrics.csv?level=NODE&namespace=shop', 'namespace makes no sense for level NODE'],
  ['metrics.csv?level=POD&name=%00', 'name must be one line'],
  ['metrics.csv?level=POD&labelSelector=a%3D(', 'labelSelector:'],
  [`metrics.csv?level=POD&last=1h&${since}`, 'either last or start'],
  ['metrics.csv?level=POD&start=yesterday', 'start must be an RFC 3339 time'],
  ['metrics.csv?level=POD&step=5', 'step must be a number with a unit'],
  ['metrics.csv?level=POD&first=-1', 'first must be a whole number'],
  ['metrics.csv?level=POD&descending=false', 'need rankBy'],
  ['metrics.csv?level=POD&devices=true', 'devices needs metrics'],
  ['metrics.csv?level=POD&others=true', 'others needs one metric'],
  [
    'metrics.csv?level=POD&others=true&metric=CPU_USAGE_CORES&rankBy=CPU_USAGE_CORES&summary=true',
    'others cannot be used',
  ],
  ['usage.csv?coreHour=1,5', 'coreHour must be a number'],
  ['usage.csv?timeZone=Mars', 'timeZone'],
  ['recommendations.csv?atRisk=perhaps', 'atRisk must be true or false'],
])('%s is refused', async (path, cause) => {
  const response = await download(fleet.app, `/export/${path}`);
  expect([response.status, (await response.json()).errors[0].message]).toEqual([
    400,
    expect.stringContaining(cause),
  ]);
});

test.each([
  'export/metrics.csv?level=POD',
  'EXPORT/usage.csv',
  'export/recommendations.csv',
  'prometheus/prod',
])('/%s needs the key', async (path) => expect((await fetch(`${fleet.app.url}/${path}`)).status).toBe(401));

describe('the examples in the manual', () => {
  /** With Grafana's macros filled in as Infinity does. */
  const read = (page) =>
    readFileSync(`docs/${page}.md`, 'utf8')
      .replaceAll('${__timeFrom:date:iso}', iso(0))
      .replaceAll('${__timeTo:date:iso}', iso(220));
  const guides = read('guides/building-a-frontend') + read('guides/grafana');
  const found = (text, pattern) => [...text.matchAll(pattern)].map(([, example]) => example);

  /** The paths in an answer that hold nothing: a null, an empty list, or a list of nothing but such items. */
  function blanks(value, path = '') {
    if (value === null || value.length === 0) return [path];
    if (Array.isArray(value))
      return value.some((item) => blanks(item).length === 0) ? [] : blanks(value[0], `${path}[]`);
    return typeof value === 'object'
      ? Object.keys(value).flatMap((key) => blanks(value[key], `${path}.${key}`))
      : [];
  }

  test.each(found(guides, /```graphql\n([^]*?)```/g))('GraphQL %#', async (example) => {
    expect(blanks(await fleet.app.query(example))).toEqual([]);
  });

  test.each(found(guides + read('reference/exporting'), /\/export\/(\w+\.csv\?[^\s"'`]+)/g))(
    '%s',
    async (path) => {
      expect((await table(path)).length).toBeGreaterThan(0);
    },
  );
});
