import { describe, expect, it } from '@jest/globals';
import { stringify } from 'yaml';
import { InputErrors } from '#platform/api';
import { createCa } from '../../../../../test/support/certificates.js';
import { mergeConnection } from './merge-connection.js';

const TOKEN = 'secret-token-in-a-kubeconfig';
const authority = await createCa();
const { cert, key } = await authority.issueForClient({ notAfter: undefined });
const base64 = (text) => Buffer.from(text).toString('base64');

function config({ cluster = {}, user = {}, ...top } = {}) {
  const server = 'https://prod.example:6443';
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'prod',
    clusters: [
      {
        name: 'prod',
        cluster: { server, 'certificate-authority-data': base64(authority.certificate), ...cluster },
      },
      { name: 2024, cluster: { server: 'https://old.example' } },
    ],
    users: [
      { name: 'monitor', user: { token: TOKEN, ...user } },
      { name: 'cloud', user: { exec: { command: 'cloud-login' } } },
    ],
    contexts: [
      { name: 'prod', context: { cluster: 'prod', user: 'monitor', namespace: 'default' } },
      { name: 2024, context: { cluster: 2024, user: 'monitor' } },
      { name: 'cloud', context: { cluster: 'prod', user: 'cloud' } },
    ],
    ...top,
  };
}

function read(kubeconfig, more = {}) {
  const errors = new InputErrors();
  const text = typeof kubeconfig === 'string' ? kubeconfig : stringify(kubeconfig);
  const { setup } = mergeConnection({ kubeconfig: text, ...more }, null, errors);
  expect(JSON.stringify(errors.all)).not.toContain(TOKEN);
  return { setup, errors: errors.all };
}

const only = (field, message, code = 'INVALID') => ({
  setup: undefined,
  errors: [{ code, field: [field], message: expect.stringMatching(message) }],
});

