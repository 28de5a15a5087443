import { timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { RequestHandler, Response } from 'express';
import { ADMIN_RIGHTS, type Caller } from '#platform/api';
import { Clock, Settings } from '#platform/config';
import { noteSnapshot } from '#platform/database';
import { ApiKeys } from './keys/api-keys.js';
import { digestOf, isWellFormed } from './keys/secret.js';
import { toRights } from './rights.js';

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
};

/** Returns the caller of a request that has passed `Authenticator.middleware`. */
export const callerOf = (response: Response): Caller => response.locals.caller as Caller;

/** Identifies the caller from a key. Nothing is cached, so a revocation takes effect at once on every replica. */
@Injectable()
export class Authenticator {
  private readonly adminKey: Buffer;

  constructor(
    settings: Settings,
    private readonly keys: ApiKeys,
    private readonly clock: Clock,
  ) {
    this.adminKey = digestOf(settings.adminKey);
  }

  /**
   * Returns the caller, or a message that says why the Authorization header is refused. The admin key is checked
   * without the database.
   */
  async identify(authorization: string | undefined): Promise<Caller | string> {
    const secret = /^Bearer\s+(\S+)$/i.exec(authorization?.trim() ?? '')?.[1];
    if (!secret) return REFUSALS.absent;
    const digest = digestOf(secret);
    if (timingSafeEqual(digest, this.adminKey)) return ADMIN_KEY_CALLER;

    const key = isWellFormed(secret) ? await this.keys.findByDigest(digest) : undefined;
    const now = this.clock.now();
    if (!key) return REFUSALS.unknown;
    if (key.revokedAt) return REFUSALS.revoked;
    if (key.expiresAt && key.expiresAt.getTime() <= now) return REFUSALS.expired;
    await this.keys.recordUse(key, now);
    const caller = { keyId: key.id, name: key.name, ...toRights([key]) };
    noteSnapshot(key.snapshot, caller);
    return caller;
  }

  readonly middleware: RequestHandler = async (request, response, next) => {
    const found = await this.identify(request.headers.authorization);
    if (typeof found !== 'string') {
      response.locals.caller = found;
      next();
      return;
    }
    response
      .status(401)
      .set('WWW-Authenticate', 'Bearer')
      .json({ errors: [{ message: found, extensions: { code: 'UNAUTHENTICATED' } }] });
  };
}
