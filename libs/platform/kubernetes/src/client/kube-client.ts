import type { Readable } from 'node:stream';
import { isRecord, parseJson } from '#platform/common';
import { RelayPool } from '../relay/relay-pool.js';
import {
  asStream,
  BufferedBody,
  decode,
  formatBytes,
  free,
  gunzipped,
  gunzipWhole,
  MIB,
  type ReadBody,
  type ReplyBody,
} from './body.js';
import type { Pool } from './connection-pool.js';
import { createPool, type Connection, type Renewal } from './connection.js';
import { Deadline } from './deadline.js';
import { refuseTooManyValues } from './heap.js';
import { ErrorWithRemedy, KubeError } from './kube-error.js';
import { quoteWithout, sentence, type Quote } from './quote.js';
import { isRefusedAddress, refusedAddressError } from './refused-address.js';
import { ReplyBudget } from './reply-budget.js';
import { replyError } from './reply-error.js';
import { currentWithin, withRenewal } from './renewal.js';
import { send } from './send.js';
import { kubeletPools, type KubeletPools } from './kubelet-pools.js';
import { transportError } from './transport-error.js';

const DEFAULT_MAX_BYTES = 32 * MIB;

/** Parameters that are null or undefined are left out, and an array repeats its parameter. */
export type Query = Readonly<Record<string, string | string[] | number | boolean | null | undefined>>;

/**
 * A function that parses a reply, and can be called once. It throws a KubeError if the reply is malformed. A promise
 * that has waited long is in V8's old generation, and keeps its value alive until a full garbage collection. So a large
 * reply should be parsed and used in one step, and not returned through a promise.
 */
export type Unparsed = () => unknown;

export interface RequestOptions {
  query?: Query;
  /** The time limit from connecting to the last byte of the body, including retries. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** The limit on the body's size after gunzip. The default is 32 MiB. */
  maxBytes?: number;
  accept?: string;
  /** Called for each reply of 429, including those after which the request is retried. */
  onThrottled?: () => void;
}

export interface StreamOptions {
  query?: Query;
  /** The time limit for the headers to arrive. After that, only the signal ends the stream. */
  timeoutMs: number;
  signal: AbortSignal;
  accept?: string;
}

interface RequestBody {
  method: 'POST' | 'PATCH';
  type: string;
  text: string;
}

interface ApiRequest extends Pick<RequestOptions, 'query' | 'accept' | 'onThrottled'> {
  path: string;
  encoding: 'gzip' | 'identity';
  body?: RequestBody;
}

function queryString(query: Query = {}): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    for (const each of [value ?? []].flat()) parameters.append(name, String(each));
  }
  return parameters.size > 0 ? `?${parameters.toString()}` : '';
}

/**
 * A client of one cluster's API server or of one kubelet, with its own connection pool. Every failure is a KubeError.
 */
export class KubeClient {
  // These use `#`, so that logging a client cannot print its credentials.
  #connection: Connection;
  /** What the connection's renewal last supplied. */
  #renewed: Connection | undefined;
  #pool: Pool | undefined;
  #kubeletPools: KubeletPools | undefined;
  private readonly url: URL;
  /** Node does no DNS lookup for a literal address, so the check in `lookupAllowed` would not run. */
  private readonly isRefused: boolean;
  private quote: Quote;
  private readonly closing = new AbortController();

  constructor(
    connection: Connection,
    private readonly openPool = createPool,
    private readonly replyBudget = new ReplyBudget(),
  ) {
    this.#connection = { ...connection };
    this.url = new URL(connection.server);
    this.isRefused = isRefusedAddress(this.url.hostname);
    this.quote = quoteWithout(connection.token);
  }

  get(path: string, options: RequestOptions): Promise<unknown> {
    return this.requestJson(path, undefined, options);
  }

  /** Like `get`, but lets the caller choose when to parse the reply. */
  async getUnparsed(path: string, options: RequestOptions): Promise<Unparsed> {
    const text = await this.request(path, undefined, options);
    return () => this.parse(text());
  }

  /** Like `get`, for a caller that parses the reply in pieces. */
  async getText(path: string, options: RequestOptions): Promise<string> {
    return (await this.request(path, undefined, options))();
  }

