import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { parseAllDocuments, stringify } from 'yaml';
import { ClusterRegistry } from '#core/clusters';
import { ADMIN_KEY, startApp } from '../support/app.js';
import { startPostgres } from '../support/database.js';
import { FakeApiServer } from '../support/fake-api-server.js';
import { T0 } from '../support/manual-clock.js';
import { sql } from '../support/sql.js';

const FIELDS = `id name server source enabled labels { key value } authentication credentialsExpireAt
  hasCertificateAuthority tlsServerName insecureSkipTlsVerify createdAt`;
const PAYLOAD = `{ cluster { ${FIELDS} } userErrors { code field message } }`;
const CREATE = `mutation ($input: ClusterCreateInput!) { result: clusterCreate(input: $input) ${PAYLOAD} }`;
const UPDATE = `mutation ($id: ID!, $input: ClusterUpdateInput!) { result: clusterUpdate(id: $id, input: $input) ${PAYLOAD} }`;
const DELETE = `mutation ($id: ID!) { result: clusterDelete(id: $id) { deletedId userErrors { code field } } }`;
const FIND = `query ($id: ID, $name: String) { cluster(id: $id, name: $name) { ${FIELDS} } }`;
const TOKEN = 'a-token-that-must-stay-secret';

let postgres, app, api;
beforeAll(async () => {
  postgres = await startPostgres();
  app = await startApp({ databaseUrl: await postgres.createDatabase() });
  api = await FakeApiServer.start();
});
afterAll(async () => {
  await app?.stop();
  await api?.stop();
  await postgres?.stop();
});

let serial = 0;
/** Paused, since its address is made up. */
function paused({ connection = {}, ...more } = {}) {
  const name = `cluster-${++serial}`;
  return {
    name,
    enabled: false,
    connection: { server: `${name}.invalid`, token: TOKEN, ...connection },
    ...more,
  };
}

const create = async (input) => (await app.query(CREATE, { input })).result;
const saved = async (more = {}) => (await create(paused(more))).cluster;
const update = async (id, input) => (await app.query(UPDATE, { id, input })).result;
const remove = async (id) => (await app.query(DELETE, { id })).result;
const find = async (variables) => (await app.query(FIND, variables)).cluster;
const connectionOf = (id) => app.nest.get(ClusterRegistry).connectionOf(Number(id));
const faultsIn = ({ userErrors }) => userErrors.map(({ code, field }) => `${code} ${field.join('.')}`);
const base64 = (text) => Buffer.from(text).toString('base64');

