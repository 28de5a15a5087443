import { Agent, request as httpRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import type { Duplex } from 'node:stream';
import { isRecord } from '#platform/common';
import {
  isRefusedAddress,
  isUntrustedCertificate,
  refusedAddressError,
  type TlsDialer,
} from '#platform/kubernetes/light';

/** Each idle TLS connection takes about 50 kB. */
const MAX_IDLE_CONNECTIONS = 16;

export interface UpstreamRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

type Connected = (error: Error | null, socket: Duplex) => void;

function connect(dialer: TlsDialer, signal: AbortSignal, done: Connected): undefined {
  // The connection may outlive the request, so the request's signal applies only while it is being opened.
  const opening = new AbortController();
  const abort = (): void => opening.abort();
  signal.addEventListener('abort', abort);
  dialer
    .dial(opening.signal)
    .finally(() => signal.removeEventListener('abort', abort))
    .then((socket) => done(null, socket), done as (error: unknown) => void);
}

/** Keeps a few connections to one server open between requests. */
export class KeepAlive extends Agent {
  constructor(private readonly dialer: TlsDialer) {
    super({ keepAlive: true, maxFreeSockets: MAX_IDLE_CONNECTIONS });
  }

  override createConnection(
    { opening }: RequestOptions & { opening: AbortSignal },
    done: Connected,
  ): undefined {
    connect(this.dialer, opening, done);
  }
}

/** Sends a request to the API server or a kubelet. Without an agent, the connection closes after the reply. */
export async function sendUpstream(
  dialer: TlsDialer,
  { method, path, headers, body, signal }: UpstreamRequest,
  agent?: KeepAlive,
): Promise<IncomingMessage> {
  const { host, hostname, pathname } = dialer.server;
  if (isRefusedAddress(hostname)) throw refusedAddressError(hostname);
  const options = {
    method,
    path: pathname.replace(/\/+$/, '') + path,
    headers: { ...headers, host },
    signal,
    opening: signal,
    agent,
    createConnection: (_options: unknown, done: Connected) => connect(dialer, signal, done),
  };
  for (let untriedContexts = dialer.contexts.length - 1; ;) {
    signal.throwIfAborted();
    const request = httpRequest(options);
    try {
      return await new Promise((resolve, reject) =>
        request.on('response', resolve).on('error', reject).end(body),
      );
    } catch (error) {
      const wasStale = request.reusedSocket && isRecord(error) && error.code === 'ECONNRESET';
      if (!wasStale && !(isUntrustedCertificate(error) && untriedContexts-- > 0)) throw error;
    }
  }
}
