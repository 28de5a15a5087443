import type { ClientHttp2Session, ClientHttp2Stream } from 'node:http2';
import { isRecord, parseJson, plainText, textOrNull } from '#platform/common';
import type { Pool, PooledConnection, ReplyHandler, Request } from '../client/connection-pool.js';
import { ErrorWithRemedy } from '../client/kube-error.js';
import { FAILURE_HEADER, NODE_HEADER, REFUSED } from './protocol.js';

const MAX_TEXT_LENGTH = 500;

/** Resolves with the session to a cluster's relay, or rejects with a KubeError if none is connected. */
export type RelaySession = () => Promise<ClientHttp2Session>;

const errorWithCode = (message: string, code: string | null): Error =>
  Object.assign(new Error(message), { code });

function errorOf(header: string): Error {
  const failure = parseJson(new URLSearchParams(`json=${header}`).get('json') ?? '');
  const { message, code, remedy } = isRecord(failure) ? failure : {};
  const text = plainText(textOrNull(message) ?? '', MAX_TEXT_LENGTH);
  if (typeof remedy !== 'string') return errorWithCode(text, textOrNull(code));
  const kind = code === REFUSED ? 'forbidden' : 'unreachable';
  return new ErrorWithRemedy(kind, text, plainText(remedy, MAX_TEXT_LENGTH));
}

/** One request, as an HTTP/2 stream to the relay. */
class RelayedRequest {
  private stream: ClientHttp2Stream | undefined;
  private isDestroyed = false;

  constructor(
    private readonly session: RelaySession,
    private readonly target: Record<string, string>,
  ) {}

  dispatch(request: Request, handler: ReplyHandler): void {
    this.session()
      .then((session) => this.isDestroyed || this.send(session, request, handler))
      .catch((error: unknown) => handler.onResponseError(null, error as Error));
  }

  readonly destroy = (): void => {
    this.isDestroyed = true;
    // Without an error, Node would tell the relay that the request ended normally.
    this.stream?.destroy(new Error('The request was canceled.'));
  };

  private send(session: ClientHttp2Session, request: Request, handler: ReplyHandler): void {
    const { method, path, headers, body } = request;
    const stream = (this.stream = session.request(
      { ...headers, ...this.target, ':method': method, ':path': path },
      { endStream: body === undefined },
    ));
    if (body !== undefined) stream.end(body);
    handler.onRequestStart(stream);
    // Node also ends a stream that is reset or loses its session. Only trailers show that a reply is whole.
    let isWhole = false;
    const interrupted = (): void =>
      handler.onResponseError(null, errorWithCode('The reply was cut short.', 'ECONNRESET'));
    stream.on('response', (reply) => {
      const failure = reply[FAILURE_HEADER];
      if (failure) handler.onResponseError(null, errorOf(String(failure)));
      else handler.onResponseStart(null, reply[':status'] ?? 0, reply);
      // A listener that was added earlier could be given data before the headers.
      stream.on('data', (chunk: Buffer) => handler.onResponseData(null, chunk));
      stream.on('end', () => (isWhole ? handler.onResponseEnd() : interrupted()));
    });
    stream.on('trailers', () => (isWhole = true));
    stream.on('error', interrupted).on('close', interrupted);
  }
}

/** Sends requests through a cluster's relay, which adds the credentials. It has no connections of its own. */
export class RelayPool implements Pool {
  readonly headers = {};
  private readonly target: Record<string, string>;

  /** The relay finds a kubelet's address itself. A change of `url` only makes it look again. */
  constructor(
    private readonly session: RelaySession,
    kubelet?: { node: string; url: string },
  ) {
    this.target = kubelet
      ? { [NODE_HEADER]: encodeURIComponent(kubelet.node), ':authority': new URL(kubelet.url).host }
      : {};
  }

  take(): PooledConnection {
    const client = new RelayedRequest(this.session, this.target);
    return { client, isReused: false, destroy: client.destroy };
  }

  release(): void {
    // A stream serves one request.
  }

  dropIdle(): void {
    // Nothing is kept between requests.
  }

  close(): void {
    // The session outlives the pool.
  }
}