describe('clusterCreate', () => {
  it('saves pasted input in its clean form, enabled by default', async () => {
    const { cluster, userErrors } = await create({
      name: '  Production EU\n',
      labels: [
        { key: 'tier', value: '' },
        { key: ' example.com/env', value: 'prod ' },
      ],
      connection: {
        server: `${api.url.replace('https://', ' ')}/`,
        token: `Authorization: Bearer ${api.token}\r\n`,
        certificateAuthority: base64(api.ca),
      },
    });
    expect(userErrors).toEqual([]);
    expect(cluster).toEqual({
      id: expect.stringMatching(/^\d+$/),
      name: 'Production EU',
      server: api.url,
      source: 'API_PROXY',
      enabled: true,
      labels: [
        { key: 'example.com/env', value: 'prod' },
        { key: 'tier', value: '' },
      ],
      authentication: 'TOKEN',
      credentialsExpireAt: null,
      hasCertificateAuthority: true,
      tlsServerName: null,
      insecureSkipTlsVerify: false,
      createdAt: new Date(T0).toISOString(),
    });
    expect(await find({ id: cluster.id })).toEqual(cluster);
    expect(await connectionOf(cluster.id)).toEqual({ ...api.connection, insecureSkipTlsVerify: false });
  });

  it('tells when a JWT or a certificate expires', async () => {
    const token = ['{"alg":"RS256"}', '{"exp":1800000000}', 'x'].map((part) =>
      Buffer.from(part).toString('base64url'),
    );
    expect(await saved({ connection: { token: token.join('.') } })).toMatchObject({
      credentialsExpireAt: '2027-01-15T08:00:00.000Z',
    });
    const pair = await api.clientCertificate({ notAfter: Date.parse('2031-05-06T07:08:09Z') });
    expect(await saved({ connection: { token: null, ...pair } })).toMatchObject({
      authentication: 'CLIENT_CERTIFICATE',
      credentialsExpireAt: '2031-05-06T07:08:09.000Z',
    });
  });

  it('lists every fault at once, clashes too, and saves nothing', async () => {
    const other = await saved();
    const before = await app.query('{ clusters { id } }');
    const result = await create({
      name: other.name.toUpperCase(),
      enabled: false,
      connection: {
        server: `${other.server}/`,
        token: 'two words',
        certificateAuthority: 'ca.crt',
        kubeletCertificateAuthority: 'kubelet.crt',
      },
      labels: [
        { key: 'env', value: 'a' },
        { key: 'env', value: 'no spaces' },
        { key: '__proto__', value: '\0' },
      ],
    });
    expect(result.cluster).toBeNull();
    expect(faultsIn(result)).toEqual([
      'NAME_TAKEN input.name',
      'INVALID input.connection.kubeletCertificateAuthority',
      'INVALID input.connection.token',
      'INVALID input.connection.certificateAuthority',
      'SERVER_TAKEN input.connection.server',
      'INVALID input.labels.1.key',
      'INVALID input.labels.1.value',
      'INVALID input.labels.2.key',
      'INVALID input.labels.2.value',
    ]);
    expect(await app.query('{ clusters { id } }')).toEqual(before);
  });

  it.each([' ', 'a\0b', 'two\nlines', 'a\u202eb', '\ud800', 'x'.repeat(101)])(
    'refuses the name %j',
    async (name) => {
      expect(faultsIn(await create(paused({ name })))).toEqual(['INVALID input.name']);
    },
  );

  it('compares names without case beyond ASCII too', async () => {
    await saved({ name: 'Zürich Straße' });
    expect(faultsIn(await create(paused({ name: 'ZU\u0308RICH STRASSE' })))).toEqual([
      'NAME_TAKEN input.name',
    ]);
  });

  it('refuses more than 64 labels', async () => {
    const labels = Array.from({ length: 65 }, (_, index) => ({ key: `key${index}`, value: '' }));
    expect(faultsIn(await create(paused({ labels })))).toEqual(['INVALID input.labels']);
  });

  it.each([
    ['NAME_TAKEN input.name', { name: 'contested' }],
    ['SERVER_TAKEN input.connection.server', { connection: { server: 'contested.invalid' } }],
  ])('lets one of many concurrent requests win, and tells the rest %s', async (fault, shared) => {
    const results = await Promise.all(Array.from({ length: 24 }, () => create(paused(shared))));
    expect(results.filter(({ cluster }) => cluster)).toHaveLength(1);
    expect(results.flatMap(faultsIn)).toEqual(Array(23).fill(fault));
  });
});

describe('queries', () => {
  it('list in name order, by selector', async () => {
    const labels = [{ key: 'suite', value: 'order' }];
    for (const name of ['order-b', 'Order-C', 'ORDER-a']) await saved({ name, labels });
    const { clusters } = await app.query('{ clusters(labelSelector: "suite in (order)") { name } }');
    expect(clusters.map(({ name }) => name)).toEqual(['ORDER-a', 'order-b', 'Order-C']);
  });

  it('find a cluster by its name in any case', async () => {
    const cluster = await saved();
    expect(await find({ name: ` ${cluster.name.toUpperCase()} ` })).toEqual(cluster);
  });

  it.each([
    '{ cluster { id } }',
    '{ cluster(id: 1, name: "a") { id } }',
    '{ clusters(labelSelector: "a in") { id } }',
  ])('refuse %s', async (query) =>
    expect((await app.request(query)).errors[0].extensions.code).toBe('BAD_USER_INPUT'),
  );

  it.each(['', 'abc', '0', '-1', '1.0', '1e0', '0x1', '\0', '2147483648', '9'.repeat(400)])(
    'find nothing for junk (%#)',
    async (junk) => {
      expect([await find({ id: junk }), await find({ name: junk })]).toEqual([null, null]);
      expect(faultsIn(await update(junk, { enabled: false }))).toEqual(['NOT_FOUND id']);
      expect(faultsIn(await remove(junk))).toEqual(['NOT_FOUND id']);
    },
  );

  it.each([
    ['source: API_PROXY', ['nodes/proxy', 'pods/log']],
    ['source: KUBELET, logs: false', ['nodes/stats', 'nodes/metrics']],
    ['source: METRICS_API, logs: null', ['pods/log']],
  ])('give the access manifest for %s', async (args, subresources) => {
    const { manifest } = await app.query(`{ manifest: clusterAccessManifest(${args}) }`);
    const role = parseAllDocuments(manifest)
      .map((document) => document.toJS())
      .find(({ kind }) => kind === 'ClusterRole');
    const resources = role.rules.flatMap((rule) => rule.resources);
    expect(resources.filter((resource) => resource.includes('/'))).toEqual(subresources);
  });
});

