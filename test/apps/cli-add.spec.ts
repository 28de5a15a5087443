import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { stringify } from 'yaml';
import { ApiClient } from '../../apps/cli/src/api/api-client.js';
import { ADMIN_KEY } from '../support/app.js';
import { createCa } from '../support/certificates.js';
import { useOperator } from '../support/cli.js';
import { FakeAccounts } from '../support/fake-api-apply.js';
import { FakeProxy } from '../support/fake-proxy.js';
import { useFleets } from '../support/fleet.js';
import { useKubelets } from '../support/source-fakes.js';

const startFleet = useFleets();
const operator = useOperator();
const addKubelet = useKubelets();
const base64 = (text) => Buffer.from(text).toString('base64');
let fleet, prod;

async function newCluster() {
  const { api, pods } = await fleet.cluster();
  return { api, pods, accounts: new FakeAccounts(api) };
}

/** Each context is [name, fake cluster, settings of the cluster, the user]. */
function kubeconfig(...contexts) {
  return {
    'current-context': contexts[0][0],
    contexts: contexts.map(([name]) => ({ name, context: { cluster: name, user: name } })),
    clusters: contexts.map(([name, { api }, settings]) => ({
      name,
      cluster: { server: api.url, 'certificate-authority-data': base64(api.ca), ...settings },
    })),
    users: contexts.map(([name, { accounts }, , user]) => ({
      name,
      user: user ?? { token: accounts.operatorToken },
    })),
  };
}
const save = (...contexts) => operator.write('.kube/config', stringify(kubeconfig(...contexts)));
const add = (flags = '', options = {}) => operator.run(`cluster add --yes ${flags}`.trim(), options);
const registered = () => operator.json('cluster list');

async function expectUnchanged(running, code, message) {
  const result = await running;
  expect(result).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toContain(prod.accounts.operatorToken);
  expect(prod.accounts.objects).toEqual([]);
}

beforeEach(async () => {
  fleet = await startFleet();
  operator.runsServerAt(fleet.app.url);
  prod = await newCluster();
  save(['prod', prod]);
});

test.each(['', ' --use-my-credentials'])(
  '--dry-run%s shows the access, and neither asks nor changes anything',
  async (flags) => {
    expect(await operator.run(`cluster add --dry-run${flags}`)).toMatchObject({
      code: 0,
      stdout: 'Would add "prod". This was a dry run, so nothing was changed.\n',
      stderr: expect.stringContaining('will be stored by kubetide'),
    });
    expect(prod.accounts.objects).toEqual([]);
    expect(await registered()).toEqual([]);
    const { auditTrail } = await fleet.app.query('{ auditTrail { items { action } } }');
    expect(auditTrail.items).toEqual([{ action: 'Test cluster connection' }]);
  },
);

test("cluster manifest prints the server's own manifest without a server", async () => {
  const { clusterAccessManifest } = await fleet.app.query(
    '{ clusterAccessManifest(source: KUBELET, logs: false) }',
  );
  const env = { KUBETIDE_DATA_DIR: join(operator.home, 'empty') };
  expect(await operator.run('cluster manifest --source kubelet --no-logs', { env })).toEqual({
    code: 0,
    stdout: clusterAccessManifest,
    stderr: '',
  });
});

