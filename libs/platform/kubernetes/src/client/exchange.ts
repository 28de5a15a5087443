import type { IncomingHttpHeaders } from 'node:http';
import type { BodyReader, BodySource, ReadBody } from './body.js';
import type { Pool, PooledConnection, ReplyHandler, Request } from './connection-pool.js';

/** Decides how to read a reply's body, from its status and headers. */
export type ReadReply<Result> = (status: number, headers: IncomingHttpHeaders) => ReadBody<Result>;

/** One request and its reply, on a connection that goes back to the pool only if the whole reply arrives. */
export class Exchange<Result> implements ReplyHandler, BodySource {
  /** Null once the reply has ended or failed. */
  private connection: PooledConnection | null;
  private controller: Pick<BodySource, 'pause' | 'resume'> | undefined;
  private reader: BodyReader<Result> | undefined;
  /** Whether the connection had been idle, and no reply has begun on it since. */
  mayBeStale: boolean;
  private resolve!: (result: Promise<Result>) => void;
  private reject!: (error: Error) => void;
  readonly result = new Promise<Result>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });

  constructor(
    private readonly pool: Pool,
    request: Request,
    private readonly readReply: ReadReply<Result>,
  ) {
    this.connection = pool.take();
    this.mayBeStale = this.connection.isReused;
    this.connection.client.dispatch(request, this);
  }

  readonly pause = (): void => {
    if (this.connection) this.controller?.pause();
  };

  readonly resume = (): void => {
    if (this.connection) this.controller?.resume();
  };

  readonly destroy = (): void => {
    const { connection } = this;
    this.connection = null;
    connection?.destroy();
  };

  fail(error: Error): void {
    this.destroy();
    if (this.reader) this.reader.fail(error);
    else this.reject(error);
  }

  onRequestStart(controller: Pick<BodySource, 'pause' | 'resume'>): void {
    this.controller = controller;
  }

  onResponseStart(_controller: unknown, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200 || !this.connection) return;
    this.mayBeStale = false;
    const read = this.readReply(status, headers);
    const isCompressed = String(headers['content-encoding']).toLowerCase() === 'gzip';
    this.reader = read(this, isCompressed);
    this.resolve(this.reader.result);
  }

  onResponseData(_controller: unknown, chunk: Buffer): void {
    if (this.connection) this.reader?.write(chunk);
  }

  onResponseEnd(): void {
    const { connection } = this;
    if (!connection) return;
    this.connection = null;
    this.pool.release(connection);
    this.reader?.end();
  }

  onResponseError(_controller: unknown, error: Error): void {
    if (this.connection) this.fail(error);
  }
}