describe('clusterUpdate', () => {
  it('keeps what is omitted, replaces labels, and clears them with null', async () => {
    const cluster = await saved({
      labels: [{ key: 'a', value: '1' }],
      connection: { tlsServerName: 'kubernetes' },
    });
    expect((await update(cluster.id, {})).cluster).toEqual(cluster);

    const changes = { name: cluster.name.toUpperCase(), labels: [{ key: 'b', value: '2' }] };
    await update(cluster.id, { ...changes, connection: { token: 'rotated' } });
    expect(await find({ id: cluster.id })).toEqual({ ...cluster, ...changes });
    expect(await connectionOf(cluster.id)).toMatchObject({ token: 'rotated', tlsServerName: 'kubernetes' });
    expect((await update(cluster.id, { labels: null })).cluster.labels).toEqual([]);
  });

  it('pauses and resumes', async () => {
    const { id } = await saved({ connection: { ...api.connection, server: `${api.url}/resumed` } });
    expect((await update(id, { enabled: true })).cluster.enabled).toBe(true);
    expect((await update(id, { name: 'still enabled' })).cluster.enabled).toBe(true);
    expect((await update(id, { enabled: false })).cluster.enabled).toBe(false);
  });

  it('refuses to clear what a cluster cannot be without', async () => {
    const { id } = await saved();
    expect(faultsIn(await update(id, { name: null, connection: null, enabled: null }))).toEqual([
      'INVALID input.name',
      'INVALID input.connection',
      'INVALID input.enabled',
    ]);
  });

  it('moves to a new server only with the credentials, and saves no part of a refused change', async () => {
    const cluster = await saved();
    const refused = await update(cluster.id, { name: 'moved', connection: { server: 'moved.invalid' } });
    expect(faultsIn(refused)).toEqual(['INVALID input.connection.token']);
    expect(await find({ id: cluster.id })).toEqual(cluster);

    await update(cluster.id, { connection: { server: 'moved.invalid', token: 'again' } });
    expect(await connectionOf(cluster.id)).toMatchObject({
      server: 'https://moved.invalid:6443',
      token: 'again',
    });
  });

  it("refuses another cluster's name and server", async () => {
    const [{ id }, { name, server }] = [await saved(), await saved()];
    expect(faultsIn(await update(id, { name, connection: { server, token: TOKEN } }))).toEqual([
      'NAME_TAKEN input.name',
      'SERVER_TAKEN input.connection.server',
    ]);
  });

  it('lets a kubeconfig replace the whole connection', async () => {
    const { id } = await saved({ connection: { certificateAuthority: api.ca, tlsServerName: 'kubernetes' } });
    const pair = await api.clientCertificate();
    const user = {
      'client-certificate-data': base64(pair.clientCertificate),
      'client-key-data': base64(pair.clientKey),
    };
    const kubeconfig = stringify({
      clusters: [{ name: 'c', cluster: { server: 'https://replaced.invalid' } }],
      users: [{ name: 'u', user }],
      contexts: [{ name: 'only', context: { cluster: 'c', user: 'u' } }],
    });
    expect((await update(id, { connection: { kubeconfig } })).cluster.authentication).toBe(
      'CLIENT_CERTIFICATE',
    );
    expect(await connectionOf(id)).toEqual({
      server: 'https://replaced.invalid',
      ...pair,
      insecureSkipTlsVerify: false,
    });
  });

  it('loses none of several concurrent changes', async () => {
    const { id } = await saved({ connection: { insecureSkipTlsVerify: true } });
    const labels = [{ key: 'a', value: '1' }];
    await Promise.all([
      update(id, { name: 'concurrent' }),
      update(id, { labels }),
      update(id, { connection: { token: 'concurrent' } }),
      update(id, { connection: { insecureSkipTlsVerify: false } }),
    ]);
    expect(await find({ id })).toMatchObject({ name: 'concurrent', labels });
    expect(await connectionOf(id)).toMatchObject({ token: 'concurrent', insecureSkipTlsVerify: false });
  });

  it('takes credentials again when the stored ones cannot be decrypted', async () => {
    const { id } = await saved();
    await sql(app.databaseUrl, `UPDATE cluster SET sealed_credentials = '\\x01' WHERE id = $1`, [id]);
    await expect(connectionOf(id)).rejects.toThrow(/KUBETIDE_SECRET_KEY.*clusterUpdate/);
    expect((await update(id, { name: 'rekeyed' })).userErrors).toEqual([]);
    expect((await update(id, { connection: { token: TOKEN } })).userErrors).toEqual([]);
    expect(await connectionOf(id)).toMatchObject({ token: TOKEN });
  });
});

