import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Clock, MINUTE_MS } from '#platform/config';
import { CredentialCipher } from '#platform/secrets';
import { Cookies } from './cookies.js';

/** Long enough to set up a second factor at the provider. */
const LIFETIME_MS = 30 * MINUTE_MS;
/** A cookie may have 4 KiB, and proxies commonly refuse a header over 8 KiB. */
const MAX_COOKIE_BYTES = 3800;
const NAME_PREFIX = 'attempt-';

/** A sign-in that has gone to the provider, and not yet come back. */
export interface Attempt {
  state: string;
  nonce: string;
  codeVerifier: string;
  /** The URL of the page to open afterwards. */
  returnUrl: string;
  expiresAt: number;
}

const randomText = (bytes: number): string => randomBytes(bytes).toString('base64url');

/**
 * Keeps each attempt in an encrypted cookie of its own. So any replica can finish it, only in the browser that began it,
 * several tabs can sign in at once, and nobody can fill the database before signing in.
 */
@Injectable()
export class Attempts {
  constructor(
    private readonly cookies: Cookies,
    private readonly cipher: CredentialCipher,
    private readonly clock: Clock,
  ) {}

  create(returnUrl: string): Attempt {
    const expiresAt = this.clock.now() + LIFETIME_MS;
    return {
      state: randomText(18),
      nonce: randomText(18),
      codeVerifier: randomText(32),
      returnUrl,
      expiresAt,
    };
  }

  /** Also drops the oldest unfinished attempts, if they would make the Cookie header too long. */
  save(request: Request, response: Response, attempt: Attempt): void {
    const name = NAME_PREFIX + attempt.state;
    const value = this.cipher.seal(attempt, name).toString('base64url');
    let bytes = name.length + value.length;
    for (const [other, text] of [...this.cookies.read(request.headers)].reverse()) {
      if (!/^attempt-[\w-]+$/.test(other)) continue;
      bytes += other.length + text.length;
      if (bytes > MAX_COOKIE_BYTES) this.cookies.clear(response, other);
    }
    this.cookies.set(response, name, value, LIFETIME_MS);
  }

  /** Returns the attempt with this state, and removes its cookie. Null if this browser has none, or it has expired. */
  take(request: Request, response: Response, state: string): Attempt | null {
    const name = NAME_PREFIX + state;
    const value = this.cookies.read(request.headers).get(name);
    const attempt = value ? this.cipher.open<Attempt>(Buffer.from(value, 'base64url'), name) : null;
    if (!attempt) return null;
    this.cookies.clear(response, name);
    return attempt.expiresAt > this.clock.now() ? attempt : null;
  }
}
