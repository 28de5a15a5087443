import { beforeAll, expect, test } from '@jest/globals';
import { RequestBudget } from '#platform/api';
import { ADMIN_KEY } from '../support/app.js';
import { cells, useOperator } from '../support/cli.js';
import { download } from '../support/exports.js';
import { eventually, useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { simulatedPast } from '../support/simulated-past.js';

const startFleet = useFleets();
const operator = useOperator();
const START = T0 / 1000;
const MEMORY = 'container_memory_working_set_bytes';
/** This takes many seconds. */
const SLOW = { query: 'count_over_time((quantile_over_time(0.5, vector(time() % 977)[1d:1s]))[1d:1s])' };
let fleet, prod;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  const span = { start: T0, end: T0 + 3 * MINUTE, intervalMs: MINUTE };
  prod = await simulatedPast(fleet, { name: 'prod', seed: 1, nodes: 2 }, span);
  await simulatedPast(fleet, { name: 'test', seed: 2, nodes: 1 }, span);
});

const send = (path, parameters = {}, init = {}) =>
  download(fleet.app, `/api/v1/${path}?${new URLSearchParams(parameters)}`, init);
const ask = async (...request) => (await send(...request)).json();
const dataOf = async (...request) => (await ask(...request)).data;

test("Grafana's health check works by GET and by POST", async () => {
  const form = { query: '1+1', time: '4' };
  const answer = { status: 'success', data: { resultType: 'scalar', result: [4, '2'] } };
  expect(await ask('query', form)).toEqual(answer);
  expect(await ask('query', {}, { method: 'POST', body: new URLSearchParams(form) })).toEqual(answer);
  expect(await dataOf('status/buildinfo')).toMatchObject({ version: '3.0.0' });
  expect(await dataOf('status/buildinfo')).not.toHaveProperty('features');
  expect(await dataOf('rules')).toEqual({ groups: [] });
  expect(await dataOf('query_exemplars', { query: 'up' })).toEqual([]);
  expect(await dataOf('metadata', { metric: MEMORY })).toEqual({
    [MEMORY]: [{ type: 'gauge', help: expect.any(String), unit: '' }],
  });
});

test.each([
  ['0.1', '0.1'],
  ['-0', '-0'],
  ['1e-7', '1e-07'],
  ['1e21', '1e+21'],
  ['1/0', '+Inf'],
  ['0/0', 'NaN'],
])('the value %s is written as %s', async (number, text) => {
  const query = `vector(${number})`;
  expect((await dataOf('query', { query, time: 1.5 })).result).toEqual([{ metric: {}, value: [1.5, text] }]);
  const { result } = await dataOf('query_range', { query, start: 0, end: 60, step: '1m' });
  expect(result).toEqual([{ metric: {}, values: [0, 60].map((time) => [time, text]) }]);
});

test.each([
  '1767225600.25',
  '2026-01-01T00:00:00.250000000Z',
  '2026-01-01T02:00:00.25+02:00',
  '2026-01-01T02:00:00.25 02:00',
])('the time %s is understood', async (time) =>
  expect((await dataOf('query', { query: 'time()', time })).result[1]).toBe('1767225600.25'),
);

test.each([
  ['query', { query: 'sum(' }, 400, 'bad_data', 'parse error'],
  ['query', { query: '1', time: 'noon' }, 400, 'bad_data', '"time"'],
  ['query', { query: '1', limit: '-1' }, 400, 'bad_data', '"limit"'],
  ['query', { query: `${MEMORY} + on () ${MEMORY}` }, 422, 'execution', 'duplicate series'],
  ['query', { ...SLOW, timeout: '20ms' }, 503, 'timeout', 'timed out'],
  ['query_range', { query: '1', start: 2, end: 1, step: 1 }, 400, 'bad_data', '"end"'],
  ['query_range', { query: '1', start: 1, end: 2, step: 0 }, 400, 'bad_data', '"step"'],
  ['query_range', { query: '1', start: 0, end: 20_000, step: 1 }, 400, 'bad_data', '11,000'],
  ['series', {}, 400, 'bad_data', 'match[]'],
  ['targets', {}, 404, 'not_found', 'does not serve'],
])('%s with %j is refused', async (path, parameters, status, errorType, text) => {
  const reply = await send(path, parameters);
  expect([reply.status, await reply.json()]).toEqual([
    status,
    { status: 'error', errorType, error: expect.stringContaining(text) },
  ]);
});

