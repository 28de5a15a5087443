import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import {
  ClusterClients,
  ClusterEditor,
  ClusterRegistry,
  FileConnections,
  readFileConnection,
} from '#core/clusters';
import { InputErrors } from '#platform/api';
import { CredentialCipher } from '#platform/secrets';
import { ClusterDraft } from '../../libs/core/clusters/src/cluster-draft.js';
import { CredentialRenewer } from '../../libs/core/clusters/src/file-connection/credential-renewer.js';
import { loadCredentials } from '../../libs/core/clusters/src/file-connection/load-credentials.js';
import { FakeProxy } from '../support/fake-proxy.js';
import { eventually, useFleets } from '../support/fleet.js';
import { useKubelets } from '../support/source-fakes.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const addKubelet = useKubelets();
const WAIT = { timeoutMs: 20_000 };
let fleet;
let count = 0;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
});

/** A cluster, and a folder with its CA, a login plugin that prints status.json, and a kubeconfig for both. */
async function setUp({ user = undefined, cluster = {}, ...options } = {}) {
  const prod = await fleet.cluster(`prod-${++count}`, options);
  const folder = mkdtempSync(join(tmpdir(), 'files-'));
  const write = (name, text) => writeFileSync(join(folder, name), text, { mode: 0o700 });
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
  const script = (text) => write('plugin', `#!/bin/sh\ncd '${folder}'\necho >>runs\n${text}\n`);
  const gives = (status) => write('status.json', JSON.stringify({ status }));
  script('env >env; cat status.json');
  gives({ token: prod.api.token });
  write('ca.crt', prod.api.ca);
  const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: './plugin' };
  write(
    'kubeconfig',
    JSON.stringify({
      clusters: [
        { name: 'c', cluster: { server: prod.api.url, 'certificate-authority': 'ca.crt', ...cluster } },
      ],
      users: [{ name: 'u', user: user ?? { exec } }],
      contexts: [{ name: 'us', context: { cluster: 'c', user: 'u' } }],
    }),
  );
  function parse(input) {
    const errors = new InputErrors();
    return (
      readFileConnection(input, folder, errors) ??
      errors.all.map(({ field, message }) => `${field}: ${message}`)
    );
  }
  /** Registers the cluster as the configuration file does, and returns its client. */
  async function register(input = { kubeconfigFile: 'kubeconfig', context: 'us' }, enabled = false) {
    const { nest } = fleet.app;
    const connection = parse(input);
    nest.get(FileConnections).replace([connection]);
    const { cluster } = await nest.get(ClusterEditor).commit('Registered a cluster', async (rows, errors) => {
      const draft = new ClusterDraft(rows, nest.get(CredentialCipher), null, errors);
      const columns = await draft.columnsFor({ name: prod.name, connection, labels: [], enabled });
      return rows.save(rows.create({ ...columns, createdAt: new Date(fleet.clock.now()) }));
    });
    prod.id = cluster.id;
    await fleet.collector.idle();
    return nest.get(ClusterClients).of(await nest.get(ClusterRegistry).find(cluster.id));
  }
  return { prod, write, read, script, gives, parse, register, runs: () => read('runs').length };
}

async function testConnection(id, connection = null) {
  const { clusterConnectionTest } = await fleet.app.query(
    `mutation ($id: ID, $connection: ConnectionInput) { clusterConnectionTest(id: $id, connection: $connection) {
      report { ok checks { name message } } userErrors { message } } }`,
    { id, connection },
  );
  return clusterConnectionTest;
}

test('one run of a login plugin serves the watches and kubelets, and its token is renewed and never stored', async () => {
  process.env.KUBETIDE_SECRET_KEY = process.env.PGPASSWORD = 'own-secret';
  process.env.AWS_ROLE_ARN = 'role';
  const proxy = await FakeProxy.start();
  const { prod, register, runs, read, gives } = await setUp({
    nodes: [],
    cluster: { 'proxy-url': proxy.url },
  });
  const kubelet = await addKubelet(fleet, prod, 'a');
  gives({ token: prod.api.token, expirationTimestamp: new Date(fleet.clock.now() + 30_000) });
  await register({ kubeconfigFile: 'kubeconfig', source: 'KUBELET' }, true);
  expect([(await prod.status()).state, runs(), new Set(proxy.targets).size]).toEqual(['HEALTHY', 1, 2]);
  expect(read('env')).toMatch(/AWS_ROLE_ARN=role/);
  expect(read('env')).not.toContain('own-secret');

  gives({ token: (prod.api.token = 'renewed-token') });
  await fleet.rounds();
  expect([(await prod.status()).state, runs()]).toEqual(['HEALTHY', 2]);
  expect(kubelet.requests.at(-1).authorization).toBe('Bearer renewed-token');
  expect(await prod.get('authentication')).toEqual({ authentication: 'FILE' });
  expect((await testConnection(prod.id)).report.ok).toBe(true);
  const stored = await sql(fleet.databaseUrl, 'SELECT cluster::text, sealed_credentials FROM cluster');
  expect(stored).toEqual([
    { cluster: expect.not.stringMatching(/kubeconfig|token/), sealed_credentials: null },
  ]);
  await prod.update({ enabled: false });
  await proxy.stop();
});

