import { createSign, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

export const CLIENT_ID = 'kubetide';
/** These characters must be encoded in a header and in a form. */
export const CLIENT_SECRET = 'a~secret+of:the/tests=';

export const newSigningKey = () => generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;
const SIGNING_KEY = newSigningKey();

const LOGIN_PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
  <form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`;

function resign(token, changes, key) {
  const [header, body] = token.split('.');
  const claims = { ...JSON.parse(Buffer.from(body, 'base64url')), ...changes };
  const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString('base64url')}`;
  return `${signed}.${createSign('RSA-SHA256').update(signed).sign(key, 'base64url')}`;
}

/**
 * A real OpenID Connect provider on loopback. `accounts` has each account's claims, where `idToken` and `userinfo` hold
 * those that only one of the two gives. `quirks` makes it behave as other providers do, or badly.
 */
export async function startIdentityProvider({ publicUrls, accounts, tls, issuerEnd = '', discovery = {} }) {
  const server = (tls ? createTlsServer(tls) : createServer()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  const quirks = {};
  const provider = new Provider(url + issuerEnd, {
    clients: [
      {
        client_id: CLIENT_ID,
        client_secret: CLIENT_SECRET,
        redirect_uris: publicUrls.map((publicUrl) => `${publicUrl}/auth/callback`),
      },
    ],
    jwks: { keys: [SIGNING_KEY.export({ format: 'jwk' })] },
    cookies: { keys: ['cookie-key-for-tests-only'] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    conformIdTokenClaims: false,
    discovery,
    claims: {
      profile: ['name', 'preferred_username'],
      email: ['email', 'email_verified', 'xms_edov'],
      groups: ['groups', 'realm_access'],
    },
    ttl: {
      AccessToken: 600,
      AuthorizationCode: 60,
      Grant: 600,
      IdToken: 600,
      Interaction: 600,
      Session: 600,
    },
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: (use) => ({ sub, ...accounts[sub], ...accounts[sub][use === 'userinfo' ? use : 'idToken'] }),
    }),
    // A company's own applications need no consent.
    async loadExistingGrant({ oidc }) {
      const grant = new oidc.provider.Grant({ clientId: CLIENT_ID, accountId: oidc.session.accountId });
      grant.addOIDCScope(oidc.params.scope);
      await grant.save();
      return grant;
    },
  });
  provider.use(async (context, next) => {
    await next();
    const code = /[?&]code=([^&]+)/.exec(context.response.get('location'))?.[1];
    if (code && quirks.code)
      context.set('location', context.response.get('location').replace(code, await quirks.code(code)));
    if (context.path.endsWith('openid-configuration')) Object.assign(context.body, quirks.metadata);
    if (context.body?.id_token && (quirks.idToken || quirks.signingKey))
      context.body.id_token = resign(context.body.id_token, quirks.idToken, quirks.signingKey ?? SIGNING_KEY);
  });

  async function interact(request, response) {
    if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get('account');
    const result = accountId in accounts ? { login: { accountId } } : { error: 'access_denied' };
    return provider.interactionFinished(request, response, result);
  }

  const handle = provider.callback();
  server.on('request', (request, response) => {
    if (quirks.down) return request.socket.destroy();
    const [status, body] = quirks.replies?.[request.url]?.(request) ?? [];
    if (status)
      return response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    return void (request.url.startsWith('/interaction/') ? interact : handle)(request, response);
  });

  return {
    url,
    quirks,
    settings: { oidcIssuer: url, oidcClientId: CLIENT_ID, oidcClientSecret: CLIENT_SECRET },
    async expireCode(code) {
      const { adapter } = provider.AuthorizationCode;
      await adapter.upsert(
        code,
        { ...(await adapter.find(code)), exp: Math.floor(Date.now() / 1000) - 600 },
        60,
      );
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
