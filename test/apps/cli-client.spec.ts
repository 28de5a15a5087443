import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import http, { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { buildSchema, parse, validate } from 'graphql';
import * as operations from '../../apps/cli/src/api/operations.js';
import { ApiClient } from '../../apps/cli/src/api/api-client.js';
import { metricColumnsFor, rankingBy } from '../../apps/cli/src/top/metric-columns.js';
import { getCurrentRound, metricsPage } from '../../apps/cli/src/top/operations.js';
import { ADMIN_KEY } from '../support/app.js';
import { BIN, environment, runBuilt, startBuilt } from '../support/built-server.js';
import { useOperator } from '../support/cli.js';
import { sendJson } from '../support/fake-api-server.js';

const operator = useOperator();
const oneLine = (pattern) => expect.stringMatching(new RegExp(`^kubetide: .*${pattern}.*\\n$`));
let server, url, requests, answer;

function listing(...names) {
  const collection = {
    state: 'FAILING',
    lastSuccessAt: null,
    nodesCollected: 0,
    nodesFailed: 1,
    warnings: [],
  };
  const clusters = names.map((name) => ({
    ...{ id: '1', name, server: 'https://a', source: 'API_PROXY', labels: [] },
    collection: { ...collection, problems: [{ node: name, message: name }] },
  }));
  return (response) => sendJson(response, { data: { clusters, cluster: clusters[0] } });
}

beforeEach(async () => {
  requests = [];
  answer = listing();
  server = createServer((request, response) => {
    requests.push([request.url, request.headers.authorization]);
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}`;
  operator.runsServerAt(url);
});

afterEach(() => {
  jest.restoreAllMocks();
  server.close().closeAllConnections();
});

test('every operation and ranking is valid in the schema', () => {
  const schema = buildSchema(readFileSync('schema.graphql', 'utf8'));
  const figures = [
    metricColumnsFor('NODE', false),
    metricColumnsFor('POD', false),
    metricColumnsFor('POD', true),
  ];
  for (const { query } of [
    ...Object.values(operations),
    getCurrentRound,
    ...figures.map((columns) => metricsPage(columns)),
  ])
    expect(validate(schema, parse(query))).toEqual([]);
  for (const { metric, by } of figures.flat().map(rankingBy)) {
    const query = `{ top(level: POD, rankBy: { metric: ${metric}, by: ${by} }) { __typename } }`;
    expect(validate(schema, parse(query))).toEqual([]);
  }
});

describe('finding the server', () => {
  const env = { KUBETIDE_ADMIN_KEY: 'key-from-the-environment' };

  test('the variable wins over the key file, and a URL may have a path', async () => {
    await operator.run('cluster list');
    await operator.run(`cluster list --url ${url}/graphql`);
    await operator.run('cluster list', { env: { ...env, KUBETIDE_URL: `${url}/tide/` } });
    expect(requests).toEqual([
      ['/graphql', `Bearer ${ADMIN_KEY}`],
      ['/graphql', `Bearer ${ADMIN_KEY}`],
      ['/tide/graphql', `Bearer ${env.KUBETIDE_ADMIN_KEY}`],
    ]);
  });

  test('the key file is not sent to another server, even on loopback', async () => {
    operator.runsServerAt(`${url}/local`);
    expect(await operator.run(`cluster list --url ${url}`)).toMatchObject({
      code: 3,
      stderr: oneLine('Set KUBETIDE_ADMIN_KEY'),
    });
    expect(requests).toEqual([]);
  });

  test('plain HTTP to another host needs --allow-http', async () => {
    const { request } = http;
    const spy = jest.spyOn(http, 'request').mockImplementation((_url, ...rest) => request(url, ...rest));
    const args = 'cluster list --url http://127.0.0.1.kubetide.invalid';
    expect(await operator.run(args, { env })).toMatchObject({ code: 2, stderr: oneLine('--allow-http') });
    expect(spy).not.toHaveBeenCalled();
    expect((await operator.run(`${args} --allow-http`, { env })).code).toBe(0);
  });

  test('the address that a dead server left is not used', async () => {
    operator.write('data/server.json', JSON.stringify({ url, pid: spawnSync('true').pid }));
    expect(await operator.run('top pods')).toMatchObject({
      code: 3,
      stderr: oneLine('No server.*kubetide serve'),
    });
    expect(requests).toEqual([]);
  });

  test.each([
    [401, 'refused the key in .*admin.key'],
    [307, 'redirect, which is not followed'],
    [502, 'did not answer as kubetide does \\(HTTP 502\\)'],
  ])('HTTP %i is one line with the remedy', async (status, message) => {
    answer = (response) => response.writeHead(status, { location: `${url}/elsewhere` }).end('<html>');
    expect(await operator.run('top pods')).toEqual({ code: 3, stdout: '', stderr: oneLine(message) });
    expect(requests).toHaveLength(1);
  });

  test('so is a closed port', async () => {
    await once(server.close(), 'close');
    expect(await operator.run('top pods')).toMatchObject({
      code: 3,
      stderr: oneLine('refused.*kubetide serve'),
    });
  });

  test('secrets stay out of messages', async () => {
    const inUrl = await operator.run(`top pods --url ${url.replace('//', '//me:hunter2@')}`);
    const inKey = await operator.run('top pods', { env: { KUBETIDE_ADMIN_KEY: 'hunter2\nx' } });
    expect([inUrl.code, inKey.code]).toEqual([2, 3]);
    expect(inUrl.stderr + inKey.stderr).not.toContain('hunter2');

    answer = (response) =>
      sendJson(response, { errors: [{ message: `Got "hunter2" from ${ADMIN_KEY}` }] }, 400);
    const api = new ApiClient({ url, key: ADMIN_KEY });
    await expect(api.run(operations.testConnection, { connection: { token: 'hunter2' } })).rejects.toThrow(
      'Got "[redacted]" from [redacted]',
    );
  });
});

describe('text from a server', () => {
  const STEERING = 'a\x1b[2J\x9b1m\u202e\x7f\u{e0041}\r\nb';

  test.each([
    'cluster list',
    'cluster list -o csv',
    'cluster list -o json',
    'cluster test',
    'cluster remove a',
    'top pods',
  ])('cannot steer the terminal in %s', async (args) => {
    answer = listing(STEERING);
    const { stdout, stderr } = await operator.run(args);
    expect(stdout + stderr).toContain('[2J');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  });

  test('keeps its value in JSON', async () => {
    answer = listing(STEERING);
    expect(await operator.json('cluster list')).toMatchObject([{ name: STEERING }]);
  });

  test('is no formula in CSV', async () => {
    answer = listing('=1+1', '\u200b @SUM(A1)', 'a;=1');
    const { stdout } = await operator.run('cluster list -o csv --no-headers');
    expect(stdout.match(/^[^,]+/gm)).toEqual(["'=1+1", "'@SUM(A1)", '"a;=1"']);
  });
});

describe('the built command', () => {
  test('finds a server on any port, until it stops', async () => {
    const built = await startBuilt({ ...operator.env, KUBETIDE_DATA_DIR: join(operator.home, 'built') });
    const list = () =>
      runBuilt(['cluster', 'list', '--data-dir', join(operator.home, 'built')], operator.env);
    expect(await list().finally(() => built.stop())).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('No cluster is registered'),
    });
    expect(existsSync(join(operator.home, 'built/server.json'))).toBe(false);
    expect((await list()).code).toBe(3);
  }, 120_000);

  test('is quiet when its reader leaves', async () => {
    answer = listing('a');
    const child = spawn(process.execPath, [BIN, 'cluster', 'list', '-o', 'json'], {
      env: environment(operator.env),
    });
    child.stdout.destroy();
    const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  });

  test('loads no heavy module for top', async () => {
    const { code, stderr } = await runBuilt(['top', 'pods'], { ...operator.env, NODE_DEBUG: 'esm' });
    const packages = new Set(stderr.match(/(?<=node_modules\/)[^/]+/g));
    expect(code).toBe(0);
    expect(packages).toContain('commander');
    expect(['@nestjs', '@kubernetes', 'pino'].filter((name) => packages.has(name))).toEqual([]);
  });
});
