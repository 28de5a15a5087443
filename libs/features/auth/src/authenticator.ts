import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { NextFunction, RequestHandler, Response } from 'express';
import { merge, type Observable } from 'rxjs';
import { ADMIN_RIGHTS, sendErrorReply, type Caller, type Identity, type Rights } from '#platform/api';
import { Clock, Settings } from '#platform/config';
import { noteSnapshot } from '#platform/database';
import { RoleBindings } from './bindings/role-bindings.js';
import type { ApiKey } from './keys/api-key.js';
import { ApiKeys } from './keys/api-keys.js';
import { digestOf, isWellFormed } from './keys/secret.js';
import { toRights } from './rights.js';
import { Cookies, SESSION_COOKIE } from './sign-in/cookies.js';
import { CROSS_SITE_REFUSAL, isCrossSite } from './sign-in/cross-site.js';
import { bindableOf } from './sign-in/person-session.js';
import { Sessions } from './sign-in/sessions.js';

const ADMIN_KEY_CALLER: Caller = {
  keyId: null,
  name: 'admin key',
  ...ADMIN_RIGHTS,
};

/** Each message must fit in the reason of a WebSocket close frame, which is at most 123 bytes. */
const REFUSALS = {
  absent: 'Send the admin key, or an API key, in the header "Authorization: Bearer KEY".',
  unknown: 'That is not the admin key of this server, nor one of its API keys.',
  revoked: 'That API key has been revoked.',
  expired: 'That API key has expired.',
  ended: 'Your session has ended. Sign in again.',
  unbound: 'No role binding matches your groups or email.',
};

function refusalOf({ revokedAt, expiresAt }: ApiKey, now: number): string | null {
  if (revokedAt) return REFUSALS.revoked;
  return expiresAt && expiresAt.getTime() <= now ? REFUSALS.expired : null;
}

function basicPasswordOf({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  const [, encoded = ''] = /^Basic\s+(\S+)$/i.exec(authorization.trim()) ?? [];
  return /:(.*)/s.exec(Buffer.from(encoded, 'base64').toString())?.[1]?.trim();
}

/** What a request shows in order to be let in. */
export type Credential = { kind: 'key' | 'session'; secret: string } | { kind: 'absent' | 'cross-site' };

/** Returns the caller of a request that has passed `Authenticator.middleware`. */
export const callerOf = (response: Response): Caller => response.locals.caller as Caller;

/** Identifies the caller from a key or a session. Nothing is cached, so a revocation takes effect at once on every replica. */
@Injectable()
export class Authenticator {
  /** Emits when a credential may have ended, or its rights may have changed, on any replica. */
  readonly changes: Observable<unknown>;
  private readonly adminKey: Buffer;

  constructor(
    private readonly settings: Settings,
    private readonly keys: ApiKeys,
    private readonly sessions: Sessions,
    private readonly cookies: Cookies,
    private readonly bindings: RoleBindings,
    private readonly clock: Clock,
  ) {
    this.adminKey = digestOf(settings.adminKey);
    this.changes = merge(sessions.endings, bindings.changes);
  }

  /** A key comes before a session. Another kind of Authorization header may be meant for a proxy, and is ignored. */
  credentialOf(headers: IncomingHttpHeaders, authorization = headers.authorization): Credential {
    const key = /^Bearer\s+(\S+)$/i.exec(authorization?.trim() ?? '')?.[1];
    if (key) return { kind: 'key', secret: key };
    const secret = this.settings.oidcIssuer && this.cookies.read(headers).get(SESSION_COOKIE);
    if (!secret) return { kind: 'absent' };
    return isCrossSite(headers, this.settings.publicUrl)
      ? { kind: 'cross-site' }
      : { kind: 'session', secret };
  }

  /** Returns the caller, or a message that says why the credential is refused. */
  async identify(credential: Credential): Promise<Caller | string> {
    if (credential.kind === 'key') return this.identifyKey(credential.secret);
    if (credential.kind === 'session') return this.identifyPerson(credential.secret);
    return credential.kind === 'absent' ? REFUSALS.absent : CROSS_SITE_REFUSAL;
  }

  /** What an earlier caller may do now, or null if nothing. A person keeps the groups that they had then. */
  async currentRights({ keyId, person }: Identity): Promise<Rights | null> {
    if (person) return this.bindings.rightsOf(person);
    if (keyId === null) return ADMIN_RIGHTS;
    const key = await this.keys.findById(keyId);
    return key && !refusalOf(key, this.clock.now()) ? toRights([key]) : null;
  }

  readonly middleware: RequestHandler = ({ headers }, response, next) =>
    this.admit(this.credentialOf(headers), response, next);

  /** Also takes a key as the password of basic authentication, which is all that some Prometheus clients can send. */
  readonly middlewareWithPasswords: RequestHandler = ({ headers }, response, next) => {
    const credential = this.credentialOf(headers);
    const secret = credential.kind === 'absent' && basicPasswordOf(headers);
    return this.admit(secret ? { kind: 'key', secret } : credential, response, next);
  };

  private async admit(credential: Credential, response: Response, next: NextFunction): Promise<void> {
    const found = await this.identify(credential);
    if (typeof found !== 'string') {
      // Shared caches never keep the reply to an Authorization header, but may keep one to a cookie.
      if (found.person) response.set('Cache-Control', 'no-store');
      response.locals.caller = found;
      next();
      return;
    }
    const [status, code] = credential.kind === 'cross-site' ? [403, 'FORBIDDEN'] : [401, 'UNAUTHENTICATED'];
    response.set('WWW-Authenticate', 'Bearer');
    sendErrorReply(response, status, found, { errors: [{ message: found, extensions: { code } }] });
  }

  /** The admin key is checked without the database. */
  private async identifyKey(secret: string): Promise<Caller | string> {
    const digest = digestOf(secret);
    if (timingSafeEqual(digest, this.adminKey)) return ADMIN_KEY_CALLER;

    const key = isWellFormed(secret) ? await this.keys.findByDigest(digest) : undefined;
    const now = this.clock.now();
    if (!key) return REFUSALS.unknown;
    const refusal = refusalOf(key, now);
    if (refusal) return refusal;
    await this.keys.recordUse(key, now);
    const caller = { keyId: key.id, name: key.name, ...toRights([key]) };
    noteSnapshot(key.snapshot, caller);
    return caller;
  }

  private async identifyPerson(secret: string): Promise<Caller | string> {
    const session = await this.sessions.find(secret);
    if (!session) return REFUSALS.ended;
    const bindable = bindableOf(session);
    const rights = await this.bindings.rightsOf(bindable);
    if (!rights) return REFUSALS.unbound;
    const person = { subject: session.subject, ...bindable };
    const caller = { keyId: null, name: session.name, person, ...rights };
    noteSnapshot(session.snapshot, caller);
    return caller;
  }
}
