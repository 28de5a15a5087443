import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import {
  FakeApiServer,
  sendJson,
  sendStatus,
  statusObject,
  watchLine,
} from '../../../../../test/support/fake-api-server.js';
import { Backoff } from './backoff.js';
import { kinds } from '../objects/kinds.js';
import { KubeClient } from '../client/kube-client.js';
import { listEach } from './list-each.js';
import { listPages } from './list-pages.js';
import { WatchedList } from './watched-list.js';

const HOUR = 3_600_000;
const QUICK = { initialMs: 1, maxMs: 5, deniedMs: 5 };
const SLOW = { initialMs: HOUR, maxMs: HOUR, deniedMs: HOUR };
const WATCH = /watch=true/;
let api, client, list, removed, interruptions;

const pod = (name, note = name, uid = undefined) => ({
  kind: 'Pod',
  metadata: { namespace: 'ns', name, uid },
  note,
});
const listRequests = () => api.requests.filter(({ query }) => !query.watch);
const watchRequests = () => api.requests.filter(({ query }) => query.watch);
const contents = () => Object.fromEntries(list.items);

async function until(condition) {
  for (let tries = 0; tries < 5000 && !condition(); tries++) await sleep(5);
  expect(condition()).toBeTruthy();
}

function interceptOnce(pattern, handler) {
  const undo = api.intercept(pattern, (request, response, proceed) => {
    undo();
    return handler(response, proceed);
  });
}

async function start(options = {}) {
  list = new WatchedList({
    client,
    kind: kinds.Pod,
    trim: ({ note }) => note,
    onRemoved: (item) => removed.push(item),
    onInterrupted: () => interruptions++,
    backoff: QUICK,
    ...options,
  });
  list.start();
  await list.attempted;
}

async function startWatching(options) {
  await start(options);
  await until(() => api.openWatches === 1);
}

beforeEach(async () => {
  api = await FakeApiServer.start();
  client = new KubeClient(api.connection);
  [list, removed, interruptions] = [undefined, [], 0];
  api.apply(pod('a'));
});

afterEach(async () => {
  await list?.stop();
  client.close();
  await api.stop();
});

describe('listEach', () => {
  const names = Array.from({ length: 20_500 }, (_, index) => `pod-${index}`);

  /** Lists the pods from a server that fails for pages above `maxLimit`. Returns the limits that were asked for. */
  async function limitsAsked({ count = names.length, maxLimit = Infinity }) {
    api.intercept(/pods/, (request, response) => {
      const query = new URL(request.url, api.url).searchParams;
      const [start, limit] = [Number(query.get('continue')), Number(query.get('limit'))];
      if (limit > maxLimit) return sendStatus(response, 504, 'too slow');
      const end = Math.min(start + limit, count);
      const metadata = end < count ? { continue: String(end), remainingItemCount: count - end } : {};
      return sendJson(response, { metadata, items: names.slice(start, end).map((name) => pod(name)) });
    });
    const seen = [];
    await listEach(client, kinds.Pod.path, { timeoutMs: HOUR }, ({ metadata }) => seen.push(metadata.name));
    expect(seen).toEqual(names.slice(0, count));
    return api.requests.map(({ query }) => Number(query.limit));
  }

  it('keeps the usual page size for a short list', async () => {
    expect(await limitsAsked({ count: 1200 })).toEqual([500, 500, 500]);
  });

  it('asks for the rest of a long list in 20 pages', async () => {
    expect(await limitsAsked({})).toEqual([500, ...Array(20).fill(1000)]);
  });

  it('goes on with the usual page size after a large page fails', async () => {
    expect(await limitsAsked({ maxLimit: 500 })).toEqual([500, 1000, ...Array(40).fill(500)]);
  });
});

describe('listPages', () => {
  async function pages(query) {
    const names = [];
    for await (const { items } of listPages(client, kinds.Pod.path, { query, timeoutMs: HOUR })) {
      names.push(items.map(({ metadata }) => metadata.name));
    }
    return names;
  }

  it('follows continue, with the same selector, through short pages', async () => {
    for (const name of 'bcd') api.apply(pod(name));
    api.objects.maxPageSize = 2;
    expect(await pages({ fieldSelector: 'metadata.name!=b' })).toEqual([['a', 'c'], ['d']]);
  });

  it('goes on past a page with no items', async () => {
    interceptOnce(/pods/, (response) => sendJson(response, { metadata: { continue: 'x' }, items: null }));
    interceptOnce(/continue=x/, (response) => sendJson(response, { items: [null, pod('z')] }));
    expect(await pages()).toEqual([[], ['z']]);
  });

  it.each([
    ['is not a list', { hello: 'world' }],
    ['repeats a page', { metadata: { continue: 'x' }, items: [] }],
  ])('fails when the reply %s', async (_, reply) => {
    api.intercept(/pods/, (_, response) => sendJson(response, reply));
    await expect(pages()).rejects.toMatchObject({ kind: 'malformed' });
  });
});

