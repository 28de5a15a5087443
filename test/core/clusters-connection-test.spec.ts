import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { ClusterRegistry } from '#core/clusters';
import { startApp } from '../support/app.js';
import { startPostgres } from '../support/database.js';
import { FakeApiServer, sendJson, sendStatus } from '../support/fake-api-server.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { sql } from '../support/sql.js';

const TEST = `mutation ($id: ID, $connection: ConnectionInput) {
  result: clusterConnectionTest(id: $id, connection: $connection) {
    report { ok kubernetesVersion checks { name ok required message remedy } }
    userErrors { code field }
  }
}`;
const SUMMARY = /stats\/summary/;
const NODES = /^\/api\/v1\/nodes$/;

let postgres, app;
const servers = [];
beforeAll(async () => {
  postgres = await startPostgres();
  app = await startApp({ databaseUrl: await postgres.createDatabase() });
});
afterEach(() => Promise.all(servers.splice(0).map((api) => api.stop())));
afterAll(async () => {
  await app?.stop();
  await postgres?.stop();
});

function addNode(api, name, ready = 'True') {
  api.apply({ kind: 'Node', metadata: { name }, status: { conditions: [{ type: 'Ready', status: ready }] } });
  if (ready === 'True') api.setSummary(name, { node: { nodeName: name }, pods: [] });
}

async function startCluster(options = {}) {
  const api = await FakeApiServer.start(options);
  servers.push(api);
  addNode(api, 'node-a');
  return api;
}

/** Paused, so that only the test talks to it. The path keeps a reused port from clashing. */
async function register(name, options = {}) {
  const api = await startCluster({ pathPrefix: `/${name}`, ...options });
  const { clusterCreate } = await app.query(
    'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } } }',
    { input: { name, connection: api.connection, enabled: false } },
  );
  const { id } = clusterCreate.cluster;
  const registry = app.nest.get(ClusterRegistry);
  const claim = async (uid) => registry.recordIdentity(await registry.find(Number(id)), uid);
  return { api, id, claim };
}

const run = async (variables) => (await app.query(TEST, variables)).result;

/** The verdict, and each failed check as one line. */
async function outcome(connection, id = undefined) {
  const { report } = await run({ connection, id });
  const failures = report.checks.filter(({ ok }) => !ok);
  for (const { remedy } of failures) expect(remedy).toEqual(expect.any(String));
  return {
    ok: report.ok,
    failures: failures.map(({ name, message, remedy }) => `${name}: ${message} ${remedy}`),
  };
}
const expected =
  (ok) =>
  (...patterns) => ({ ok, failures: patterns.map((each) => expect.stringMatching(each)) });
const [works, fails] = [expected(true), expected(false)];

describe('a sound connection', () => {
  it('passes every check, under a path prefix, and leaves no connection open', async () => {
    const api = await startCluster({ pathPrefix: '/k8s/clusters/c-1' });
    const sockets = new Set();
    api.intercept(/./, (request, _response, proceed) => {
      sockets.add(request.socket);
      return proceed();
    });
    const { report } = await run({ connection: api.connection });
    expect(report).toMatchObject({ ok: true, kubernetesVersion: 'v1.34.3' });
    expect(report.checks.filter(({ ok, remedy }) => !ok || remedy)).toEqual([]);
    expect(report.checks.filter(({ required }) => required).map(({ name }) => name)).toEqual([
      'Reachability',
      'TLS',
      'Kubernetes API',
      'Authentication',
      'Identity',
      'Permission: nodes/proxy',
      'Permission: nodes',
      'Metrics',
    ]);
    await Promise.all([...sockets].map((socket) => socket.closed || once(socket, 'close')));
  });

  it('works with a client certificate, and with verification off', async () => {
    const api = await startCluster();
    const connection = { server: api.url, insecureSkipTlsVerify: true, ...(await api.clientCertificate()) };
    expect(await outcome(connection)).toEqual(works());
  });
});

