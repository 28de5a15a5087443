// This file loads openid-client, so it is imported only if there is a provider.
import { readFile } from 'node:fs/promises';
import { uniq } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import * as oidc from 'openid-client';
import { fetch } from 'undici';
import { isRecord } from '#platform/common';
import { MINUTE_MS, type Log, type Settings } from '#platform/config';
import { outboundDispatcher } from '#platform/kubernetes';
import type { Attempt } from './attempts.js';
import { groupsIn, leavesOutGroups, profileOf, type Claims } from './claims.js';
import type { Profile } from './person-session.js';
import { explainProviderError, refusesClient } from './provider-errors.js';
import { SignInError } from './sign-in-error.js';

const TIMEOUT_SECONDS = 10;
const GOOGLE = 'https://accounts.google.com';

export type ProviderSettings = Settings &
  Required<Pick<Settings, 'oidcIssuer' | 'oidcClientId' | 'publicUrl'>>;

/** The OpenID Connect provider. Its methods throw only `SignInError`. */
export class Provider {
  private readonly fetch: oidc.CustomFetch;
  private readonly redirectUri: string;
  /** The settings allow plain HTTP only on loopback. */
  private readonly extensions: ((configuration: oidc.Configuration) => void)[];
  /** Concurrent sign-ins share one discovery, and a failed one is not kept. */
  private readonly discoveries = new LRUCache<string, oidc.ServerMetadata>({
    max: 1,
    ttl: MINUTE_MS,
    fetchMethod: (issuer) => this.discover(issuer),
  });

  constructor(
    private readonly settings: ProviderSettings,
    private readonly log: Log,
  ) {
    const dispatcher = outboundDispatcher(settings.oidcCa);
    this.fetch = (url, options) => fetch(url, { ...options, dispatcher });
    this.redirectUri = `${settings.publicUrl}/auth/callback`;
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    this.extensions = settings.oidcIssuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [];
  }

  /** Throws what would make every sign-in fail, as far as that can be known without one. */
  async check(): Promise<void> {
    await this.clientSecret();
    await this.metadata();
  }

  /** With `otherAccount`, the provider asks who is signing in, even if it remembers someone. */
  async authorizationUrl({ state, nonce, codeVerifier }: Attempt, otherAccount: boolean): Promise<string> {
    const metadata = await this.metadata();
    // Some providers refuse a scope that they do not know, and others send no groups without this one.
    const scopes = this.settings.oidcScopes ?? [
      'profile',
      'email',
      ...(metadata.scopes_supported?.includes('groups') ? ['groups'] : []),
    ];
    const parameters = {
      redirect_uri: this.redirectUri,
      scope: uniq(['openid', ...scopes]).join(' '),
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(codeVerifier),
      code_challenge_method: 'S256',
      ...(otherAccount && { prompt: metadata.issuer === GOOGLE ? 'select_account' : 'login' }),
    };
    try {
      return oidc.buildAuthorizationUrl(this.configuration(metadata, oidc.None()), parameters).href;
    } catch (error) {
      throw new SignInError('misconfigured', explainProviderError(error).message);
    }
  }

  /** Exchanges the code in the callback's parameters, and returns who signed in. */
  async finish(attempt: Attempt, parameters: URLSearchParams): Promise<Profile> {
    const [metadata, secret] = [await this.metadata(), await this.clientSecret()];
    const callback = new URL(`${this.redirectUri}?${parameters.toString()}`);
    const checks = {
      expectedState: attempt.state,
      expectedNonce: attempt.nonce,
      pkceCodeVerifier: attempt.codeVerifier,
    };
    let failure: unknown;
    for (const authentication of authenticationsFor(metadata, secret)) {
      const configuration = this.configuration(metadata, authentication);
      try {
        const tokens = await oidc.authorizationCodeGrant(configuration, callback, checks);
        // With a nonce to check, the grant fails unless there is an ID token.
        return await this.readProfile(configuration, tokens.claims() as oidc.IDToken, tokens.access_token);
      } catch (error) {
        failure = error;
        if (!refusesClient(error)) break;
      }
    }
    throw explainProviderError(failure, [secret, parameters.get('code')]);
  }