describe('WatchedList', () => {
  it('lists once and then follows changes', async () => {
    await start();
    expect([list.listed, list.error, contents()]).toEqual([true, null, { 'ns/a': 'a' }]);

    api.apply(pod('b'));
    api.apply(pod('b', 'changed'));
    api.remove('Pod', 'ns', 'a');
    await until(() => removed.length > 0);
    expect([contents(), removed]).toEqual([{ 'ns/b': 'changed' }, ['a']]);
    expect(listRequests()).toHaveLength(1);
  });

  it('keys a kind without namespaces by name', async () => {
    await start({ kind: kinds.Namespace, trim: ({ kind }) => kind });
    expect(contents()).toEqual({ 'kube-system': 'Namespace' });
  });

  it('asks for metadata alone, in lists and watches', async () => {
    await start({ metadataOnly: true, trim: ({ note }) => note ?? 'no note' });
    api.apply(pod('b'));
    await until(() => list.items.size === 2);
    expect(contents()).toEqual({ 'ns/a': 'no note', 'ns/b': 'no note' });
  });

  it('resumes from the last bookmark after a clean end, which is not an interruption', async () => {
    await startWatching();
    const { metadata } = api.apply({ kind: 'Node', metadata: { name: 'elsewhere' } });
    api.sendBookmarks();
    api.endWatches();
    await until(() => watchRequests().length === 2);
    expect(watchRequests()[1].query.resourceVersion).toBe(metadata.resourceVersion);
    expect([listRequests().length, interruptions, contents()]).toEqual([1, 0, { 'ns/a': 'a' }]);
  });

  it('keeps its items through an outage, and catches up without a list', async () => {
    await startWatching();
    await api.stop();
    await until(() => interruptions > 5);
    expect([list.error.kind, list.listed, contents()]).toEqual(['unreachable', true, { 'ns/a': 'a' }]);

    api.apply(pod('b'));
    await api.resume();
    await until(() => list.items.has('ns/b'));
    expect([list.error, listRequests().length]).toEqual([null, 1]);
  });

  it('relists when a watch resumed after a failure ends without an event, as on a restored server', async () => {
    await startWatching();
    interceptOnce(WATCH, (response) => response.end());
    api.dropWatches();
    await until(() => listRequests().length === 2);
    expect(interruptions).toBe(1);
  });

  it('relists after 410, and reports what was deleted or replaced meanwhile', async () => {
    api.apply(pod('b', 'old b', 'uid-1'));
    api.apply(pod('kept'));
    await startWatching();
    api.expireWatches();
    api.remove('Pod', 'ns', 'a');
    api.apply(pod('b', 'new b', 'uid-2'));
    await until(() => removed.length > 0);
    expect([contents(), removed, interruptions]).toEqual([
      { 'ns/b': 'new b', 'ns/kept': 'kept' },
      ['a', 'old b'],
      1,
    ]);
  });

  it('shows the old list until the last page of the new one has come', async () => {
    await startWatching();
    api.objects.maxPageSize = 1;
    const lastPage = new Promise((resolve) => interceptOnce(/continue=/, (_, proceed) => resolve(proceed)));
    api.expireWatches();
    api.apply(pod('a', 'changed'));
    api.apply(pod('b'));

    const sendLastPage = await lastPage;
    expect(contents()).toEqual({ 'ns/a': 'a' });
    sendLastPage();
    await until(() => list.items.size === 2);
    expect(contents()).toEqual({ 'ns/a': 'changed', 'ns/b': 'b' });
  });

  it('starts a list again when its continue token expires', async () => {
    api.apply(pod('b'));
    api.objects.maxPageSize = 1;
    interceptOnce(/continue=/, (_, proceed) => {
      api.remove('Pod', 'ns', 'a');
      api.expireWatches();
      proceed();
    });
    await start();
    await until(() => list.listed);
    expect(contents()).toEqual({ 'ns/b': 'b' });
  });

  it.each([
    ['gone', 'a 410 reply', (response) => sendStatus(response, 410, 'too old')],
    [
      'http',
      'a version that is too large',
      (response) =>
        response.end(watchLine('ERROR', statusObject(504, 'Timeout: Too large resource version: 9'))),
    ],
    ['malformed', 'a line that is not an event', (response) => response.write('<html>\n')],
    ['too-large', 'an endless line', (response) => response.write('x'.repeat(9 * 2 ** 20))],
  ])('fails as %s and relists after %s', async (kind, _, answer) => {
    const failures = [];
    interceptOnce(WATCH, answer);
    await startWatching({ onInterrupted: () => failures.push(list.error.kind) });
    expect([failures, listRequests().length]).toEqual([[kind], 2]);
  });

  it('resumes after any other ERROR event, whose text never shows the token', async () => {
    const messages = [];
    interceptOnce(WATCH, (response) =>
      response.end(watchLine('ERROR', statusObject(500, `bad ${api.token}`))),
    );
    await startWatching({ onInterrupted: () => messages.push(list.error.message) });
    expect(messages).toEqual([expect.stringContaining('(HTTP 500): bad [redacted]')]);
    expect(listRequests()).toHaveLength(1);
  });

  it('gives up on a watch that stays silent past its timeoutSeconds', async () => {
    api.objects.endsWatches = false;
    await start({ timeouts: { watchSeconds: 1, graceMs: 10 }, backoff: SLOW });
    await until(() => list.error);
    expect(list.error).toMatchObject({ kind: 'timeout', message: expect.stringContaining('stalled') });
    expect(watchRequests()[0].query.timeoutSeconds).toBe('1');
    await until(() => api.openWatches === 0);
  });

  it('asks the server to end a watch of pods within 90 s, so that a stall is noticed soon', async () => {
    await startWatching();
    expect(Number(watchRequests()[0].query.timeoutSeconds)).toBeLessThanOrEqual(90);
  });

  it('reads a character that is split across chunks', async () => {
    const line = Buffer.from(watchLine('ADDED', pod('b', '节点')));
    const cut = line.indexOf('节') + 1;
    interceptOnce(WATCH, async (response) => {
      response.write(line.subarray(0, cut));
      await sleep(50);
      response.write(line.subarray(cut));
    });
    await start();
    await until(() => list.items.has('ns/b'));
    expect(list.items.get('ns/b')).toBe('节点');
  });

  it('loses only the object that cannot be trimmed, and keeps an earlier state of it', async () => {
    const errors = [];
    api.apply(pod('bad', null));
    await start({ trim: ({ note }) => note.toUpperCase(), onCallbackError: (error) => errors.push(error) });
    api.apply(pod('a', null));
    api.apply(pod('b'));
    await until(() => list.items.has('ns/b'));
    expect([contents(), errors.length, removed, interruptions]).toEqual([
      { 'ns/a': 'A', 'ns/b': 'B' },
      2,
      [],
      0,
    ]);
  });

  it.each([
    ['may not watch', () => api.forbid('pods', ['watch'])],
    [
      'is behind a gateway that fails watches',
      () => api.intercept(WATCH, (_, response) => response.writeHead(502).end()),
    ],
  ])('keeps listing when the ServiceAccount %s', async (_, breakWatches) => {
    breakWatches();
    await start();
    api.apply(pod('b'));
    await until(() => list.items.has('ns/b'));
  });

  it('waits out a 403 until retryNow, which resolves with the outcome', async () => {
    const allow = api.forbid('pods');
    await start({ backoff: { ...QUICK, deniedMs: HOUR } });
    await list.retryNow();
    expect([list.listed, list.error.kind, api.requests.length]).toEqual([false, 'forbidden', 2]);

    allow();
    await list.retryNow();
    expect([list.error, contents()]).toEqual([null, { 'ns/a': 'a' }]);
  });

  it('is current as soon as retryNow resolves after an outage', async () => {
    await startWatching({ backoff: SLOW });
    api.dropWatches();
    api.apply(pod('b'));
    await until(() => list.error);
    await list.retryNow();
    expect(contents()).toEqual({ 'ns/a': 'a', 'ns/b': 'b' });
  });

  it('sends nothing for retryNow while it is working', async () => {
    await startWatching();
    await list.retryNow();
    expect(api.requests).toHaveLength(2);
  });

  it('closes the connection on stop, which is not an interruption', async () => {
    await startWatching();
    await list.stop();
    await until(() => api.openWatches === 0);
    expect([list.error, interruptions]).toEqual([null, 0]);
  });

  it('stops during a backoff', async () => {
    api.forbid('pods');
    await start({ backoff: SLOW });
    await list.stop();
    await list.retryNow();
    expect(api.requests).toHaveLength(1);
  });

  it('resolves attempted when stopped during its first list', async () => {
    api.intercept(/pods/, () => void list.stop());
    await start();
    expect([list.listed, list.error]).toEqual([false, null]);
  });
});

describe('Backoff', () => {
  it('doubles up to its cap, with jitter, until it is reset', () => {
    const backoff = new Backoff({ initialMs: 100, maxMs: 400 });
    const shares = [100, 200, 400, 400].map((expected) => backoff.nextMs() / expected);
    backoff.reset();
    shares.push(backoff.nextMs() / 100, backoff.deniedMs() / 300_000);
    expect(shares.filter((share) => Math.abs(share - 1) > 0.25)).toEqual([]);
    expect(new Set(shares).size).toBeGreaterThan(1);
  });
});