test('a body over the limit is refused', async () => {
  const body = new URLSearchParams({ query: '1'.repeat(2 ** 20) });
  expect((await send('query', {}, { method: 'POST', body })).status).toBe(413);
});

test('a key works as a basic-auth password, but only here', async () => {
  const as = (password) => ({ headers: { authorization: `Basic ${btoa(`grafana:${password}`)}` } });
  expect((await send('labels', {}, as(ADMIN_KEY))).status).toBe(200);
  expect((await download(fleet.app, '/prometheus/prod', as(ADMIN_KEY))).status).toBe(401);
  for (const refused of [as('wrong'), as(''), { headers: { authorization: '' } }]) {
    const reply = await send('labels', {}, refused);
    expect([reply.status, (await reply.json()).errorType]).toEqual([401, 'unauthorized']);
  }
});

test('a limited key sees only its own series and label values', async () => {
  const { secret } = await createKey(fleet, {
    name: 'team',
    clusterIds: [prod.id],
    namespaces: ['kube-system'],
  });
  const init = { headers: { authorization: `Bearer ${secret}` } };
  expect(await dataOf('label/cluster/values')).toEqual(['prod', 'test']);
  expect(await dataOf('label/cluster/values', {}, init)).toEqual(['prod']);
  expect(await dataOf('label/namespace/values', {}, init)).toEqual(['kube-system']);

  // The health of collection is about the whole cluster, and any of its keys may see it.
  const everything = '{__name__=~".+", __name__!~"up|kubetide_collection_.*"}';
  const { result } = await dataOf('query', { query: `count by (cluster, namespace) (${everything})` }, init);
  expect(result.map(({ metric }) => metric)).toEqual([{ cluster: 'prod', namespace: 'kube-system' }]);
  const series = await dataOf('series', { 'match[]': everything }, init);
  expect(new Set(series.map(({ cluster, namespace }) => `${cluster}/${namespace}`))).toEqual(
    new Set(['prod/kube-system']),
  );
});

test('several selectors are joined, and `limit` cuts a reply with a warning', async () => {
  const selectors = ['prod', 'test', 'prod'].map((cluster) => [
    'match[]',
    `machine_cpu_cores{cluster="${cluster}"}`,
  ]);
  const nodes = (await dataOf('query', { query: 'machine_cpu_cores' })).result;
  expect(await dataOf('series', selectors)).toHaveLength(nodes.length);
  const warnings = ['results truncated due to limit'];
  expect(await ask('label/cluster/values', { limit: 1 })).toEqual({
    status: 'success',
    data: ['prod'],
    warnings,
  });
  expect(await ask('query', { query: MEMORY, limit: 1 })).toMatchObject({ data: { result: [{}] }, warnings });
});

test('a large reply arrives whole and compressed', async () => {
  const reply = await send('query_range', { query: MEMORY, start: START, end: START + 180, step: 0.5 });
  expect(reply.headers.get('content-encoding')).toBe('gzip');
  const text = await reply.text();
  expect(text.length).toBeGreaterThan(2 ** 18);
  expect(JSON.parse(text).data.result).toHaveLength((await dataOf('series', { 'match[]': MEMORY })).length);
});

test('the command prints a table, and names a mistake', async () => {
  operator.runsServerAt(fleet.app.url);
  const { stdout } = await operator.run(['promql', 'group by (cluster) (machine_cpu_cores)']);
  expect(cells(stdout).sort()).toEqual([
    ['CLUSTER', 'VALUE'],
    ['prod', '1'],
    ['test', '1'],
  ]);
  expect(await operator.json('promql 1/4 --time 60')).toEqual([
    { time: '1970-01-01T00:01:00.000Z', value: 0.25 },
  ]);
  expect(await operator.run('promql sum(')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('parse error'),
  });
});

test('a slow query lets others run, and stops when its client leaves', async () => {
  const budget = fleet.app.nest.get(RequestBudget);
  const before = budget.stopped.client_left;
  const client = new AbortController();
  const slow = send('query', SLOW, { signal: client.signal }).catch(({ name }) => name);
  for (let count = 0; count < 5; count++) expect((await ask('query', { query: '1' })).status).toBe('success');
  client.abort();
  expect(await slow).toBe('AbortError');
  await eventually(() => budget.stopped.client_left > before);
  expect(fleet.app.logged.filter(({ level }) => level === 'error')).toEqual([]);
});
