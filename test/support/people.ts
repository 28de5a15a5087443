import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll } from '@jest/globals';
import { Cookies, SESSION_COOKIE } from '../../libs/features/auth/src/sign-in/cookies.js';
import { Sessions } from '../../libs/features/auth/src/sign-in/sessions.js';
import { graphqlClient } from './graphql-client.js';
import { openSocket } from './socket-client.js';

/** Settings that turn sessions on, for tests that start theirs directly. The issuer answers every request with 404. */
export function useSessionSettings() {
  const settings = { oidcIssuer: '', oidcClientId: 'kubetide' };
  const issuer = createServer((_, response) => response.writeHead(404).end());
  beforeAll(async () => {
    await once(issuer.listen(0, '127.0.0.1'), 'listening');
    settings.oidcIssuer = `http://127.0.0.1:${issuer.address().port}`;
  });
  afterAll(() => void issuer.close());
  return settings;
}

/** A client with the cookie of a person who has signed in. */
export async function person({ nest, url }, groups, more = {}) {
  const name = groups.join('+').slice(0, 50);
  const profile = { subject: name, name, email: null, emailVerified: false, groupsIncomplete: false };
  const secret = await nest.get(Sessions).start({ ...profile, groups, ...more });
  const headers = { origin: url, 'sec-fetch-site': 'same-origin' };
  const browser = { cookie: (key, value) => (headers.cookie = `${key}=${value}`) };
  nest.get(Cookies).set(browser, SESSION_COOKIE, secret);
  const send = (to, options) =>
    fetch(to, { ...options, headers: { 'content-type': 'application/json', ...headers } });
  return {
    ...graphqlClient(url, '', send),
    get: (path) => send(url + path),
    async socket() {
      const client = await openSocket(url, { headers });
      await client.init({});
      return client;
    },
  };
}
