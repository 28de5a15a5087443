import { getEventListeners, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { createCa } from '../../../../../test/support/certificates.js';
import { FakeApiServer, sendJson, sendStatus } from '../../../../../test/support/fake-api-server.js';
import { readClusterUid } from '../objects/cluster-uid.js';
import { KubeClient } from './kube-client.js';
import { KubeError } from './kube-error.js';
import { summaryPath } from '../sources/summary.js';

const LONG_TIMEOUT = { timeoutMs: 30_000 };
const VERSION = { major: '1' };
let api, client, cleanups;

async function startApi(options) {
  const started = await FakeApiServer.start(options);
  cleanups.push(() => started.stop());
  return started;
}

function connect(connection) {
  const connected = new KubeClient(connection);
  cleanups.push(() => connected.close());
  return connected;
}

async function failureOf(promise) {
  await expect(promise).rejects.toBeInstanceOf(KubeError);
  return promise.catch((error) => error);
}

const getVersion = (connection) => connect(connection).get('/version', LONG_TIMEOUT);

/** Resolves with the server's side of the next request, which is left unanswered. */
const nextResponse = () => new Promise((resolve) => api.intercept(/./, (_, response) => resolve(response)));

function answerWith(handler, options = {}) {
  api.intercept(/./, (request, response) => handler(response, request));
  return client.get('/version', { ...LONG_TIMEOUT, ...options });
}

beforeEach(async () => {
  cleanups = [];
  api = await startApi({});
  client = connect(api.connection);
});

afterEach(() => Promise.all(cleanups.map((cleanup) => cleanup())));

describe('requests', () => {
  it('uses one connection for many requests, failed ones included', async () => {
    for (let round = 0; round < 5; round++) {
      await client.get('/version', LONG_TIMEOUT);
      await failureOf(client.get('/missing', LONG_TIMEOUT));
    }
    expect(api.connections).toBe(1);
  });

  it("keeps the server URL's path on every request, watches too", async () => {
    const proxied = await startApi({ pathPrefix: '/k8s/clusters/c-1' });
    proxied.setSummary('a', { node: { nodeName: 'a' } });
    const viaProxy = connect(proxied.connection);

    expect(await viaProxy.get(summaryPath('a'), LONG_TIMEOUT)).toEqual({ node: { nodeName: 'a' } });
    const { signal } = new AbortController();
    (await viaProxy.stream('/api/v1/pods', { ...LONG_TIMEOUT, signal, query: { watch: true } })).destroy();
    expect(proxied.requests.map(({ path }) => path)).toEqual([
      '/k8s/clusters/c-1/api/v1/nodes/a/proxy/stats/summary',
      '/k8s/clusters/c-1/api/v1/pods',
    ]);
  });

  it("keeps a node's name inside its own path segment", () => {
    expect(summaryPath('a/../b?c')).toBe('/api/v1/nodes/a%2F..%2Fb%3Fc/proxy/stats/summary');
  });

  it('encodes the query and leaves out what is not set', async () => {
    await client.get('/version', {
      ...LONG_TIMEOUT,
      query: { a: 'x in (y),z=&', b: 0, c: undefined, d: null },
    });
    expect(api.requests[0].query).toEqual({ a: 'x in (y),z=&', b: '0' });
  });

  it('posts JSON', async () => {
    api.forbid('nodes/proxy');
    const review = (resourceAttributes) =>
      client.post(
        '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
        { spec: { resourceAttributes } },
        LONG_TIMEOUT,
      );
    expect((await review({ resource: 'nodes' })).status.allowed).toBe(true);
    expect((await review({ resource: 'nodes', subresource: 'proxy' })).status.allowed).toBe(false);
  });

  it('leaves no listener on a signal that outlives its requests', async () => {
    const { signal } = new AbortController();
    await Promise.allSettled(
      ['/version', '/missing'].map((path) => client.get(path, { ...LONG_TIMEOUT, signal })),
    );
    await text(await client.stream('/version', { ...LONG_TIMEOUT, signal }));
    await client.get('/version', LONG_TIMEOUT);
    expect(getEventListeners(signal, 'abort')).toHaveLength(0);
  });
});

describe('TLS and credentials', () => {
  it('authenticates with a client certificate', async () => {
    const connection = { ...api.connection, token: undefined, ...(await api.clientCertificate()) };
    expect(await getVersion(connection)).toMatchObject(VERSION);
  });

  it('is unauthorized with a wrong token or an expired client certificate', async () => {
    const expired = await api.clientCertificate({ notAfter: new Date('2020-01-01') });
    for (const credentials of [{ token: 'wrong' }, { token: undefined, ...expired }]) {
      const error = await failureOf(getVersion({ ...api.connection, ...credentials }));
      expect(error).toMatchObject({ kind: 'unauthorized', status: 401, fromApiServer: true });
    }
  });

  it('refuses a server whose certificate is from another CA or an unknown one, before sending anything', async () => {
    for (const certificateAuthority of [(await createCa()).certificate, undefined]) {
      const error = await failureOf(getVersion({ ...api.connection, certificateAuthority }));
      expect(error).toMatchObject({
        kind: 'tls',
        message: expect.stringContaining('trusted certificate authority'),
      });
    }
    expect(api.requests).toEqual([]);
  });

  it('skips verification when told to', async () => {
    const connection = { server: api.url, token: api.token, insecureSkipTlsVerify: true };
    expect(await getVersion(connection)).toMatchObject(VERSION);
  });

  it.each(['kubernetes.test', '127.0.0.2'])(
    'accepts a certificate for %s only with that tlsServerName',
    async (name) => {
      const { connection } = await startApi({ names: [name] });
      const mismatch = { kind: 'tls', code: 'ERR_TLS_CERT_ALTNAME_INVALID' };
      expect(await failureOf(getVersion(connection))).toMatchObject(mismatch);
      expect(await failureOf(getVersion({ ...api.connection, tlsServerName: name }))).toMatchObject(mismatch);
      expect(await getVersion({ ...connection, tlsServerName: name })).toMatchObject(VERSION);
    },
  );

  it('reaches a server by name', async () => {
    const server = api.url.replace('127.0.0.1', 'localhost');
    expect(await getVersion({ ...api.connection, server })).toMatchObject(VERSION);
  });

  it("says that the server's certificate has expired", async () => {
    const { connection } = await startApi({ notAfter: new Date('2020-01-01') });
    expect(await failureOf(getVersion(connection))).toMatchObject({ kind: 'tls', code: 'CERT_HAS_EXPIRED' });
  });

  it("says that a key is not the certificate's", async () => {
    const { clientCertificate } = await api.clientCertificate();
    const { clientKey } = await api.clientCertificate();
    const error = await failureOf(getVersion({ ...api.connection, clientCertificate, clientKey }));
    expect(error).toMatchObject({ kind: 'tls', message: expect.stringContaining('certificate and key') });
  });

  it('says that a plain HTTP port may not be serving HTTPS', async () => {
    const plain = createServer().listen(0, '127.0.0.1');
    cleanups.push(() => plain.close());
    await once(plain, 'listening');
    const error = await failureOf(getVersion({ server: `https://127.0.0.1:${plain.address().port}` }));
    expect(error).toMatchObject({ kind: 'tls', message: expect.stringContaining('HTTPS') });
  });

  it('says that a token cannot be sent, without showing it', async () => {
    const error = await failureOf(getVersion({ ...api.connection, token: 'secret\nvalue' }));
    expect(error.kind).toBe('unauthorized');
    expect(inspect(error)).not.toContain('secret');
  });

  it.each([
    ['in a Status', (response, token) => sendStatus(response, 401, `bad token ${token}`)],
    ['in a body that is not JSON', (response, token) => response.end(`hello ${token}`)],
    ['in a redirect', (response, token) => response.writeHead(302, { location: `/in/${token}` }).end()],
    ['where the quote is cut', (response, token) => sendStatus(response, 500, 'x'.repeat(280) + token)],
    ['among control characters', (response, token) => sendStatus(response, 500, [...token].join('\0'))],
  ])('never shows a token that the server echoes %s', async (_, echo) => {
    const error = await failureOf(answerWith((response) => echo(response, api.token)));
    expect(error.message).toContain('[redacted]');
    expect(inspect(error)).not.toContain(api.token.slice(0, 12));
  });

  it('does not show its token when it is logged', async () => {
    await client.get('/version', LONG_TIMEOUT);
    expect(inspect(client, { depth: null })).not.toContain(api.token);
  });
});

describe('replies', () => {
  it.each([
    [403, 'forbidden'],
    [404, 'not-found'],
    [410, 'gone'],
    [429, 'throttled'],
    [503, 'http'],
  ])('reports HTTP %i as %s, with the reason given', async (status, kind) => {
    const error = await failureOf(answerWith((response) => sendStatus(response, status, 'the reason')));
    expect(error).toMatchObject({ kind, status, code: null, fromApiServer: true });
    expect(error.message).toContain(`(HTTP ${status}): the reason.`);
  });

  it("distinguishes a kubelet's own 401 from the API server's", async () => {
    const error = await failureOf(answerWith((response) => response.writeHead(401).end('Unauthorized')));
    expect(error).toMatchObject({ kind: 'unauthorized', fromApiServer: false });
  });

  it('quotes only the start of a long error, on one line', async () => {
    const body = `failed\r\n\x1b[31m${'x'.repeat(1_000_000)}`;
    const { message } = await failureOf(answerWith((response) => response.writeHead(500).end(body)));
    expect(message).toMatch(/^The server answered with an error \(HTTP 500\): failed \[31mx{288}…$/);
  });

  it('does not follow a redirect', async () => {
    const location = `${api.url}/login?state=secret`;
    const error = await failureOf(answerWith((response) => response.writeHead(302, { location }).end()));
    expect(error).toMatchObject({
      kind: 'redirect',
      status: 302,
      message: expect.stringMatching(/\/login\.$/),
    });
    expect(api.requests).toHaveLength(1);
  });

  it('asks for gzip and decodes it', async () => {
    const reply = answerWith((response, request) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(request.headers))),
    );
    expect(await reply).toMatchObject({ 'accept-encoding': 'gzip' });
  });

  it('accepts a body at the limit and refuses one a byte over', async () => {
    const send = (response) => sendJson(response, 'x'.repeat(98));
    expect(await answerWith(send, { maxBytes: 100 })).toHaveLength(98);
    expect((await failureOf(answerWith(send, { maxBytes: 99 }))).kind).toBe('too-large');
  });

  it.each(['identity', 'gzip'])(
    'reads a body that outgrows its buffer, up to the limit (%s)',
    async (encoding) => {
      const numbers = Array.from({ length: 500_000 }, (_, index) => index).join();
      const json = JSON.stringify(numbers);
      const send = (response) =>
        response
          .writeHead(200, { 'content-encoding': encoding })
          .end(encoding === 'gzip' ? gzipSync(json) : json);
      expect((await answerWith(send, { maxBytes: json.length })) === numbers).toBe(true);
      expect((await failureOf(answerWith(send, { maxBytes: json.length - 1 }))).kind).toBe('too-large');
    },
  );

  it.each(['identity', 'gzip'])('returns bytes up to the limit (%s)', async (encoding) => {
    const bytes = Buffer.from(Array.from({ length: 200_000 }, (_, index) => index).join());
    // In a file of two members, the last bytes state only the second one's size.
    const members = Buffer.concat([gzipSync(bytes.subarray(0, -5)), gzipSync(bytes.subarray(-5))]);
    const read = async (body, maxBytes) => {
      const reply = client.getBytes('/bytes', { ...LONG_TIMEOUT, maxBytes }, (bytes) => Buffer.from(bytes));
      (await nextResponse()).writeHead(200, { 'content-encoding': encoding }).end(body);
      return (await reply)();
    };
    const body = encoding === 'gzip' ? members : bytes;
    expect((await read(body, bytes.length)).equals(bytes)).toBe(true);
    expect((await failureOf(read(body, bytes.length - 1))).kind).toBe('too-large');
    if (encoding === 'gzip') {
      for (const broken of ['no', members.subarray(0, 1000)])
        expect((await failureOf(read(broken, bytes.length))).kind).toBe('malformed');
    }
  });

  it('applies the limit after gunzip', async () => {
    const small = gzipSync(Buffer.alloc(10_000_000));
    const send = (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(small);
    expect((await failureOf(answerWith(send, { maxBytes: 100_000 }))).kind).toBe('too-large');
  });

  it.each([
    ['HTML', (response) => response.end('<html>')],
    ['an empty body', (response) => response.end()],
    ['broken gzip', (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end('plain')],
    ['another protocol', (response) => response.socket.end('SSH-2.0\r\n')],
    ['an upgrade', (response) => response.writeHead(101, { connection: 'upgrade', upgrade: 'other' }).end()],
  ])('reports %s as malformed', async (_, send) => {
    expect((await failureOf(answerWith(send))).kind).toBe('malformed');
  });

  it('reports a body that breaks off as a lost connection', async () => {
    const error = await failureOf(
      answerWith((response) => response.write('{"a":', () => response.destroy())),
    );
    expect(error).toMatchObject({ kind: 'unreachable', code: 'ECONNRESET' });
  });

  it('reports a stopped server as unreachable, and works again once it is back', async () => {
    await client.get('/version', LONG_TIMEOUT);
    await api.stop();
    const error = await failureOf(client.get('/version', LONG_TIMEOUT));
    expect(error).toMatchObject({ kind: 'unreachable', code: 'ECONNREFUSED', status: null });
    await api.resume();
    expect(await client.get('/version', LONG_TIMEOUT)).toMatchObject(VERSION);
  });
});

describe('deadlines', () => {
  it('times out while waiting for headers', async () => {
    expect((await failureOf(answerWith(() => {}, { timeoutMs: 100 }))).kind).toBe('timeout');
  });

  it('times out on a body that keeps trickling', async () => {
    const trickle = (response) => {
      const timer = setInterval(() => response.write(' '), 10);
      response.on('close', () => clearInterval(timer));
    };
    expect((await failureOf(answerWith(trickle, { timeoutMs: 300 }))).kind).toBe('timeout');
  });

  it.each(['its signal', 'close'])('closes the connection when ended by %s', async (means) => {
    const controller = new AbortController();
    const arrived = nextResponse();
    const failure = failureOf(client.get('/version', { ...LONG_TIMEOUT, signal: controller.signal }));
    const hungUp = once(await arrived, 'close');
    if (means === 'close') client.close();
    else controller.abort();
    expect((await failure).kind).toBe('aborted');
    await hungUp;
  });

  it('sends nothing once aborted or closed', async () => {
    expect(
      (await failureOf(client.get('/version', { ...LONG_TIMEOUT, signal: AbortSignal.abort() }))).kind,
    ).toBe('aborted');
    client.close();
    expect((await failureOf(client.get('/version', LONG_TIMEOUT))).kind).toBe('aborted');
    expect(api.connections).toBe(0);
  });
});

describe('retries', () => {
  const throttle = (response, retryAfter) =>
    response.writeHead(429, { 'retry-after': retryAfter }).end('Too many');

  it('tries again after Retry-After', async () => {
    const undo = api.intercept(/./, (_, response) => {
      undo();
      throttle(response, '1');
    });
    const onThrottled = jest.fn();
    expect(await client.get('/version', { ...LONG_TIMEOUT, onThrottled })).toMatchObject(VERSION);
    expect(api.requests).toHaveLength(2);
    expect(onThrottled).toHaveBeenCalledTimes(1);
  });

  it.each([
    ['seconds', '120'],
    ['a date', 'Fri, 01 Jan 2100 00:00:00 GMT'],
  ])('gives up at once when Retry-After, as %s, is past the deadline', async (_, retryAfter) => {
    const error = await failureOf(answerWith((response) => throttle(response, retryAfter)));
    expect(error).toMatchObject({ kind: 'throttled', status: 429, fromApiServer: false });
    expect(api.requests).toHaveLength(1);
  });

  it('retries on a new connection when all the idle ones have been dropped', async () => {
    const used = new Set();
    api.intercept(/./, ({ socket }, _, proceed) => {
      if (used.has(socket)) return socket.destroy();
      used.add(socket);
      return proceed();
    });
    await Promise.all([1, 2, 3].map(() => client.get('/version', LONG_TIMEOUT)));
    expect(await client.get('/version', LONG_TIMEOUT)).toMatchObject(VERSION);
  });

  it('retries a reset once, and only on a reused connection', async () => {
    await client.get('/version', LONG_TIMEOUT);
    expect((await failureOf(answerWith((response) => response.destroy()))).code).toBe('ECONNRESET');
    expect(api.requests).toHaveLength(3);
    await failureOf(client.get('/version', LONG_TIMEOUT));
    expect(api.requests).toHaveLength(4);
  });
});

describe('streams', () => {
  async function openStream() {
    const controller = new AbortController();
    const arrived = nextResponse();
    const opening = client.stream('/log', { ...LONG_TIMEOUT, signal: controller.signal });
    const response = await arrived;
    response.flushHeaders();
    return { controller, response, body: await opening };
  }

  it('outlasts its timeout once the headers have come', async () => {
    await client.get('/version', LONG_TIMEOUT);
    api.intercept(/log/, (_, response) => {
      response.write('first ');
      setTimeout(() => response.end('second'), 2100);
    });
    const body = await client.stream('/log', { timeoutMs: 2000, signal: new AbortController().signal });
    expect(await text(body)).toBe('first second');
  });

  it('fails with a KubeError when the connection breaks', async () => {
    const { response, body } = await openStream();
    response.destroy();
    expect((await failureOf(text(body))).kind).toBe('unreachable');
  });

  it('ends with its signal', async () => {
    const { controller, body } = await openStream();
    controller.abort();
    expect((await failureOf(text(body))).kind).toBe('aborted');
  });

  it('closes the connection when the reader destroys it', async () => {
    const { response, body } = await openStream();
    body.destroy();
    await once(response, 'close');
    expect(response.writableEnded).toBe(false);
  });
});

describe('readClusterUid', () => {
  it('is the UID of kube-system', async () => {
    expect(await readClusterUid(connect((await startApi({ uid: 'u-1' })).connection), LONG_TIMEOUT)).toBe(
      'u-1',
    );
  });

  it('is null where the namespace is forbidden or absent', async () => {
    const allow = api.forbid('namespaces');
    expect(await readClusterUid(client, LONG_TIMEOUT)).toBeNull();
    allow();
    api.remove('Namespace', null, 'kube-system');
    expect(await readClusterUid(client, LONG_TIMEOUT)).toBeNull();
  });

  it('throws for any other failure', async () => {
    api.token = 'rotated';
    expect((await failureOf(readClusterUid(client, LONG_TIMEOUT))).kind).toBe('unauthorized');
    api.intercept(/./, (_, response) => sendJson(response, {}));
    expect((await failureOf(readClusterUid(client, LONG_TIMEOUT))).kind).toBe('malformed');
  });
});