describe('a kubeconfig', () => {
  const yaml = stringify(config());

  it.each([
    ['YAML', yaml],
    ['JSON', JSON.stringify(config())],
    ['JSON indented with tabs', JSON.stringify(config(), null, '\t')],
    ['YAML with CRLF and a byte-order mark', `\ufeff${yaml.replaceAll('\n', '\r\n')}`],
    ['YAML that is indented as a whole', yaml.replace(/^/gm, '    ')],
    ['YAML between document marks', `---\n${yaml}---\n`],
    ['YAML in a code fence', `\`\`\`yaml\n${yaml}\`\`\`\n`],
    ['YAML with no-break spaces', yaml.replaceAll(' ', '\u00a0')],
    ['YAML in quotes', `'${yaml}'`],
    ['YAML with literal \\n', yaml.replaceAll('\n', '\\n')],
    ['wrapped base64', base64(yaml).replace(/.{76}/g, '$&\n')],
    ['YAML with a merge key', `shared: &s {token: ${TOKEN}}\n${yaml.replace(`token: ${TOKEN}`, '<<: *s')}`],
    ['YAML with unused keys spelled out', config({ user: { exec: null, as: '', 'as-groups': [] } })],
  ])('is read from %s', (_form, kubeconfig) => {
    expect(read(kubeconfig)).toEqual({
      errors: [],
      setup: {
        source: 'API_PROXY',
        credentials: { token: TOKEN },
        endpoint: {
          server: 'https://prod.example:6443',
          certificateAuthority: authority.certificate,
          tlsServerName: null,
          insecureSkipTlsVerify: false,
          kubeletCertificateAuthority: null,
          proxyUrl: null,
        },
      },
    });
  });

  it('keeps a certificate and a token that come together', () => {
    const user = { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
    expect(read(config({ user })).setup.credentials).toEqual({
      token: TOKEN,
      clientCertificate: cert,
      clientKey: key,
    });
  });

  it('supplies TLS options, which arguments override', () => {
    const cluster = {
      'certificate-authority-data': null,
      'tls-server-name': 'a',
      'insecure-skip-tls-verify': 'yes',
    };
    expect(read(config({ cluster })).setup.endpoint).toMatchObject({
      tlsServerName: 'a',
      insecureSkipTlsVerify: true,
    });
    const overrides = { tlsServerName: 'b', insecureSkipTlsVerify: false };
    expect(read(config({ cluster }), overrides).setup.endpoint).toMatchObject(overrides);
  });

  it('uses the requested context, or else the current one, or else the only one', () => {
    expect(read(config(), { context: ' 2024\n' }).setup.endpoint.server).toBe('https://old.example');
    const single = config({ 'current-context': '', contexts: [config().contexts[1]] });
    expect(read(single).setup.endpoint.server).toBe('https://old.example');
  });

  it('lists its contexts when none can be chosen', () => {
    const listed = /Its contexts are "prod", "2024", "cloud"\.$/;
    expect(read(config(), { context: 'staging' })).toEqual(only('context', listed));
    expect(read(config({ 'current-context': null }))).toEqual(only('context', listed));
    expect(read(config({ 'current-context': 'gone' }))).toEqual(only('context', /current-context, "gone"/));
  });

  it.each([
    ['user', 'exec', { command: 'cloud-login' }],
    ['user', 'auth-provider', { name: 'oidc' }],
    ['user', 'client-certificate', 'client.crt'],
    ['user', 'client-key', 'client.key'],
    ['user', 'tokenFile', 'token.txt'],
    ['user', 'token-file', 'token.txt'],
    ['user', 'username', 'admin'],
    ['user', 'password', TOKEN],
    ['user', 'as', 'someone'],
    ['user', 'as-uid', '1'],
    ['user', 'as-groups', ['admins']],
    ['user', 'as-user-extra', { scope: ['a'] }],
    ['cluster', 'certificate-authority', 'ca.crt'],
  ])('is refused by name if its %s has %s', (section, name, value) => {
    expect(read(config({ [section]: { [name]: value } }))).toEqual(
      only('kubeconfig', `uses ${name}, but kubetide`, 'UNSUPPORTED_CREDENTIALS'),
    );
  });

  it('does not report unsupported credentials as missing too', () => {
    expect(read(config(), { context: 'cloud' })).toEqual(
      only('kubeconfig', /exec.*clusterAccessManifest/, 'UNSUPPORTED_CREDENTIALS'),
    );
  });

  it('is recognized as the output of kubectl config view without --raw', () => {
    const viewed = config({
      cluster: { 'certificate-authority-data': 'DATA+OMITTED' },
      user: { token: 'REDACTED' },
    });
    expect(read(viewed).errors.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^The kubeconfig's token .*REDACTED.*--raw/),
      expect.stringMatching(/^The kubeconfig's certificate-authority-data .*DATA\+OMITTED.*--raw/),
    ]);
  });

  const levels = (line) => Array.from({ length: 40 }, (_, index) => line(index + 1, `*a${index}`)).join('\n');

  it.each([
    ['broken YAML', `users:\n- token: "${TOKEN}\n  a: [`, /not valid YAML or JSON: .* at line \d+/],
    ['an alias that is not defined', `token: *${TOKEN}`, /aliases/],
    ['an alias bomb', `a0: &a0 [x]\n${levels((n, a) => `a${n}: &a${n} [${a}, ${a}, ${a}]`)}`, /aliases/],
    [
      'a merge bomb',
      `a0: &a0 {x: 1}\n${levels((n, a) => `a${n}: &a${n} {<<: [${a}, ${a}, ${a}]}`)}`,
      /aliases/,
    ],
    ['deep nesting', '['.repeat(10_000), /not valid YAML/],
    ['too many entries', 'a: 1\n'.repeat(50_000), /too many entries/],
    ['too many bytes', `# ${'x'.repeat(512 * 1024)}`, /at most 512 KiB/],
    ['two files run together', yaml + yaml, /duplicate key/],
    ['two documents', `${yaml}---\n${yaml}`, /several/],
    ['a path', '~/.kube/config', /not its path/],
    ['a token', TOKEN, /content of a kubeconfig|not valid YAML/],
    ['blank text', ' \n', /is empty/],
    ['an empty one', { clusters: null, contexts: null, users: null }, /no contexts/],
    ['a list of the wrong shape', config({ users: [{ user: { token: TOKEN } }] }), /users\[0\]\.name/],
    ['a context without its user', config({ users: [] }), /lacks the user "monitor"/],
    [
      'two users with the same name',
      config({ users: [{ name: 'monitor' }, { name: 'monitor' }] }),
      /more than one user/,
    ],
    ['a user without credentials', config({ user: { token: null } }), /token is needed/],
    ['a token that YAML reads as a number', config({ user: { token: 123 } }), /must be text/],
    ['a plain HTTP server', config({ cluster: { server: 'http://prod.example' } }), /server must use https/],
    ['a CA with verification off', config({ cluster: { 'insecure-skip-tls-verify': true } }), /not be used/],
  ])('is refused, without being quoted, for %s', (_what, kubeconfig, cause) => {
    expect(read(kubeconfig)).toEqual(only('kubeconfig', cause));
  });

  it.each(['server', 'token', 'certificateAuthority', 'clientKey'])('cannot be given with %s', (field) => {
    expect(read(config(), { [field]: TOKEN })).toEqual(only(field, /together with a kubeconfig/));
  });
});