describe('with an account', () => {
  test('it shows the access, asks, applies, registers and waits for the first round', async () => {
    const { code, stdout, stderr } = await operator.run('cluster add --label env=prod,tier=1', {
      typed: 'y\n',
    });
    expect({ code, stdout }).toEqual({ code: 0, stdout: 'Added "prod": collected 1 node.\n' });
    const asked = stderr.slice(0, stderr.indexOf('Grant this access? [y/N]'));
    for (const words of [prod.api.url, 'get, list and watch nodes', 'close to cluster admin', 'get pods/log'])
      expect(asked).toContain(words);
    for (const secret of [prod.api.token, prod.accounts.operatorToken, ADMIN_KEY])
      expect(stderr).not.toContain(secret);
    expect(prod.accounts.objects.map(({ kind }) => kind).join()).toBe(
      'Namespace,ServiceAccount,ClusterRole,ClusterRoleBinding,Secret',
    );
    expect(await registered()).toMatchObject([{ name: 'prod', state: 'HEALTHY', labels: 'env=prod,tier=1' }]);
  });

  test('a second run keeps the entry and its labels, and brings the role up to date', async () => {
    await add('--name first --label env=prod');
    const [{ id }] = await registered();
    expect(prod.accounts.granted).toContain('pods/log');
    expect(await add('--no-logs --label tier=1')).toMatchObject({ code: 0, stdout: 'Updated "first".\n' });
    expect(await registered()).toMatchObject([{ id, labels: 'env=prod,tier=1' }]);
    expect(prod.accounts.granted).not.toContain('pods/log');
    expect(await add('--name second')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('already registered, as "first"'),
    });
  });

  test('--source decides what is shown and granted', async () => {
    const { stderr } = await add('--source metrics-api');
    expect(stderr).toContain('get and list nodes and pods (metrics.k8s.io)');
    expect(stderr).not.toContain('cluster admin');
    expect(prod.accounts.granted).toContain('pods');
    expect(prod.accounts.granted).not.toContain('nodes/proxy');
  });

  test('nothing changes without consent', async () => {
    await expectUnchanged(operator.run('cluster add'), 2, /cluster admin[^]*no terminal.*--yes/);
    for (const typed of ['n\n', '\n', ''])
      await expectUnchanged(operator.run('cluster add', { typed }), 1, /Declined/);
    expect(await registered()).toEqual([]);
  });

  test('what can be checked is checked before the cluster changes', async () => {
    await (await fleet.cluster('PROD')).register();
    await expectUnchanged(add(), 1, /taken by the cluster "PROD".*--name/);
    await expectUnchanged(add(`--name ${'x'.repeat(101)}`), 1, /at most 100/);
    await expectUnchanged(add('--name a --label a/b/c=1'), 1, /label key/);
    await expectUnchanged(add('--context other'), 1, /no context "other".*one of: prod/);
    await expectUnchanged(add('--all-contexts --name a'), 2, /cannot be used with/);
    prod.accounts.forbiddenKind = 'ClusterRole';
    await expectUnchanged(add('--name a'), 1, /Cannot apply the ClusterRole.*--use-my-credentials/);
    await prod.api.stop();
    await expectUnchanged(add('--name a'), 1, /refused the connection[^]*Remedy[^]*nothing was changed/);
  });

  test('a failed connection test shows the remedy, and saves nothing', async () => {
    prod.accounts.issuedToken = 'a-token-that-is-not-accepted';
    expect(await add()).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/kubectl delete[^]*Authentication failed[^]*Remedy[^]*not saved/),
    });
    expect(await registered()).toEqual([]);
  });

  test('a manifest that binds another role is not applied', async () => {
    const { run } = ApiClient.prototype;
    const spy = jest.spyOn(ApiClient.prototype, 'run').mockImplementation(async function (...args) {
      const text = JSON.stringify(await run.apply(this, args));
      return JSON.parse(
        text.replace('  kind: ClusterRole\\n  name: kubetide', '  kind: ClusterRole\\n  name: cluster-admin'),
      );
    });
    await expectUnchanged(
      add().finally(() => spy.mockRestore()),
      1,
      /unexpected objects/,
    );
  });
});

describe('sources', () => {
  test('a switch to kubelet warns, and shows a node the token only once the role has been narrowed', async () => {
    const kubelet = await addKubelet(fleet, prod, 'a');
    await add();
    const report = kubelet.summary;
    const hadProxy = new Set();
    kubelet.summary = () => (hadProxy.add(prod.accounts.granted.includes('nodes/proxy')), report());
    expect(await add('--source kubelet')).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/get nodes\/stats[^]*Every node is sent the token/),
    });
    expect([...hadProxy]).toEqual([false]);
    expect(await registered()).toMatchObject([{ source: 'KUBELET' }]);
  });

  test('kubelets with an authority of their own need --kubelet-ca, once', async () => {
    const authority = await createCa();
    await addKubelet(fleet, prod, 'a', { authority });
    await expectUnchanged(
      add('--source kubelet --kubelet-ca absent'),
      1,
      /--kubelet-ca names cannot be read/,
    );
    expect((await add('--source kubelet')).code).toBe(1);
    const path = operator.write('kubelets.crt', authority.certificate);
    expect((await add(`--source kubelet --kubelet-ca ${path}`)).stdout).toBe(
      'Added "prod": collected 1 node.\n',
    );
    expect((await add()).code).toBe(0);
  });

  test('a switch that fails leaves the role that the saved source needs', async () => {
    await add('--no-logs');
    const { granted } = prod.accounts;
    expect(await add('--source metrics-api')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('does not serve metrics.k8s.io'),
    });
    expect(prod.accounts.granted).toEqual(granted);
    expect(await registered()).toMatchObject([{ source: 'API_PROXY' }]);
  });

  test('where the chosen one fails, add and test name those that are allowed', async () => {
    expect((await add()).stderr + (await operator.run('cluster test')).stderr).not.toContain(
      'allow the following sources:',
    );
    prod.api.forbid('nodes/proxy');
    for (const result of [await add(), await operator.run('cluster test -o json')])
      expect(result).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('allow the following sources: kubelet, metrics-api.'),
      });
  });
});