describe('reachability and TLS', () => {
  it('reports a closed port', async () => {
    const api = await startCluster();
    await api.stop();
    expect(await outcome(api.connection)).toEqual(fails(/^Reachability: .*refused.*port/));
  });

  it('gives up on a server that never answers', async () => {
    const api = await startCluster();
    api.intercept(/./, () => {});
    expect(await outcome(api.connection)).toEqual(fails(/^Reachability: .*within 10 s.*firewalls/));
  });

  it('asks for the authority when it is missing or wrong', async () => {
    const [api, other] = [await startCluster(), await startCluster()];
    for (const certificateAuthority of [null, other.ca]) {
      expect(await outcome({ ...api.connection, certificateAuthority })).toEqual(
        fails(/^TLS: .*Set certificateAuthority/),
      );
    }
    expect(api.requests).toEqual([]);
  });

  it('advises tlsServerName for a name mismatch, which mends it', async () => {
    const api = await startCluster({ names: ['kubernetes.internal'] });
    expect(await outcome(api.connection)).toEqual(fails(/^TLS: .*another name.*Set tlsServerName/));
    expect(await outcome({ ...api.connection, tlsServerName: 'kubernetes.internal' })).toEqual(works());
  });

  it("reports the server's expired certificate", async () => {
    const api = await startCluster({ notAfter: Date.parse('2001-01-01') });
    expect(await outcome(api.connection)).toEqual(fails(/^TLS: .*expired.*renew/));
  });

  it('recognises plain HTTP', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    try {
      const connection = { server: `127.0.0.1:${server.address().port}`, token: 'token' };
      expect(await outcome(connection)).toEqual(fails(/^TLS: .*HTTPS port/));
    } finally {
      server.close();
    }
  });

  it.each([
    ['a web page', (response) => response.end('<html></html>')],
    ['other JSON', (response) => sendJson(response, { version: 2 })],
    ['404', (response) => response.writeHead(404).end()],
    ['a redirect', (response) => response.writeHead(302, { location: '/login' }).end()],
  ])('knows that %s is no Kubernetes API', async (_what, reply) => {
    const api = await startCluster();
    api.intercept(/./, (_request, response) => reply(response));
    expect(await outcome(api.connection)).toEqual(fails(/not a Kubernetes API.*cluster-info/));
  });

  it.each([
    ['cannot get path "/stray/version"', fails(/^Kubernetes API: .*Remove the path/)],
    ['cannot list resource "version" in API group ""', fails(/^Kubernetes API: .*Remove the path/)],
    ['cannot get path "/version"', works()],
  ])('tells a stray path from a hidden version: %s', async (refusal, result) => {
    const api = await startCluster();
    api.intercept(/version/, (_request, response) => sendStatus(response, 403, `User "a" ${refusal}`));
    expect(await outcome(api.connection)).toEqual(result);
  });
});

describe('authentication', () => {
  it('reports a wrong token without quoting it, even if the server does', async () => {
    const api = await startCluster();
    api.intercept(/./, (request, response) =>
      sendStatus(response, 401, `Bad ${request.headers.authorization}`),
    );
    const result = await outcome(api.connection);
    expect(result).toEqual(fails(/^Authentication: .*from this cluster/));
    expect(JSON.stringify([result, app.logged])).not.toContain(api.token);
  });

  it('says when a refused token expired', async () => {
    const api = await startCluster();
    const parts = ['{"alg":"RS256"}', JSON.stringify({ exp: (T0 - MINUTE) / 1000 }), 'signature'];
    const token = parts.map((part) => Buffer.from(part).toString('base64url')).join('.');
    expect(await outcome({ ...api.connection, token })).toEqual(fails(/token expired at 2026-03-02T09:59/));
  });

  it('says when a refused certificate expired', async () => {
    const api = await startCluster();
    const pair = await api.clientCertificate({ notAfter: Date.parse('2001-01-01') });
    expect(await outcome({ ...api.connection, token: null, ...pair })).toEqual(
      fails(/certificate expired at 2001/),
    );
  });

  it('notices being taken as anonymous', async () => {
    const api = await startCluster();
    api.intercept(NODES, (_request, response) =>
      sendStatus(response, 403, 'User "system:anonymous" cannot list'),
    );
    expect(await outcome(api.connection)).toEqual(fails(/^Authentication: .*anonymous/));
  });

  it("does not take a gateway's 403 for a signed-in account", async () => {
    const api = await startCluster();
    api.intercept(/./, (_request, response) => response.writeHead(403).end('Blocked'));
    expect(await outcome(api.connection)).toEqual(fails(/^Authentication: .*gateway/));
  });
});

