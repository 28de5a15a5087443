import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { parseCookie } from 'cookie';
import type { CookieOptions, Response } from 'express';
import { Settings } from '#platform/config';
import { digestOf } from '../keys/secret.js';

export const SESSION_COOKIE = 'session';

/** Reads and writes this server's cookies, by their names without the prefix that they all have. */
@Injectable()
export class Cookies {
  private readonly prefix: string;
  private readonly options: CookieOptions;

  constructor({ publicUrl = '' }: Settings) {
    const secure = publicUrl.startsWith('https:');
    const path = publicUrl ? new URL(publicUrl).pathname : '/';
    // Browsers do not let a sibling domain set a __Host- cookie, but its path must be /.
    const protection = path === '/' ? '__Host-' : '__Secure-';
    // Cookies go to every port of a host, so the hash keeps two installations apart.
    this.prefix = `${secure ? protection : ''}kubetide-${digestOf(publicUrl).toString('hex', 0, 3)}-`;
    // A Strict cookie would not arrive with the provider's redirect.
    this.options = { httpOnly: true, sameSite: 'lax', secure, path };
  }

  /** Browsers list the oldest cookie first. */
  read({ cookie = '' }: IncomingHttpHeaders): Map<string, string> {
    return new Map(
      Object.entries(parseCookie(cookie)).flatMap(([name, value]) =>
        value && name.startsWith(this.prefix) ? [[name.slice(this.prefix.length), value]] : [],
      ),
    );
  }

  set(response: Response, name: string, value: string, lifetimeMs: number): void {
    response.cookie(this.prefix + name, value, { ...this.options, maxAge: lifetimeMs });
  }

  clear(response: Response, name: string): void {
    response.clearCookie(this.prefix + name, this.options);
  }
}