describe('clusterDelete', () => {
  it('frees the name and the server at once, but never the id', async () => {
    const input = paused();
    const { id, name } = (await create(input)).cluster;
    expect(await remove(id)).toEqual({ deletedId: id, userErrors: [] });
    expect([await find({ id }), await find({ name })]).toEqual([null, null]);
    expect(faultsIn(await remove(id))).toEqual(['NOT_FOUND id']);
    expect(faultsIn(await update(id, { name: 'revived' }))).toEqual(['NOT_FOUND id']);
    expect(Number((await create(input)).cluster.id)).toBeGreaterThan(Number(id));
  });
});

describe('credentials', () => {
  it('are in no reply, log line or database column', async () => {
    const pair = await api.clientCertificate();
    const post = async (body) => {
      const headers = { 'content-type': 'application/json', authorization: `Bearer ${ADMIN_KEY}` };
      return (await fetch(`${app.url}/graphql`, { method: 'POST', headers, body })).json();
    };
    const accepted = [await saved(), await saved({ connection: { token: null, ...pair } })];
    const refused = [
      await create(paused({ connection: { server: `https://admin:${TOKEN}@a.invalid/?token=${TOKEN}` } })),
      await create(
        paused({ connection: { certificateAuthority: pair.clientKey, tlsServerName: `Bearer ${TOKEN}` } }),
      ),
      await create(paused({ connection: { kubeconfig: `token: "${TOKEN}\n: [`, context: TOKEN } })),
    ];
    const malformed = [
      await app.request(CREATE, { input: { connection: { token: TOKEN, ...pair } } }),
      await app.request(CREATE, { input: paused({ connection: { server: 'a; B', tokn: TOKEN } }) }),
      await app.request(CREATE, { input: paused({ connection: { source: TOKEN, token: [TOKEN] } }) }),
      await app.request(`mutation { clusterCreate(input: { connection: "${TOKEN}" }) { cluster { id } } }`),
      await app.request(`mutation { clusterCreate(input: { connection: { token "${TOKEN}" } }) }`),
      await post(`{"variables": {"token": ${TOKEN}}}`),
    ];
    expect(accepted).not.toContain(null);
    for (const { userErrors } of refused) expect(userErrors).not.toEqual([]);
    for (const { errors } of malformed) expect(errors[0].message).toEqual(expect.any(String));

    const rows = await sql(app.databaseUrl, 'SELECT cluster::text FROM cluster');
    const everything = JSON.stringify([accepted, refused, malformed, app.logged, rows]);
    for (const secret of [TOKEN, api.token, pair.clientKey.split('\n')[2]]) {
      expect(everything).not.toContain(secret);
      expect(everything).not.toContain(Buffer.from(secret).toString('hex'));
    }
  });
});