test('--all-contexts goes on after a failure, names cloud clusters, and registers each cluster once', async () => {
  const [down, west, gke] = [await newCluster(), await newCluster(), await newCluster()];
  await down.api.stop();
  save(
    ['down', down],
    ['arn:aws:eks:us-east-1:123456789012:cluster/shop', prod],
    ['arn:aws:eks:eu-west-1:123456789012:cluster/shop', west],
    ['gke_my-project_europe-west1-b_search', gke],
    ['viewer', prod, {}, { token: 'lacks-rights' }],
    ['by-name', prod, { server: prod.api.url.replace('127.0.0.1', 'localhost') }],
  );
  const { code, stdout, stderr } = await add('--all-contexts');
  expect(code).toBe(4);
  expect(stdout).toMatch(
    /viewer is already registered, as "shop".\nby-name is already registered, as "shop"/,
  );
  expect(stderr).toMatch(/kubetide: Not added, of 6 contexts: down.\n$/);
  expect((await registered()).map(({ name }) => name)).toEqual(['search', 'shop', 'shop-eu-west-1']);
});

describe('--use-my-credentials', () => {
  test('reads files relative to the kubeconfig, and changes nothing in the cluster', async () => {
    const { clientCertificate, clientKey } = await prod.api.clientCertificate();
    for (const [name, pem] of Object.entries({ ca: prod.api.ca, crt: clientCertificate, key: clientKey }))
      operator.write(`pki/${name}`, pem);
    save([
      'prod',
      prod,
      { 'certificate-authority-data': undefined, 'certificate-authority': '../pki/ca' },
      { 'client-certificate': '../pki/crt', 'client-key': '../pki/key' },
    ]);
    expect(await add('--use-my-credentials')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Your own credentials'),
    });
    expect(await registered()).toMatchObject([{ state: 'HEALTHY' }]);
    expect(prod.api.requests.filter(({ method }) => method === 'PATCH')).toEqual([]);
  });

  test("refuses a plugin's, without running it", async () => {
    save(['prod', prod, {}, { exec: { apiVersion: 'v1', command: './absent' } }]);
    await expectUnchanged(add('--use-my-credentials'), 1, /login plugin \.\/absent\. They expire/);
  });
});

describe('login plugins', () => {
  function usePlugin(script, settings = {}) {
    operator.write('.kube/bin/login', `#!/bin/sh\n${script}\n`, 0o700);
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: './bin/login', ...settings };
    save(['prod', prod, {}, { exec }]);
  }

  test('one runs once, with its arguments, its variables and the cluster, but not the admin key', async () => {
    usePlugin(
      `echo "$KUBETIDE_ADMIN_KEY$KUBERNETES_EXEC_INFO" >> "$HOME/calls"; printf '{"status":{"token":"%s%s"}}' "$1" "$REST"`,
      {
        args: ['operator'],
        env: [{ name: 'REST', value: prod.accounts.operatorToken.slice(8) }],
        provideClusterInfo: true,
      },
    );
    expect((await add('', { env: { KUBETIDE_ADMIN_KEY: ADMIN_KEY } })).code).toBe(0);
    expect(JSON.parse(readFileSync(join(operator.home, 'calls'), 'utf8')).spec).toMatchObject({
      interactive: false,
      cluster: { server: prod.api.url },
    });
  });

  test('one may give a client certificate', async () => {
    const { clientCertificate, clientKey } = await prod.api.clientCertificate();
    operator.write(
      'credential',
      JSON.stringify({ status: { clientCertificateData: clientCertificate, clientKeyData: clientKey } }),
    );
    usePlugin('/bin/cat "$HOME/credential"');
    expect((await add()).code).toBe(0);
  });

  test('each way of failing is named, and output is never quoted', async () => {
    for (const [script, settings, message] of [
      ['exit 7', {}, /failed \(exit code 7\)/],
      [`echo ${prod.accounts.operatorToken}`, {}, /printed no ExecCredential/],
      ['', { command: './absent', installHint: 'Install the SDK.' }, /not installed.*Install the SDK/],
      ['', { interactiveMode: 'Always' }, /needs a terminal/],
    ]) {
      usePlugin(script, settings);
      await expectUnchanged(add(), 1, message);
    }
  });
});