  /**
   * Like `getUnparsed`, for a reply that is not JSON and compresses well. It stays compressed until the returned
   * function is called, and its bytes are valid only during the call to `parse`.
   */
  async getBytes<Result>(
    path: string,
    options: RequestOptions,
    parse: (bytes: Buffer) => Result,
  ): Promise<() => Result> {
    let isCompressed = false;
    const take = await this.receive(path, undefined, options, (read) => (source, compressed) => {
      isCompressed = compressed;
      return read(source, compressed);
    });
    return () => {
      if (!isCompressed) return parse(take());
      const bytes = this.gunzip(take(), options.maxBytes ?? DEFAULT_MAX_BYTES);
      try {
        return parse(bytes);
      } finally {
        free(bytes);
      }
    };
  }

  /** Parses a reply of this server. */
  parse(text: string): unknown {
    const parsed = parseJson(text);
    if (parsed !== undefined) return parsed;
    throw new KubeError(
      'malformed',
      sentence(`The reply from ${this.url.host} is not JSON`, this.quote(text.slice(0, MIB))),
    );
  }

  /** The request may be sent twice, so use this only for requests that are safe to repeat, such as access reviews. */
  post(path: string, body: unknown, options: RequestOptions): Promise<unknown> {
    const text = JSON.stringify(body ?? null);
    return this.requestJson(path, { method: 'POST', type: 'application/json', text }, options);
  }

  /** Server-side apply. The query must name a `fieldManager`. */
  apply(path: string, object: object, options: RequestOptions): Promise<unknown> {
    const text = JSON.stringify(object);
    return this.requestJson(path, { method: 'PATCH', type: 'application/apply-patch+yaml', text }, options);
  }

  /** Streams the body as it arrives. Destroying the stream ends the request. */
  async stream(path: string, { query, accept, timeoutMs, signal }: StreamOptions): Promise<Readable> {
    const deadline = this.deadline(timeoutMs, signal);
    try {
      const read = asStream(
        (error) => this.failure(error, deadline),
        () => deadline.release(),
      );
      // A gateway that compresses would hold lines back until its buffer fills.
      const body = await this.send({ path, query, accept, encoding: 'identity' }, deadline, gunzipped(read));
      deadline.stopClock();
      return body;
    } catch (error) {
      deadline.release();
      throw this.failure(error, deadline);
    }
  }

