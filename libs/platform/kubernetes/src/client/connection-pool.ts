import type { IncomingHttpHeaders } from 'node:http';
import { Client } from 'undici';
import type { TlsDialer } from './tls-dialer.js';

const MAX_IDLE_CONNECTIONS = 256;
/** It is the server that closes an idle connection. An API server or a kubelet does so after 90 s. */
const MAX_IDLE_MS = 3_600_000;

export type RequestHeaders = Record<string, string | string[]>;

export interface Request {
  method: string;
  path: string;
  headers: RequestHeaders;
  body?: string;
}

/** Receives a reply. These are the methods that undici calls. */
export interface ReplyHandler {
  onRequestStart(controller: { pause(): void; resume(): void }): void;
  onResponseStart(controller: unknown, status: number, headers: IncomingHttpHeaders): void;
  onResponseData(controller: unknown, chunk: Buffer): void;
  onResponseEnd(): void;
  onResponseError(controller: unknown, error: Error): void;
}

/** Where a client's requests go: to its own connections, or through a relay. */
export type Pool = Pick<ConnectionPool, 'headers' | 'take' | 'release' | 'dropIdle' | 'close'> &
  Partial<Pick<ConnectionPool, 'dialer'>>;

/** One HTTP/1.1 connection, or one stream to a relay, which serves one request at a time. */
export interface PooledConnection {
  client: { dispatch(request: Request, handler: ReplyHandler): void };
  /** Whether it has been idle, in which case the other end may have dropped it. */
  isReused: boolean;
  /** Closes it, even if it is still being opened. */
  destroy: () => void;
}

/**
 * Keeps the connections to one server open between requests. undici's own pool cannot cancel a request that is still
 * connecting, drop its idle connections, or tell whether a request used one.
 */
export class ConnectionPool {
  private readonly idle: PooledConnection[] = [];
  private isClosed = false;

  constructor(
    readonly dialer: TlsDialer,
    /** The headers that authenticate a request. */
    readonly headers: RequestHeaders,
  ) {}

  /** Returns the connection that was used last, or a new one. The caller must release or destroy it. */
  take(): PooledConnection {
    return this.idle.pop() ?? this.open();
  }

  release(connection: PooledConnection): void {
    connection.isReused = true;
    if (this.isClosed || this.idle.length >= MAX_IDLE_CONNECTIONS) connection.destroy();
    else this.idle.push(connection);
  }

  dropIdle(): void {
    for (const connection of this.idle.splice(0)) connection.destroy();
  }

  /** Closes the idle connections now, and each of the others when its request has finished. */
  close(): void {
    this.isClosed = true;
    this.dropIdle();
  }

  private open(): PooledConnection {
    const closing = new AbortController();
    const client = new Client(this.dialer.server.origin, {
      connect: (_options, callback) =>
        void this.dialer.dial(closing.signal).then(
          (socket) => callback(null, socket),
          (error: unknown) => callback(error as Error, null),
        ),
      // Each request has a deadline of its own.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: MAX_IDLE_MS,
      keepAliveMaxTimeout: MAX_IDLE_MS,
    });
    const destroy = (): void => {
      void client.destroy();
      closing.abort();
    };
    const connection = { client, isReused: false, destroy };
    client.on('disconnect', () => {
      const index = this.idle.indexOf(connection);
      if (index >= 0) this.idle.splice(index, 1);
    });
    return connection;
  }
}
