// Two replicas behind an https public URL with a path, and a real provider with a private CA.
import dns from 'node:dns';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { parseSetCookie } from 'cookie';
import { DataSource } from 'typeorm';
import { Agent, fetch } from 'undici';
import { HOUR_MS, parseSettings } from '#platform/config';
import { GraphqlSockets } from '../../apps/server/src/sockets/graphql-sockets.js';
import { Sessions } from '../../libs/features/auth/src/sign-in/sessions.js';
import { ADMIN_KEY, startApp } from '../support/app.js';
import { createCa } from '../support/certificates.js';
import { FakeProxy } from '../support/fake-proxy.js';
import { eventually, useFleets } from '../support/fleet.js';
import { CLIENT_SECRET, newSigningKey, startIdentityProvider } from '../support/identity-provider.js';
import { MINUTE } from '../support/manual-clock.js';
import { setRoleBindings } from '../support/role-bindings.js';
import { openSocket } from '../support/socket-client.js';

const ORIGIN = 'https://tools.example.test';
const PUBLIC_URL = `${ORIGIN}/tide`;
const MANY = Array.from(
  { length: 300 },
  (_, n) => `${String(n).padStart(8, '0')}-aaaa-bbbb-cccc-dddddddddddd`,
);
const BINDINGS = [
  { groups: ['shop', '/platform/on call', MANY[299]], role: 'VIEWER', namespaces: ['shop'] },
  { emails: ['root@example.test'], role: 'ADMIN' },
];
const ROOT = { email: 'root@example.test' };
const accounts = {
  ann: { name: 'Ann', groups: ['shop'] },
  root: { name: 'Ruth Root', ...ROOT, email_verified: true },
  crowd: { groups: MANY },
  stranger: { name: 'Sam\n\u202eStranger', groups: ['sales', 'shop\0'] },
};

let provider, dispatcher, settings, fleet, replicas, secretFile;
const extras = [];
afterEach(async () => {
  jest.restoreAllMocks();
  syncBuiltinESMExports();
  delete process.env.HTTPS_PROXY;
  for (const name of Object.keys(provider.quirks)) delete provider.quirks[name];
  await Promise.all(extras.splice(0).map((app) => app.stop()));
});
afterAll(async () => {
  await replicas[1].stop();
  provider.stop();
  await dispatcher.close();
});
const startFleet = useFleets();

beforeAll(async () => {
  const ca = await createCa();
  const tls = await ca.issueForServer({ names: ['127.0.0.1', 'far.test'] });
  provider = await startIdentityProvider({
    publicUrls: [PUBLIC_URL],
    accounts,
    tls,
    issuerEnd: '/',
    discovery: { msgraph_host: 'graph.example.test' },
  });
  dispatcher = new Agent({ connect: { ca: ca.certificate } });
  secretFile = join(mkdtempSync(join(tmpdir(), 'sign-in-')), 'secret');
  writeFileSync(secretFile, `${CLIENT_SECRET}\n`);
  settings = {
    ...provider.settings,
    oidcClientSecret: undefined,
    oidcClientSecretFile: secretFile,
    oidcGroupsClaims: ['groups', 'realm_access.roles'],
    oidcCa: ca.certificate,
    publicUrl: PUBLIC_URL,
  };
  fleet = await startFleet({ keep: true, ...settings });
  replicas = [fleet.app, await startReplica()];
  await setRoleBindings(fleet.app, BINDINGS);
});

const startReplica = (changes) =>
  startApp({ databaseUrl: fleet.databaseUrl, clock: fleet.clock, ...settings, ...changes });
const sql = (text) => fleet.app.nest.get(DataSource).query(text);
const logged = () => replicas.flatMap((app) => app.logged);
const problemIn = (url) => new URL(url).searchParams.get('sign-in-problem');

/** A browser with its cookies. Its requests go to each replica in turn, and the second gets them without the path. */
class Visitor {
  ours = new Map();
  providers = new Map();
  turn = 0;

  constructor(readonly apps = replicas) {}

  get cookie() {
    return [...this.ours].map((pair) => pair.join('=')).join('; ');
  }