  /** Returns a client of one node's kubelet, with the same credentials. The caller must close it. */
  kubelet(node: string, url: string): KubeClient {
    const { token, latest, renewal: own } = this.#connection;
    const renewal = own && { current: () => this.renew(own), refused: own.refused };
    const openPool = (): Pool => {
      if (this.#connection.relay) return new RelayPool(this.#connection.relay, { node, url });
      this.refreshCredentials();
      return (this.#kubeletPools ??= kubeletPools(this.#connection))(node, new URL(url));
    };
    return new KubeClient({ server: url, token, latest, renewal }, openPool, this.replyBudget);
  }

  /** Waits for the credentials of a connection that renews them, and returns its present settings. */
  async renewed(timeoutMs: number): Promise<Connection | undefined> {
    const { renewal } = this.#connection;
    const deadline = this.deadline(timeoutMs, undefined);
    try {
      return renewal && (await currentWithin(renewal, deadline));
    } finally {
      deadline.release();
    }
  }

  /** Converts a Status object, such as the one in a watch's ERROR event, to an error. */
  errorFromStatus(status: unknown): KubeError {
    const code = isRecord(status) && typeof status.code === 'number' ? status.code : 500;
    return replyError(code, {}, JSON.stringify(status ?? null), this.quote);
  }

  /** Aborts the requests in progress, refuses further ones and closes the connections. */
  close(): void {
    this.closing.abort();
    this.#pool?.close();
  }

  private async requestJson(
    path: string,
    body: RequestBody | undefined,
    options: RequestOptions,
  ): Promise<unknown> {
    return this.parse((await this.request(path, body, options))());
  }

  /** Resolves with a function that returns the reply's text, and can be called once. */
  private async request(
    path: string,
    body: RequestBody | undefined,
    options: RequestOptions,
  ): Promise<() => string> {
    const take = await this.receive(path, body, options, gunzipped);
    return () => {
      const json = decode(take());
      refuseTooManyValues(json, `The reply from ${this.url.host}`);
      return json;
    };
  }

  /** Buffers a whole reply. `wrap` can decompress it on its way to the buffer. */
  private async receive(
    path: string,
    body: RequestBody | undefined,
    options: RequestOptions,
    wrap: (read: ReadBody<ReplyBody>) => ReadBody<ReplyBody>,
  ): Promise<() => Buffer> {
    const { query, accept, onThrottled, timeoutMs, signal, maxBytes = DEFAULT_MAX_BYTES } = options;
    const deadline = this.deadline(timeoutMs, signal);
    const reservation = this.replyBudget.reserve(deadline);
    try {
      const { take, complete } = await this.send(
        { path, query, accept, onThrottled, body, encoding: 'gzip' },
        deadline,
        wrap((source) => new BufferedBody(source, maxBytes, reservation)),
      );
      if (!complete) throw this.tooLarge(maxBytes);
      return take;
    } catch (error) {
      throw this.failure(error, deadline);
    } finally {
      reservation.release();
      deadline.release();
    }
  }

  private send<Result>(request: ApiRequest, deadline: Deadline, read: ReadBody<Result>): Promise<Result> {
    const { renewal } = this.#connection;
    if (!renewal) return this.sendOnce(request, deadline, read);
    return withRenewal({ current: () => this.renew(renewal), refused: renewal.refused }, deadline, () =>
      this.sendOnce(request, deadline, read),
    );
  }

  private async sendOnce<Result>(
    { path, query, accept, encoding, body, onThrottled }: ApiRequest,
    deadline: Deadline,
    read: ReadBody<Result>,
  ): Promise<Result> {
    this.refreshCredentials();
    const { url, quote } = this;
    if (deadline.error) throw deadline.error;
    if (this.isRefused) throw refusedAddressError(url.hostname);

    const pool = (this.#pool ??= this.openPool(this.#connection));
    const request = {
      method: body?.method ?? 'GET',
      path: url.pathname.replace(/\/$/, '') + path + queryString(query),
      headers: {
        ...pool.headers,
        accept: accept ?? 'application/json',
        'accept-encoding': encoding,
        'user-agent': 'kubetide',
        ...(body && { 'content-type': body.type }),
      },
      body: body?.text,
    };
    return send({ pool, request, read, deadline, host: url.host, quote, onThrottled });
  }

  /**
   * Switches to a rotated token or CA. Open watches keep their connections, and use the new credentials when renewed.
   */
  private refreshCredentials(): void {
    const before = this.#connection;
    const { token, certificateAuthority } = before.latest?.() ?? before;
    if (token === before.token && certificateAuthority === before.certificateAuthority) return;
    this.switchTo({ ...before, token, certificateAuthority });
  }

  private async renew(renewal: Renewal): Promise<Connection> {
    const current = await renewal.current();
    if (current !== this.#renewed) this.switchTo({ ...current, server: this.#connection.server, renewal });
    return (this.#renewed = current);
  }

  private switchTo(connection: Connection): void {
    // Replies to requests with the old token may still arrive, so it stays redacted too.
    this.quote = quoteWithout(connection.token, this.#connection.token);
    this.#connection = connection;
    this.#pool?.close();
    this.#pool = this.#kubeletPools = undefined;
  }

  private deadline(timeoutMs: number, signal: AbortSignal | undefined): Deadline {
    const message = (): string =>
      `${this.url.host} did not answer within ${Math.round(timeoutMs) / 1000} s${this.#pool?.dialer?.tunnel?.description ?? ''}.`;
    return new Deadline(timeoutMs, message, signal, this.closing.signal);
  }

  private gunzip(compressed: Buffer, maxBytes: number): Buffer {
    try {
      const bytes = gunzipWhole(compressed, maxBytes);
      if (!bytes) throw this.tooLarge(maxBytes);
      return bytes;
    } catch (error) {
      throw transportError(error, this.url.host, this.quote);
    }
  }

  private tooLarge(maxBytes: number): KubeError {
    return new KubeError(
      'too-large',
      `The reply from ${this.url.host} is larger than ${formatBytes(maxBytes)}.`,
    );
  }

  private failure(error: unknown, deadline: Deadline): KubeError {
    if (error instanceof ErrorWithRemedy) return error;
    return deadline.error ?? transportError(error, this.url.host, this.quote);
  }
}
