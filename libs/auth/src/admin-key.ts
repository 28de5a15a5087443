import { createHash, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { RequestHandler } from 'express';
import { Settings } from '#config';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

@Injectable()
export class AdminKey {
  private readonly expected: Buffer;

  constructor(settings: Settings) {
    this.expected = digest(settings.adminKey);
  }

  /** Why this Authorization header is refused, or null if it holds the key. */
  refusal(authorization: string | undefined): string | null {
    const key = /^Bearer\s+(\S+)$/i.exec(authorization?.trim() ?? '')?.[1];
    if (!key) return 'Send the admin key in the header "Authorization: Bearer KEY".';
    return timingSafeEqual(digest(key), this.expected) ? null : 'That is not the admin key of this server.';
  }

  readonly middleware: RequestHandler = (request, response, next) => {
    const message = this.refusal(request.headers.authorization);
    if (message === null) {
      next();
      return;
    }
    response
      .status(401)
      .set('WWW-Authenticate', 'Bearer')
      .json({ errors: [{ message, extensions: { code: 'UNAUTHENTICATED' } }] });
  };
}
