import type { IncomingHttpHeaders } from 'node:http';

/** It must fit in the reason of a WebSocket close frame, which is at most 123 bytes. */
export const CROSS_SITE_REFUSAL =
  'A session works only on pages at KUBETIDE_PUBLIC_URL. Open that address, or use an API key.';

/**
 * Whether a browser sent this request for a page of another origin. SameSite is not enough, because it lets sibling
 * domains and other ports use the cookie. Browsers send Origin with every POST and WebSocket, so a request with neither
 * header changes nothing, and no other origin can read its reply.
 */
export function isCrossSite(
  { origin, 'sec-fetch-site': site }: IncomingHttpHeaders,
  publicUrl = '',
): boolean {
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  return origin !== undefined && origin !== new URL(publicUrl).origin;
}
