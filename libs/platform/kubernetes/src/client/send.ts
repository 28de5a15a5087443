import type { IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { BufferedBody, decode, gunzipped, type ReadBody } from './body.js';
import type { Pool, Request } from './connection-pool.js';
import type { Deadline } from './deadline.js';
import { Exchange } from './exchange.js';
import { KubeError } from './kube-error.js';
import type { Quote } from './quote.js';
import { replyError } from './reply-error.js';
import { isUntrustedCertificate, transportError } from './transport-error.js';

const MAX_ERROR_BODY_BYTES = 64 * 1024;
const MAX_RETRIES = 10;
/** Keeps `Retry-After: 0` from becoming a tight loop. */
const MIN_RETRY_WAIT_MS = 100;

export interface OutgoingRequest<Result> {
  pool: Pool;
  request: Request;
  /** Reads the body of a successful reply. */
  read: ReadBody<Result>;
  deadline: Deadline;
  /** Host and port, for messages. */
  host: string;
  quote: Quote;
  onThrottled: (() => void) | undefined;
}

/** The server, or a load balancer, had dropped the idle connection that the request was sent on. */
class StaleSocketError extends KubeError {}

/** Reads the body of a reply that is not a success, and rejects with its error. */
function asError(status: number, headers: IncomingHttpHeaders, quote: Quote): ReadBody<never> {
  return (source) => {
    const { write, end, fail, result } = new BufferedBody(source, MAX_ERROR_BODY_BYTES);
    // The status is enough for an error, even if the body is cut short.
    const error = result
      .catch(() => null)
      .then((body) => replyError(status, headers, body ? decode(body.take()) : '', quote));
    return { write, end, fail, result: error.then((reason) => Promise.reject(reason)) };
  };
}

async function attempt<Result>(outgoing: OutgoingRequest<Result>): Promise<Result> {
  const { pool, request, read, deadline, host, quote, onThrottled } = outgoing;
  if (deadline.error) throw deadline.error;
  const exchange = new Exchange(pool, request, (status, headers) => {
    if (status === 429) onThrottled?.();
    return status < 300 ? read : gunzipped(asError(status, headers, quote));
  });
  deadline.onAbort = (error) => exchange.fail(error);
  try {
    return await exchange.result;
  } catch (cause) {
    const error = transportError(cause, host, quote);
    const isStale = exchange.mayBeStale && ['ECONNRESET', 'EPIPE'].includes(error.code ?? '');
    throw isStale ? new StaleSocketError(error.kind, error.message, error) : error;
  }
}

/**
 * Sends a request, and resolves with what `read` makes of a successful reply. Within the deadline, it retries after
 * throttling, after a stale socket, and with each other TLS context.
 */
export async function send<Result>(outgoingRequest: OutgoingRequest<Result>): Promise<Result> {
  const { deadline, pool } = outgoingRequest;
  let retriedStaleSocket = false;
  let untriedContexts = (pool.dialer?.contexts.length ?? 1) - 1;

  async function shouldRetry(error: unknown): Promise<boolean> {
    if (isUntrustedCertificate(error)) return untriedContexts-- > 0;
    if (error instanceof StaleSocketError && !retriedStaleSocket) {
      retriedStaleSocket = true;
      // The other idle connections have most likely been dropped too.
      pool.dropIdle();
      return true;
    }
    if (!(error instanceof KubeError) || error.kind !== 'throttled' || error.retryAfterMs === null)
      return false;
    const waitMs = Math.max(error.retryAfterMs, MIN_RETRY_WAIT_MS);
    if (waitMs >= deadline.remainingMs) return false;
    await sleep(waitMs, undefined, { signal: deadline.signal });
    return true;
  }

  for (let retries = 0; ; retries++) {
    try {
      return await attempt(outgoingRequest);
    } catch (error) {
      if (retries === MAX_RETRIES || !(await shouldRetry(error))) throw error;
    }
  }
}