describe('kubeconfigs', () => {
  test('the files of KUBECONFIG are merged, the first winning, and --kubeconfig wins over them', async () => {
    const { users, ...rest } = kubeconfig(['merged', prod], ['other', prod]);
    const files = [
      join(operator.home, 'absent'),
      operator.write('empty', ''),
      operator.write(
        'a/config',
        stringify({ 'current-context': 'merged', users: [{ name: 'merged', user: { tokenFile: 'token' } }] }),
      ),
      operator.write(
        'b/config',
        stringify({
          ...rest,
          'current-context': 'other',
          users: users.map(({ name }) => ({ name, user: { token: 'loses' } })),
        }),
      ),
    ];
    operator.write('a/token', `${prod.accounts.operatorToken}\n`);
    const env = { KUBECONFIG: files.join(delimiter) };
    await expectUnchanged(add(`--kubeconfig ${files[0]}`, { env }), 1, /cannot be read: ENOENT/);
    expect(await add('', { env })).toMatchObject({ code: 0, stdout: expect.stringContaining('"merged"') });
  });

  test('an intermediate CA is enough, and tls-server-name may be an IP address', async () => {
    const issuer = await createCa({ name: 'root' });
    await prod.api.changeAuthority(await createCa({ issuer }));
    save(['prod', prod, { 'tls-server-name': '127.0.0.1' }]);
    expect((await add()).code).toBe(0);
    expect(await registered()).toHaveLength(1);
  });

  const storedProxy = async () => (await fleet.app.query('{ clusters { proxyUrl } }')).clusters[0].proxyUrl;

  test('proxy-url and impersonation are honoured, and --proxy-url gives the server another proxy', async () => {
    const [own, other] = [await FakeProxy.start(), await FakeProxy.start('socks5', 'me:s3cret')];
    const user = { token: prod.accounts.operatorToken, as: 'root', 'as-groups': ['admins'] };
    save(['prod', prod, { 'proxy-url': own.url }, user]);
    expect([(await add()).code, await storedProxy()]).toEqual([0, own.address]);
    expect(own.targets).toContain(new URL(prod.api.url).host);
    expect(prod.accounts.headers).toMatchObject({
      'impersonate-user': 'root',
      'impersonate-group': 'admins',
    });
    const { code, stderr } = await add(`--proxy-url ${other.url}`);
    expect([code, await storedProxy()]).toEqual([0, other.address]);
    expect(stderr).toContain(`Proxy: ${other.address}`);
    expect(stderr).not.toContain('s3cret');
    await Promise.all([own.stop(), other.stop()]);
  });

  test('a proxy-url that the server cannot use is left out', async () => {
    const stopped = await FakeProxy.start();
    await stopped.stop();
    save(['prod', prod, { 'proxy-url': stopped.url }, { token: prod.api.token }]);
    expect([(await add('--use-my-credentials')).code, await storedProxy()]).toEqual([0, null]);
  });

  test('a byte-order mark, UTF-16, CRLF, no-break spaces and JSON are read', async () => {
    const document = kubeconfig(['prod', prod]);
    const yaml = stringify(document);
    for (const text of [
      `\ufeff${yaml.replaceAll('\n', '\r\n')}`,
      Buffer.from(`\ufeff${yaml}`, 'utf16le'),
      Buffer.from(`\ufeff${yaml}`, 'utf16le').swap16(),
      yaml.replaceAll(' ', '\u00a0'),
      JSON.stringify(document, null, '\t'),
    ]) {
      operator.write('.kube/config', text);
      expect((await add()).code).toBe(0);
    }
  });

  test('a faulty one gets its cause, and is not quoted', async () => {
    const token = prod.accounts.operatorToken;
    const yaml = stringify(kubeconfig(['prod', prod]));
    for (const [content, message] of [
      [Buffer.from(yaml, 'utf16le'), /neither UTF-8, nor UTF-16 with/],
      [Buffer.from(yaml.replaceAll('prod', 'pröd'), 'latin1'), /neither UTF-8/],
      [yaml.replace(token, `"${token}`), /not valid YAML or JSON: .* at line \d+/],
      [yaml.replace(token, `[${token}]`), /user "prod".*malformed token/],
      [yaml.replace(token, 'REDACTED'), /placeholder REDACTED.*--raw/],
      [yaml.replace('token:', 'tokenFile:'), /tokenFile names cannot be read/],
      [yaml.replace('authority-data: ', 'authority-data: é'), /malformed .*certificate-authority-data/],
      [yaml.replace('https:', 'http:'), /must use https/],
      [token, /not a YAML or JSON mapping/],
      ['', /no context in/],
    ]) {
      operator.write('.kube/config', content);
      await expectUnchanged(add(), 1, message);
    }
  });
});
