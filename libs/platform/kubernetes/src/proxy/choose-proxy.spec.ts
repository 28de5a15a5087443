import { inspect } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { tunnelTo } from '../client/connection.js';
import { chooseProxy } from './choose-proxy.js';
import { ProxyServer } from './proxy-url.js';
import { isRefusedTarget } from './target-guard.js';

const PROXY = 'http://proxy.example:3128';
const chosen = (url, env, given?) => chooseProxy(new URL(url), given, env)?.address ?? null;

describe("a proxy's URL", () => {
  it.each([
    ['proxy.example:3128', PROXY],
    ['HTTP://Proxy.Example:3128/', PROXY],
    ['https://proxy.example', 'https://proxy.example:443'],
    ['socks5h://PROXY.example', 'socks5://proxy.example:1080'],
    ['socks5://me:secret@[::1]:9', 'socks5://[::1]:9'],
  ])('%s is %s', (text, address) => expect(new ProxyServer(text).address).toBe(address));

  it('keeps a password with any characters, and does not print it', () => {
    const proxy = new ProxyServer('corp%5Cme:p@ss%2F$&100%@proxy.example:3128');
    const login = { username: 'corp\\me', password: 'p@ss/$&100%' };
    expect([proxy.login(), new ProxyServer(proxy.secretUrl()).login()]).toEqual([login, login]);
    expect(inspect(proxy) + JSON.stringify(proxy)).not.toContain('p@ss');
  });

  it.each([
    ['ftp://proxy.example', /must start with/],
    ['http://me:12/secret@proxy.example', /%2F/],
    ['http://me:sec#ret@proxy.example', /%23/],
    ['socks5://', /must be a URL/],
    ['http://169.254.169.254:80', /metadata/],
    ['socks5://2852039166', /metadata/],
    ['https://[fe80::1]', /link-local/],
  ])('%s is refused', (text, message) => expect(() => new ProxyServer(text)).toThrow(message));
});

describe('the environment', () => {
  it('has a variable for each scheme, in either case', () => {
    const env = { HTTPS_PROXY: PROXY, https_proxy: 'other:1', http_proxy: 'plain:2' };
    expect(['https', 'wss', 'http', 'ws'].map((scheme) => chosen(`${scheme}://a.example`, env))).toEqual([
      PROXY,
      PROXY,
      'http://plain:2',
      'http://plain:2',
    ]);
    expect(chosen('https://a.example', { HTTP_PROXY: PROXY })).toBeNull();
  });

  it('yields to a given proxy, which NO_PROXY does not affect', () => {
    const env = { HTTPS_PROXY: PROXY, NO_PROXY: 'b.example' };
    expect(chosen('https://a.example', env, 'direct')).toBeNull();
    expect(chosen('https://b.example', env, 'socks5://own:1')).toBe('socks5://own:1');
  });

  it('is named, but not quoted, if it is invalid', () => {
    expect(() => chosen('https://a.example', { HTTPS_PROXY: 'ftp://me:secret@proxy' })).toThrow(
      /^HTTPS_PROXY must start with http:\/\/, https:\/\/ or socks5:\/\/\.$/,
    );
  });

  it.each(
    'localhost a.localhost 127.0.0.2 [::1] [::ffff:127.0.0.1] alertmanager am.ops.svc am.ops.svc.cluster.local. 10.96.0.1'.split(
      ' ',
    ),
  )('does not apply to %s', (host) => {
    expect(
      chosen(`https://${host}`, { HTTPS_PROXY: PROXY, KUBERNETES_SERVICE_HOST: '10.96.0.1' }),
    ).toBeNull();
  });

  it.each([
    ['*', 'a.example', true],
    ['corp.example', 'corp.example', true],
    ['corp.example', 'k8s.corp.example.', true],
    ['corp.example', 'notcorp.example', false],
    ['.corp.example', 'corp.example', false],
    ['*.corp.example', 'k8s.corp.example', true],
    ['x.example, CORP.example ,', 'corp.example', true],
    ['corp.example:6443', 'corp.example:6443', true],
    ['corp.example:6443', 'corp.example', false],
    ['corp.example:443', 'corp.example', true],
    ['10.0.0.0/8', '10.1.2.3:6443', true],
    ['10.0.0.0/8', '11.1.2.3', false],
    ['10.0.0.0/8,10.0.0.0/99', '[fd00::1]', false],
    ['fd00::/8', '[fd00::1]', true],
    ['fd00:0::1', '[fd00::1]', true],
    ['[fd00::1]:6443', '[fd00::1]:6443', true],
    ['10.1.2.3:80', '10.1.2.3', false],
    ['2.3', '10.1.2.3', false],
    [',', 'a.example', false],
  ])('NO_PROXY=%s for %s is %s', (noProxy, host, isDirect) => {
    expect(chosen(`https://${host}`, { HTTPS_PROXY: PROXY, no_proxy: noProxy })).toBe(
      isDirect ? null : PROXY,
    );
  });

  it('sends kubelets through the proxy only if their API server goes through it', () => {
    Object.assign(process.env, { HTTPS_PROXY: PROXY, NO_PROXY: 'near.example,10.2.0.0/16' });
    const isProxied = (kubelet, server) => tunnelTo(new URL(kubelet), { server }) !== undefined;
    expect(isProxied('https://10.1.0.1:10250', 'https://far.example')).toBe(true);
    expect(isProxied('https://10.2.0.1:10250', 'https://far.example')).toBe(false);
    expect(isProxied('https://10.1.0.1:10250', 'https://near.example')).toBe(false);
  });
});

it.each([
  ['169.254.169.254', [], true],
  ['fd00:ec2::254', [], true],
  ['metadata.google.internal', [], true],
  ['mixed.example', ['10.0.0.1', '169.254.169.254'], true],
  ['k8s.example', ['10.0.0.1'], false],
  ['known-only-to-the-proxy.example', [], false],
])('a proxy is never asked for %s, with the addresses %j: %s', async (host, addresses, isRefused) => {
  expect(await isRefusedTarget(host, async () => addresses)).toBe(isRefused);
});