test('after a 401, requests succeed with what one more run gives, which may be a client certificate', async () => {
  const { prod, register, runs, gives } = await setUp();
  const client = await register();
  await client.get('/version', WAIT);
  prod.api.token = 'revoked';
  const { clientCertificate, clientKey } = await prod.api.clientCertificate();
  gives({ clientCertificateData: clientCertificate, clientKeyData: clientKey });
  const replies = await Promise.all([1, 2, 3].map(() => client.get('/version', WAIT)));
  expect([replies.map(({ major }) => major), runs()]).toEqual([['1', '1', '1'], 2]);
});

test('a token file is read again after a 401', async () => {
  const { prod, register, write } = await setUp();
  write('token', `${prod.api.token}\n`);
  const client = await register({
    server: prod.api.url,
    tokenFile: 'token',
    certificateAuthorityFile: 'ca.crt',
  });
  await client.get('/version', WAIT);
  write('token', (prod.api.token = 'rotated'));
  expect(await client.get('/version', WAIT)).toMatchObject({ major: '1' });
});

test.each([
  ['echo s3cret; echo "s3cret (AccessDenied)" >&2; exit 3', 'failed (exit code 3, AccessDenied).'],
  [`echo '{"status": {"token": s3cret'`, 'printed no ExecCredential with a token or a certificate.'],
  [
    `echo '{"status": {"clientCertificateData": "s3cret", "clientKeyData": "s3cret"}}'`,
    'cannot be used together.',
  ],
])('a plugin that does `%s` gives a clear problem without its output', async (text, message) => {
  const { prod, register, script, runs } = await setUp();
  script(text);
  await register(undefined, true);
  const [status, { report }] = [await prod.status(), await testConnection(prod.id)];
  expect(status).toMatchObject({
    state: 'FAILING',
    problems: [{ message: expect.stringContaining(message) }],
  });
  expect(report.checks).toEqual([{ name: 'Credentials', message: expect.stringContaining(message) }]);
  expect(JSON.stringify([status, report, fleet.app.logged])).not.toContain('s3cret');
  expect(runs()).toBe(1);
  await prod.update({ enabled: false });
});

test('a plugin that hangs holds no request past its own limit, and is stopped with its children', async () => {
  const { register, parse, script, read } = await setUp();
  script('sleep 60 & echo $! >child; wait');
  const client = await register();
  await expect(client.get('/version', { timeoutMs: 50 })).rejects.toThrow('The login plugin has not given');
  const child = Number(await eventually(() => read('child')));
  fleet.app.nest.get(FileConnections).replace([]);
  await eventually(() => !existsSync(`/proc/${child}/cwd`));

  const file = parse({ kubeconfigFile: 'kubeconfig' });
  const renewer = new CredentialRenewer((signal) => loadCredentials(file, signal), fleet.clock, 50);
  await expect(renewer.current()).rejects.toThrow('The login plugin ./plugin did not finish in time');
});

test('neither the API nor a changed database can use the credentials in another way', async () => {
  const { prod, register, runs } = await setUp();
  const other = await fleet.cluster('other');
  await register();
  for (const change of [{ server: other.api.url }, { proxyUrl: other.api.url }, { source: 'KUBELET' }]) {
    expect((await testConnection(prod.id, change)).userErrors).toEqual([
      { message: expect.stringContaining('are used only as it says') },
    ]);
  }
  for (const change of [`source = 'KUBELET'`, `source = 'API_PROXY', server = '${other.api.url}'`]) {
    await sql(fleet.databaseUrl, `UPDATE cluster SET ${change} WHERE id = ${prod.id}`);
    expect((await testConnection(prod.id)).report.checks).toEqual([
      { name: 'Credentials', message: expect.stringContaining('does not have the cluster') },
    ]);
  }
  expect([runs(), other.api.connections]).toEqual([0, 0]);
});

test('bad input is reported at its field, and reading runs no program', async () => {
  const { prod, parse, write, runs } = await setUp();
  const server = prod.api.url;
  write('empty', '\n');
  expect(parse({ kubeconfigFile: 'kubeconfig' }).endpoint.server).toBe(server);
  for (const [input, pattern] of [
    [{ kubeconfigFile: 'missing' }, /^kubeconfigFile: .*cannot be read/],
    [{ kubeconfigFile: 'empty' }, /^kubeconfigFile: .*has no contexts/],
    [{ kubeconfigFile: 'kubeconfig', context: 'eu' }, /^context: .*"us"/],
    [{ kubeconfigFile: 'kubeconfig', server }, /^server: .*together/],
    [{ server, tokenFile: 'missing' }, /^tokenFile: .*ENOENT/],
    [{ server, tokenFile: 'empty' }, /^tokenFile: .*empty/],
    [{ server, tokenFile: 'ca.crt' }, /^tokenFile: .*not a bearer token/],
  ])
    expect(parse(input)).toEqual([expect.stringMatching(pattern)]);
  expect(runs()).toBe(0);
});