  /** Bindings only add rights, so it is safe to continue when some groups cannot be read. */
  private async readProfile(
    configuration: oidc.Configuration,
    idToken: oidc.IDToken,
    accessToken: string,
  ): Promise<Profile> {
    const { oidcGroupsClaims } = this.settings;
    const { userinfo_endpoint: userinfoUrl, msgraph_host: graphHost } = configuration.serverMetadata();
    const warn = (what: string) => (error: unknown) => {
      const reason = explainProviderError(error, [accessToken]).message;
      this.log.warn({ subject: idToken.sub, reason }, `Could not read ${what}`);
      return null;
    };

    const userinfo: Claims | null = userinfoUrl
      ? await oidc.fetchUserInfo(configuration, accessToken, idToken.sub).catch(warn("a person's userinfo"))
      : {};
    const profile = profileOf(idToken.sub, [idToken, userinfo ?? {}], oidcGroupsClaims);
    if (!leavesOutGroups(idToken) || !oidcGroupsClaims.includes('groups'))
      return { ...profile, groupsIncomplete: !userinfo && profile.groups.length === 0 };

    const more =
      graphHost && userinfoUrl
        ? await readGraphGroups(configuration, accessToken, userinfoUrl).catch(
            warn("a person's groups from Microsoft Graph, which needs the permission User.Read"),
          )
        : null;
    return { ...profile, groups: uniq([...profile.groups, ...(more ?? [])]), groupsIncomplete: !more };
  }

  /** Each sign-in has its own, which reads the signing keys again, so a new key works at once. */
  private configuration(metadata: oidc.ServerMetadata, authentication: oidc.ClientAuth): oidc.Configuration {
    const configuration = new oidc.Configuration(metadata, this.settings.oidcClientId, {}, authentication);
    configuration[oidc.customFetch] = this.fetch;
    configuration.timeout = TIMEOUT_SECONDS;
    for (const extend of [...this.extensions, oidc.enableNonRepudiationChecks]) extend(configuration);
    return configuration;
  }

  private metadata(): Promise<oidc.ServerMetadata> {
    return this.discoveries.forceFetch(this.settings.oidcIssuer);
  }

  /** The issuer is compared here, because openid-client would refuse one that differs only by a trailing slash. */
  private async discover(issuer: string): Promise<oidc.ServerMetadata> {
    const url = new URL(`${issuer}/.well-known/openid-configuration`);
    const options = { [oidc.customFetch]: this.fetch, timeout: TIMEOUT_SECONDS, execute: this.extensions };
    const found = await oidc
      .discovery(url, this.settings.oidcClientId, undefined, undefined, options)
      .catch((error: unknown) => {
        throw new SignInError(
          'unreachable',
          `Cannot read ${url.href}: ${explainProviderError(error).message}`,
        );
      });
    const metadata = found.serverMetadata();
    if (URL.canParse(metadata.issuer) && new URL(metadata.issuer).href.replace(/\/+$/, '') === issuer)
      return metadata;
    throw new SignInError(
      'misconfigured',
      `The provider calls itself ${JSON.stringify(metadata.issuer)}, which is not KUBETIDE_OIDC_ISSUER.`,
    );
  }

  private async clientSecret(): Promise<string | null> {
    const { oidcClientSecret, oidcClientSecretFile: path } = this.settings;
    if (!path) return oidcClientSecret ?? null;
    const text = await readFile(path, 'utf8').catch((error: unknown) => {
      throw new SignInError(
        'misconfigured',
        `Cannot read KUBETIDE_OIDC_CLIENT_SECRET_FILE: ${(error as NodeJS.ErrnoException).code ?? 'unknown error'}`,
      );
    });
    if (!text.trim()) throw new SignInError('misconfigured', 'KUBETIDE_OIDC_CLIENT_SECRET_FILE is empty.');
    return text.trim();
  }
}

/**
 * The ways to send the secret, in the order to try them, since a provider may accept only one for each client. The
 * request body comes first, because providers disagree on how the header is encoded.
 */
function authenticationsFor(metadata: oidc.ServerMetadata, secret: string | null): oidc.ClientAuth[] {
  if (secret === null) return [oidc.None()];
  const offersPost = metadata.token_endpoint_auth_methods_supported?.includes('client_secret_post');
  const ways = [oidc.ClientSecretPost(secret), oidc.ClientSecretBasic(secret)];
  return offersPost ? ways : ways.reverse();
}

/** Entra ID serves userinfo from Microsoft Graph, so the access token goes to no other host than it already did. */
async function readGraphGroups(
  configuration: oidc.Configuration,
  accessToken: string,
  userinfoUrl: string,
): Promise<string[]> {
  const response = await oidc.fetchProtectedResource(
    configuration,
    accessToken,
    new URL('/v1.0/me/getMemberGroups', userinfoUrl),
    'POST',
    JSON.stringify({ securityEnabledOnly: false }),
    new Headers({ 'content-type': 'application/json' }),
  );
  const reply = await response.json();
  if (!response.ok || !isRecord(reply)) throw new Error(`status ${response.status}`);
  return groupsIn(reply.value);
}
