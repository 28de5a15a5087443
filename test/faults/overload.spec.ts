import { request as httpRequest } from 'node:http';
import { expect, test } from '@jest/globals';
import { eventually } from '../support/fleet.js';
import { times } from '../support/large-queries.js';
import { MINUTE } from '../support/manual-clock.js';
import { signedInSocket } from '../support/socket-client.js';
import { report, tally } from './support/report.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();
const HEAP_MIB = 1024;
/** Nearly a million points, which is within the limits on one reply. Eight of these need twice the heap. */
const LARGE = `{ cluster(name: "prod") { metrics(level: CONTAINER, first: 650, range: { last: "1439m" }, step: "1m") {
  items { cpu { usageCores { points { time value } } } } } } }`;
const RANKINGS = `{ cluster(name: "prod") { ${times(
  150,
  (n) =>
    `a${n}: metrics(level: CONTAINER, range: { last: "${60 + n}m" }, rankBy: { metric: MEMORY_RSS_BYTES }) { totalCount }`,
)} } }`;
const SMALL = '{ cluster(name: "prod") { totals { cpu { usageCores { latest } } } } }';
const CSV = '/export/metrics.csv?level=CONTAINER&last=1d&step=1m';

const many = (count, make) => Promise.all(Array.from({ length: count }, make));

test("a viewer's overload loses no node, locks nobody out, and stays within the heap", async () => {
  const rig = createRig({
    intervalMs: MINUTE,
    settings: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` },
  });
  await rig.start();
  await rig.addCluster('prod', {
    nodes: 100,
    podsPerNode: 7,
    podLife: 10_000,
    nodeLife: 10_000,
    appLife: 10_000,
    oomKillShare: 0,
  });
  await rig.rounds(3);
  const { secret } = (
    await rig.client.query('mutation { apiKeyCreate(input: { name: "viewer", role: VIEWER }) { secret } }')
  ).apiKeyCreate;
  const headers = { authorization: `Bearer ${secret}`, 'content-type': 'application/json' };

  /** A refusal must have its code, and say when to try again. */
  async function outcomeOf(response) {
    const text = await response.text();
    if (response.status === 200) return text.startsWith('{"errors"') ? text.slice(0, 200) : 'answered';
    expect([response.status, response.headers.get('retry-after')]).toEqual([429, '5']);
    return JSON.parse(text).errors[0].extensions.code;
  }
  const ask = (query, signal = undefined) =>
    fetch(`${rig.url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }), signal }).then(
      outcomeOf,
    );
  const download = (path) => fetch(rig.url + path, { headers }).then(outcomeOf);

  async function askOverSocket() {
    const client = await signedInSocket(rig.url, secret);
    client.start(LARGE);
    const reply = await eventually(() => client.messages.find(({ id }) => id), { timeoutMs: 90_000 });
    client.socket.terminate();
    return reply.type === 'next' ? 'answered' : reply.payload[0].extensions.code;
  }

  const unread = [];
  const askAndNeverRead = () =>
    new Promise((resolve, reject) => {
      const request = httpRequest(`${rig.url}/graphql`, { method: 'POST', headers });
      request.on('response', ({ statusCode }) => resolve(statusCode === 200 ? 'answered' : 'SERVER_BUSY'));
      unread.push(request.on('error', reject).end(JSON.stringify({ query: LARGE })));
    });

  async function isIdle() {
    const text = await (await fetch(`${rig.url}/metrics`, { headers })).text();
    const figures = [...text.matchAll(/^kubetide_server_request_budget_(?:used|waiting)\S+ (\S+)$/gm)];
    return figures.length > 0 && figures.every(([, figure]) => figure === '0');
  }

  const loads = {
    'large queries': () => many(8, () => ask(LARGE)),
    'large queries over WebSockets': () => many(8, askOverSocket),
    'replies that are never read': () => many(8, askAndNeverRead),
    'clients that leave': () => many(30, () => ask(LARGE, AbortSignal.timeout(500)).catch(() => 'left')),
    'many rankings in each query': () => many(4, () => ask(RANKINGS)),
    'exports and scrapes': () => many(16, (_, index) => download(index % 2 ? CSV : '/prometheus/prod')),
    'small queries': () => many(500, () => ask(SMALL)),
  };
  const seen = {};
  for (const [name, load] of Object.entries(loads)) {
    // The round, and the admin's queries that check it, run while the load does.
    const [outcomes] = await Promise.all([load(), rig.expectRecovery()]);
    seen[name] = tally(outcomes);
    expect(outcomes.filter((outcome) => !['answered', 'SERVER_BUSY', 'left'].includes(outcome))).toEqual([]);
    for (const request of unread.splice(0)) request.destroy();
    await eventually(isIdle, { everyMs: 100 });
  }

  expect(seen['large queries'].answered).toBeGreaterThan(0);
  expect(rig.server.output).not.toMatch(/"level":(50|"error")/);
  const { heapUsed } = await rig.server.tell('memory');
  expect(heapUsed).toBeLessThan((HEAP_MIB / 4) * 2 ** 20);
  report('Overload', { ...seen, heapMibAfterwards: Math.round(heapUsed / 2 ** 20) });
}, 600_000);