describe('permissions and metrics', () => {
  it('says what is lost without optional permissions, and still passes', async () => {
    const api = await startCluster();
    api.forbid('jobs');
    api.forbid('nodes', ['watch']);
    api.forbid('namespaces', ['get']);
    expect(await outcome(api.connection)).toEqual(
      works(
        /^Identity: .*unnoticed/,
        /^Permission: nodes: .*minutes late/,
        /^Permission: jobs: .*not by CronJob/,
      ),
    );
  });

  it.each([
    ['nodes', /^Metrics: The nodes cannot be listed.*clusterAccessManifest/],
    ['nodes/proxy', /^Metrics: .*clusterAccessManifest.*METRICS_API/],
  ])('fails without %s', async (resource, metrics) => {
    const api = await startCluster();
    api.forbid(resource);
    expect(await outcome(api.connection)).toEqual(fails(`^Permission: ${resource}: `, metrics));
  });

  it('asks only about the permissions that the listed rules do not grant', async () => {
    const api = await startCluster();
    api.forbid('jobs');
    api.forbid('pods/log');
    const resourceRules = [
      {
        verbs: ['list', 'watch'],
        apiGroups: ['', 'apps', 'autoscaling', 'autoscaling.k8s.io'],
        resources: ['*'],
      },
      {
        verbs: ['*'],
        apiGroups: ['*'],
        resources: ['nodes/proxy', 'nodes/stats', 'nodes/metrics', 'nodes', 'pods'],
      },
      { verbs: ['*'], apiGroups: ['batch'], resources: ['jobs'], resourceNames: ['one-job'] },
    ];
    api.intercept(/selfsubjectrulesreviews/, (_request, response) =>
      sendJson(response, { status: { resourceRules, incomplete: true } }, 201),
    );
    const asked = [];
    api.intercept(/selfsubjectaccessreviews/, async (request, response) => {
      const { resourceAttributes } = (await json(request)).spec;
      asked.push(resourceAttributes);
      sendJson(response, { status: { allowed: api.allows(resourceAttributes) } }, 201);
    });
    expect(await outcome(api.connection)).toEqual(works(/^Permission: jobs: /, /^Permission: pods\/log: /));
    expect(asked.filter(({ group }) => group === '' || group === 'apps')).toEqual([
      { group: '', resource: 'pods', subresource: 'log', verb: 'get' },
    ]);
  });

  it('goes by the real read where access reviews are not served', async () => {
    const api = await startCluster();
    api.forbid('selfsubjectaccessreviews');
    expect(await outcome(api.connection)).toEqual(works(/^Permissions: .*would not say/));
  });

  it.each([
    [
      'GKE Autopilot',
      (response) => sendStatus(response, 403, 'GKE Warden authz: denied'),
      /every ServiceAccount.*METRICS_API/,
    ],
    ["a kubelet's own 401", (response) => response.writeHead(401).end('Unauthorized'), /not at fault/],
    ['a kubelet out of reach', (response) => sendStatus(response, 503, 'no route'), /port 10250/],
    ['a reply that is no summary', (response) => sendJson(response, []), /not a kubelet's summary/],
  ])('explains %s', async (_what, reply, explanation) => {
    const api = await startCluster();
    api.intercept(SUMMARY, (_request, response) => reply(response));
    expect(await outcome(api.connection)).toEqual(fails(explanation));
  });

  it('is neither failed nor held up by bad nodes', async () => {
    const api = await startCluster();
    for (let index = 0; index < 60; index++) addNode(api, `down-${index}`, 'Unknown');
    addNode(api, 'node-b');
    addNode(api, 'node-c');
    api.intercept(/node-a\/proxy/, () => {});
    api.intercept(/node-b\/proxy/, (_request, response) => response.writeHead(500).end('failed'));
    const started = performance.now();
    expect(await outcome(api.connection)).toEqual(works());
    expect(performance.now() - started).toBeLessThan(9000);
  });

  it('reads no other node if the first one answers', async () => {
    const api = await startCluster();
    addNode(api, 'node-b');
    let reads = 0;
    api.intercept(/node-b\/proxy/, (_request, response) => (reads++, response.end()));
    expect(await outcome(api.connection)).toEqual(works());
    expect(reads).toBe(0);
  });

  it('reports a cluster without nodes', async () => {
    const api = await startCluster();
    api.remove('Node', null, 'node-a');
    expect(await outcome(api.connection)).toEqual(fails(/^Metrics: .*no nodes/));
  });
});

describe('a saved cluster', () => {
  it('is tested with its stored credentials, and nothing is recorded', async () => {
    const { id, claim } = await register('stored');
    expect(await outcome(undefined, id)).toEqual(works());
    expect(await claim('another-uid')).toBeNull();
  });

  it('can try a change without saving it', async () => {
    const { id } = await register('change');
    expect(await outcome({ token: 'wrong' }, id)).toEqual(fails(/^Authentication/));
    expect(await outcome(undefined, id)).toEqual(works());
  });

  it('never lends its credentials to another server or to weaker TLS', async () => {
    const [{ id, api }, other] = [await register('lender'), await startCluster()];
    for (const connection of [
      { server: other.url, certificateAuthority: other.ca },
      { insecureSkipTlsVerify: true },
      { certificateAuthority: other.ca },
      { tlsServerName: 'localhost' },
    ]) {
      expect(await run({ id, connection })).toEqual({
        report: null,
        userErrors: [{ code: 'INVALID', field: ['connection', 'token'] }],
      });
    }
    expect([...api.requests, ...other.requests]).toEqual([]);
  });

  it('is recognised at another address', async () => {
    const { api, id, claim } = await register('original');
    await claim(api.uid);
    const twin = await startCluster({ uid: api.uid });
    expect(await outcome(twin.connection)).toEqual(fails(/^Identity: .*same cluster as "original"/));
    expect(await outcome(twin.connection, id)).toEqual(works());

    const duplicateOf = async (id) => {
      const query = TEST.replace('report { ok', 'report { duplicateOf { id name } ok');
      return (await app.query(query, { id, connection: twin.connection })).result.report.duplicateOf;
    };
    expect([await duplicateOf(null), await duplicateOf(id)]).toEqual([{ id, name: 'original' }, null]);
  });

  it('is noticed to have been rebuilt', async () => {
    const { id, claim } = await register('rebuilt');
    await claim('the-uid-before');
    expect(await outcome(undefined, id)).toEqual(fails(/^Identity: .*acceptRebuiltCluster/));
  });

  it('reports credentials that cannot be decrypted', async () => {
    const { api, id } = await register('damaged');
    await sql(app.databaseUrl, `UPDATE cluster SET sealed_credentials = '\\x01' WHERE id = $1`, [id]);
    expect(await outcome(undefined, id)).toEqual(fails(/^Stored credentials: .*KUBETIDE_SECRET_KEY/));
    expect(await outcome({ token: api.token }, id)).toEqual(works());
  });
});

describe('the arguments', () => {
  it.each([
    [{}, 'INVALID', ['connection']],
    [{ id: 'junk\0' }, 'NOT_FOUND', ['id']],
  ])('%j are refused', async (variables, code, field) => {
    expect(await run(variables)).toEqual({ report: null, userErrors: [{ code, field }] });
  });
});