  async send(url, { headers, ...init } = {}) {
    const isOurs = url.startsWith(ORIGIN);
    const jar = isOurs ? this.ours : this.providers;
    const index = isOurs ? this.turn++ % this.apps.length : 0;
    const target = isOurs ? url.replace(index === 0 ? ORIGIN : PUBLIC_URL, this.apps[index].url) : url;
    const cookie = [...jar].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(target, {
      ...init,
      headers: { cookie, ...headers },
      redirect: 'manual',
      dispatcher,
    });
    const cookies = response.headers.getSetCookie().map((text) => parseSetCookie(text));
    for (const { name, value } of cookies) {
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    const location = new URL(response.headers.get('location') ?? '', url).href;
    return {
      status: response.status,
      headers: response.headers,
      cookies,
      location,
      text: await response.text(),
    };
  }

  /** Returns the URL that the provider sends the browser back to. */
  async authorize(account, next = '/') {
    let reply = await this.send(`${PUBLIC_URL}/auth/sign-in?${new URLSearchParams({ next })}`);
    this.providers.clear();
    while (!reply.location.startsWith(ORIGIN)) {
      const form = reply.location.includes('/interaction/') && { method: 'POST', body: `account=${account}` };
      reply = await this.send(reply.location, form || {});
      expect(reply.status).toBe(303);
    }
    return reply.location;
  }

  /** Returns the URL at which the browser ends up. */
  async signIn(account, next) {
    const url = await this.authorize(account, next);
    return url.includes('/auth/callback') ? (await this.send(url)).location : url;
  }

  async person() {
    return JSON.parse((await this.send(`${PUBLIC_URL}/auth/session`)).text).person;
  }

  async graphql(query = '{ permissions { name role namespaces } }', headers = { origin: ORIGIN }) {
    const { status, text } = await this.send(`${PUBLIC_URL}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ query }),
    });
    return { status, ...JSON.parse(text) };
  }

  signOut(headers = { origin: ORIGIN }) {
    return this.send(`${PUBLIC_URL}/auth/sign-out`, { method: 'POST', headers });
  }

  async subscribe(app) {
    const client = await openSocket(`${app.url}/tide`, { origin: ORIGIN, headers: { cookie: this.cookie } });
    await client.init();
    client.start('subscription { roundFinished { id } }');
    expect(await client.request()).toEqual({ data: { clusters: [] } });
    return client;
  }
}

async function signedIn(account) {
  const visitor = new Visitor();
  expect(await visitor.signIn(account)).toBe(`${PUBLIC_URL}/`);
  return visitor;
}

test('a sign-in begins on one replica and ends on the other, and its cookie is stored only as a hash', async () => {
  const visitor = new Visitor();
  const { cookies, location } = await visitor.send(
    await visitor.authorize('ann', '/alerts?cluster=1&q=a%26b'),
  );
  expect(location).toBe(`${PUBLIC_URL}/alerts?cluster=1&q=a%26b`);
  const cookie = cookies.find(({ value }) => value);
  expect(cookie).toMatchObject({
    httpOnly: true,
    secure: true,
    sameSite: 'lax',
    path: '/tide',
    maxAge: 12 * 3600,
  });
  expect([...visitor.ours.keys()]).toEqual([expect.stringMatching(/^__Secure-kubetide-\w+-session$/)]);

  const permissions = { name: 'Ann', role: 'VIEWER', namespaces: ['shop'] };
  expect([(await visitor.graphql()).data, (await visitor.graphql()).data]).toEqual([
    { permissions },
    { permissions },
  ]);
  const stored = await sql(
    `SELECT person_session::text, digest = sha256('${cookie.value}') AS hashed FROM person_session`,
  );
  expect(stored).toMatchObject([{ hashed: true }]);
  expect(JSON.stringify([stored, logged()])).not.toContain(cookie.value);

  const download = await visitor.send(`${PUBLIC_URL}/export/usage.csv`);
  expect([download.status, download.headers.get('cache-control')]).toEqual([200, 'no-store']);
  expect((await visitor.send(`${PUBLIC_URL}/metrics`)).status).toBe(403);
});

test('300 groups arrive whole, and the cookie stays small', async () => {
  const visitor = await signedIn('crowd');
  expect(await visitor.person()).toMatchObject({ name: 'crowd', groups: MANY, hasAccess: true });
  expect(visitor.cookie.length).toBeLessThan(100);
});

test('without a matching binding there is no access, until one is added', async () => {
  const visitor = await signedIn('stranger');
  expect(await visitor.person()).toMatchObject({ name: 'Sam Stranger', groups: ['sales'], hasAccess: false });
  expect(await visitor.graphql()).toMatchObject({
    status: 401,
    errors: [{ message: expect.stringMatching(/No role binding/) }],
  });
  await setRoleBindings(fleet.app, [...BINDINGS, { groups: ['sales'], role: 'VIEWER' }]);
  expect((await visitor.graphql()).status).toBe(200);
  await setRoleBindings(fleet.app, BINDINGS);
});

test.each([
  ['groups only in userinfo', { userinfo: { groups: ['shop'] } }, 'VIEWER'],
  ['groups only in the ID token', { idToken: { groups: ['shop'] } }, 'VIEWER'],
  ['one group as text', { groups: 'shop' }, 'VIEWER'],
  ['a group as a path', { groups: ['/platform/on call'] }, 'VIEWER'],
  ['a nested claim', { realm_access: { roles: ['shop'] } }, 'VIEWER'],
  ['no groups, and a verified email', { email: 'Root@Example.test', email_verified: true }, 'ADMIN'],
  ['email_verified as text', { ...ROOT, email_verified: 'true' }, 'ADMIN'],
  ["Entra ID's verified domain", { ...ROOT, xms_edov: true }, 'ADMIN'],
  ['no email_verified', ROOT, undefined],
  ['an email that is not verified', { ...ROOT, email_verified: 'false' }, undefined],
  [
    'a verification of another email',
    { idToken: ROOT, userinfo: { email: 'a@b.test', email_verified: true } },
    undefined,
  ],
])('a provider that sends %s', async (_name, claims, role) => {
  accounts.guest = claims;
  expect((await (await signedIn('guest')).graphql()).data?.permissions.role).toBe(role);
});

test("groups that Entra ID leaves out are read from Microsoft Graph, and the page is told if they can't be", async () => {
  accounts.guest = {};
  provider.quirks.idToken = { _claim_names: { groups: 'src1' } };
  const replyWith = (reply) => (provider.quirks.replies = { '/v1.0/me/getMemberGroups': reply });
  replyWith(({ headers }) => (/^Bearer ./.test(headers.authorization) ? [200, { value: MANY }] : [401, {}]));
  expect(await (await signedIn('guest')).person()).toMatchObject({ groups: MANY, groupsIncomplete: false });
  replyWith(() => [403, { error: {} }]);
  expect(await (await signedIn('guest')).person()).toMatchObject({
    hasAccess: false,
    groupsIncomplete: true,
  });
});

test('a provider that takes the secret only in a header, or whose userinfo fails, still works', async () => {
  provider.quirks.replies = {
    '/token': ({ headers }) => (!headers.authorization ? [401, { error: 'invalid_client' }] : undefined),
    '/me': () => [500, {}],
  };
  expect(await (await signedIn('ann')).person()).toMatchObject({ hasAccess: true });
});

test('a wrong, expired, reused or stolen code gives no session', async () => {
  const visitor = new Visitor();
  const problemOf = async (url, who = visitor) => problemIn((await who.send(url)).location);
  const codeIn = (url) => new URL(url).searchParams.get('code');
  const withCode = (url, code) => url.replace(codeIn(url), code);

  expect(await problemOf(withCode(await visitor.authorize('ann'), 'wrong'))).toBe('code');
  const expired = await visitor.authorize('ann');
  await provider.expireCode(codeIn(expired));
  expect(await problemOf(expired)).toBe('code');

  const other = new Visitor();
  const others = await other.authorize('root');
  expect(await problemOf(others)).toBe('stale');
  // The code belongs to another PKCE verifier.
  expect(await problemOf(withCode(await visitor.authorize('ann'), codeIn(others)))).toBe('code');

  const used = await other.authorize('root');
  const copy = Object.assign(new Visitor(), { ours: new Map(other.ours) });
  expect([await problemOf(used, other), await problemOf(used, other), await problemOf(used, copy)]).toEqual([
    null,
    'stale',
    'code',
  ]);

  const slow = await visitor.authorize('ann');
  fleet.clock.advance(31 * MINUTE);
  expect(await problemOf(slow)).toBe('stale');
  expect(await problemOf(`${PUBLIC_URL}/auth/callback?state=a;b&state=%00&code[]=1`)).toBe('stale');
  expect([await visitor.person(), await copy.person()]).toEqual([null, null]);
  expect(JSON.stringify(logged())).not.toContain(codeIn(used));
});

test.each([
  ['audience', () => ({ idToken: { aud: 'another-client' } }), /"aud"/],
  ['issuer', () => ({ idToken: { iss: 'https://other.example.test' } }), /"iss"/],
  ['nonce', () => ({ idToken: { nonce: 'other' } }), /"nonce"/],
  ['expiry', () => ({ idToken: { exp: 1000 } }), /"exp"/],
  ['signature', () => ({ signingKey: newSigningKey() }), /signature/],
])('an ID token with a wrong %s is refused, and the log says why', async (_name, quirks, reason) => {
  Object.assign(provider.quirks, quirks());
  const visitor = new Visitor();
  expect(await visitor.signIn('root', '/usage')).toBe(`${PUBLIC_URL}/usage?sign-in-problem=token`);
  expect(await visitor.person()).toBeNull();
  expect(replicas[1].logged.findLast(({ problem }) => problem).reason).toMatch(reason);
});

test('a refusal by the provider and a wrong secret are told apart, and a new secret needs no restart', async () => {
  expect(problemIn(await new Visitor().signIn('nobody'))).toBe('denied');
  writeFileSync(secretFile, 'an-outdated-secret');
  expect(problemIn(await new Visitor().signIn('ann'))).toBe('misconfigured');
  expect(JSON.stringify(logged())).toMatch(/refused the client ID or secret/);
  expect(JSON.stringify(logged())).not.toContain('an-outdated-secret');
  writeFileSync(secretFile, CLIENT_SECRET);
  await signedIn('ann');
});

test('a sign-in never leads away from the public URL', async () => {
  const away = [
    'https://a.test',
    '//a.test',
    '/\\a.test',
    '/\t/a.test',
    '.a.test',
    '@a.test',
    '/../x',
    '/%2e%2e/x',
    '/auth/sign-in',
  ];
  for (const next of away)
    expect([next, await new Visitor().signIn('ann', next)]).toEqual([next, `${PUBLIC_URL}/`]);
  expect(await new Visitor().signIn('ann', `/usage?q=${'x'.repeat(5000)}`)).toBe(`${PUBLIC_URL}/usage`);
});

test('two tabs can sign in at once, and abandoned attempts do not pile up', async () => {
  const visitor = new Visitor();
  for (let count = 0; count < 30; count++) await visitor.send(`${PUBLIC_URL}/auth/sign-in`);
  const callbacks = [await visitor.authorize('ann', '/usage'), await visitor.authorize('ann', '/alerts')];
  expect(visitor.cookie.length).toBeLessThan(4500);
  expect((await visitor.send(callbacks[0])).location).toBe(`${PUBLIC_URL}/usage`);
  const first = Object.assign(new Visitor(), { ours: new Map(visitor.ours) });
  expect((await visitor.send(callbacks[1])).location).toBe(`${PUBLIC_URL}/alerts`);
  expect([(await first.graphql()).status, (await visitor.graphql()).status]).toEqual([401, 200]);
});

test("another origin's page cannot use the session, even on the same site", async () => {
  const visitor = await signedIn('root');
  for (const headers of [
    { origin: 'https://blog.example.test' },
    { origin: `${ORIGIN}:8443` },
    { origin: 'http://tools.example.test' },
    { origin: 'null' },
    { 'sec-fetch-site': 'same-site' },
    { 'sec-fetch-site': 'cross-site' },
  ]) {
    expect([headers, (await visitor.graphql(undefined, headers)).status]).toEqual([headers, 403]);
    expect((await visitor.send(`${PUBLIC_URL}/export/usage.csv`, { headers })).status).toBe(403);
    expect((await visitor.signOut(headers)).status).toBe(403);
  }
  // This origin may open a socket for a key, because a Host without a port matches any port.
  const headers = { cookie: visitor.cookie, host: 'tools.example.test' };
  const client = await openSocket(fleet.app.url, { origin: `${ORIGIN}:8443`, headers });
  client.send({ type: 'connection_init' });
  expect(await client.closed).toEqual({ code: 4403, reason: expect.stringMatching(/KUBETIDE_PUBLIC_URL/) });

  const nameWith = async (authorization) =>
    (await visitor.graphql(undefined, { authorization })).data?.permissions.name;
  expect(await nameWith('Basic Zm9yOnByb3h5')).toBe('Ruth Root');
  expect(await nameWith(`Bearer ${ADMIN_KEY}`)).toBe('admin key');
  expect(await nameWith('Bearer wrong')).toBeUndefined();
});

test('the audit trail names the person', async () => {
  await (await signedIn('root')).graphql('mutation { apiKeyCreate(input: { name: "ci" }) { secret } }');
  const { auditTrail } = await fleet.app.query(
    '{ auditTrail(search: "root@example.test") { items { keyId keyName personId personEmail outcome } } }',
  );
  expect(auditTrail.items).toEqual([
    { keyId: null, keyName: 'Ruth Root', personId: 'root', personEmail: ROOT.email, outcome: 'DONE' },
  ]);
});

test("sign-out ends the session's subscriptions on both replicas, and no other's", async () => {
  const [visitor, other] = [await signedIn('ann'), await signedIn('ann')];
  const clients = await Promise.all(replicas.map((app) => visitor.subscribe(app)));
  const untouched = await other.subscribe(replicas[1]);
  const copy = Object.assign(new Visitor(), { ours: new Map(visitor.ours) });

  expect((await visitor.signOut()).status).toBe(204);
  for (const { closed } of clients)
    expect(await closed).toEqual({ code: 4403, reason: expect.stringMatching(/has ended/) });
  expect([visitor.cookie, (await copy.graphql()).status, (await copy.graphql()).status]).toEqual([
    '',
    401,
    401,
  ]);
  expect((await untouched.request()).data).toBeDefined();

  await setRoleBindings(fleet.app, [{ ...BINDINGS[0], namespaces: ['bank'] }]);
  expect((await untouched.closed).code).toBe(1012);
  await setRoleBindings(fleet.app, BINDINGS);
});

test("an admin finds a person's sessions, and ends them all", async () => {
  accounts.leaver = { name: 'Lee Leaver', groups: ['shop'] };
  const visitors = [await signedIn('leaver'), await signedIn('leaver'), await signedIn('ann')];
  const client = await visitors[0].subscribe(replicas[1]);
  const { sessions } = await fleet.app.query('{ sessions(search: " LEE l") { id personId groups } }');
  expect(sessions).toMatchObject(Array(2).fill({ personId: 'leaver', groups: ['shop'] }));
  const revoke = `mutation { sessionRevoke(id: ${sessions[0].id}) { deletedId userErrors { code } } }`;
  for (const query of [revoke, '{ sessions { name } }'])
    expect((await visitors[2].graphql(query)).errors).toMatchObject([{ extensions: { code: 'FORBIDDEN' } }]);

  expect((await fleet.app.query(revoke)).sessionRevoke.deletedId).toBe(sessions[0].id);
  expect((await client.closed).code).toBe(4403);
  expect(await Promise.all(visitors.map(async (each) => (await each.graphql()).status))).toEqual([
    401, 401, 200,
  ]);
  expect((await fleet.app.query(revoke)).sessionRevoke.userErrors).toEqual([{ code: 'NOT_FOUND' }]);
});

test('expiry ends requests and subscriptions, and expired sessions are deleted', async () => {
  const visitor = await signedIn('ann');
  const client = await visitor.subscribe(replicas[1]);
  fleet.clock.advance(12 * HOUR_MS - 1);
  const later = await signedIn('root');
  expect((await visitor.graphql()).status).toBe(200);
  fleet.clock.advance(1);
  expect((await visitor.graphql()).status).toBe(401);
  await replicas[1].nest.get(GraphqlSockets).closeSocketsOfInvalidKeys();
  expect((await client.closed).code).toBe(4403);

  await fleet.app.nest.get(Sessions).deleteExpired();
  expect(await sql('SELECT subject FROM person_session')).toEqual([{ subject: 'root' }]);
  expect((await later.graphql()).status).toBe(200);
});

test('while the provider is down, the server starts, keys and sessions work, and sign-in recovers by itself', async () => {
  const { ours } = await signedIn('ann');
  provider.quirks.down = true;
  const app = await startReplica();
  extras.push(app);
  await eventually(() => app.logged.some(({ message }) => message === 'Single sign-on does not work yet'));
  expect(await app.query('{ permissions { role } }')).toEqual({ permissions: { role: 'ADMIN' } });
  expect((await Object.assign(new Visitor([app]), { ours }).graphql()).status).toBe(200);
  expect(await new Visitor([app]).signIn('ann', '/usage')).toBe(
    `${PUBLIC_URL}/usage?sign-in-problem=unreachable`,
  );

  provider.quirks.down = false;
  provider.quirks.metadata = { issuer: 'https://other.example.test' };
  expect(problemIn(await new Visitor([app]).signIn('ann'))).toBe('misconfigured');
  delete provider.quirks.metadata;
  expect(await new Visitor([app]).signIn('ann')).toBe(`${PUBLIC_URL}/`);
});

test("the provider is reached through HTTPS_PROXY, and another issuer's sessions do not count", async () => {
  const { ours } = await signedIn('ann');
  const proxy = await FakeProxy.start();
  // Loopback never goes through this proxy, so the provider gets a name, which DNS is not asked for.
  const found = [{ address: '127.0.0.1', family: 4 }];
  const { lookup } = dns;
  jest.spyOn(dns.promises, 'lookup').mockResolvedValue(found);
  jest
    .spyOn(dns, 'lookup')
    .mockImplementation((host, ...rest) =>
      host === 'far.test' ? rest.at(-1)(null, found) : lookup(host, ...rest),
    );
  syncBuiltinESMExports();
  Object.assign(process.env, { HTTPS_PROXY: proxy.url, NO_PROXY: 'near.test' });
  const issuer = provider.url.replace('127.0.0.1', 'far.test');
  provider.quirks.metadata = { issuer };
  const app = await startReplica({ oidcIssuer: issuer });
  extras.push(app, proxy);

  const visitor = Object.assign(new Visitor([app]), { ours });
  expect((await visitor.send(`${PUBLIC_URL}/auth/sign-in`)).location).toContain(`${issuer}/auth?`);
  expect(proxy.targets).toContain(new URL(issuer).host);
  expect(proxy.seen).not.toContain('openid-configuration');
  expect((await visitor.graphql()).status).toBe(401);
});

test('the issuer may be pasted in several forms, and settings that cannot work are refused', () => {
  const given = { KUBETIDE_OIDC_CLIENT_ID: 'id', KUBETIDE_PUBLIC_URL: PUBLIC_URL };
  const parse = (issuer, more) => parseSettings({ ...given, KUBETIDE_OIDC_ISSUER: issuer, ...more });
  for (const end of ['', '/', '/.well-known/openid-configuration'])
    expect(parse(`https://ID.example.test/realms/Staff${end}`).oidcIssuer).toBe(
      'https://id.example.test/realms/Staff',
    );
  expect(() => parse('http://id.example.test')).toThrow(/must be an https URL/);
  expect(() => parse('')).toThrow(/must be given together/);
  expect(() => parse(ORIGIN, { KUBETIDE_PUBLIC_URL: '' })).toThrow(/KUBETIDE_PUBLIC_URL is required/);
  expect(() => parse(ORIGIN, { KUBETIDE_OIDC_CA: '/etc/ca.pem' })).toThrow(/text of a certificate/);
});
