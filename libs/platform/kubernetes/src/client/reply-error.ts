import type { IncomingHttpHeaders } from 'node:http';
import { isRecord, parseJson } from '#platform/common';
import { KubeError, type KubeErrorKind } from './kube-error.js';
import { sentence, type Quote } from './quote.js';

const ERRORS_BY_STATUS: Record<number, [KubeErrorKind, string]> = {
  401: ['unauthorized', 'The credentials were not accepted'],
  403: ['forbidden', 'Permission was denied'],
  404: ['not-found', 'The server has no such resource'],
  410: ['gone', 'The requested version has expired'],
  429: ['throttled', 'The server has received too many requests'],
};

/** A header that the server repeats has several values. */
const firstOf = (header: string | string[] = ''): string => [header].flat()[0] ?? '';

/** Retry-After is either seconds or a date. */
function retryAfterMs(header: string): number | null {
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(waitMs) ? null : Math.max(0, waitMs);
}

/** Builds the error for a reply, or a watch's ERROR event, whose status is not a success. */
export function replyError(
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
  quote: Quote,
): KubeError {
  if (status >= 300 && status < 400) {
    // A sign-in page's query may hold secrets.
    const target = quote(firstOf(headers.location).replace(/[?#].*/, ''));
    const cause = `The server answered with a redirect (HTTP ${status}), which is not followed`;
    return new KubeError('redirect', sentence(cause, target), { status });
  }

  const parsed = parseJson(body);
  const fromApiServer = isRecord(parsed) && parsed.kind === 'Status';
  const text = fromApiServer ? (parsed.message ?? parsed.reason) : body;
  const [kind, cause] = ERRORS_BY_STATUS[status] ?? ['http', 'The server answered with an error'];
  return new KubeError(
    kind,
    sentence(`${cause} (HTTP ${status})`, typeof text === 'string' ? quote(text) : ''),
    {
      status,
      fromApiServer,
      retryAfterMs: retryAfterMs(firstOf(headers['retry-after'])),
    },
  );
}
