import type { IncomingMessage } from 'node:http';
import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import pLimit from 'p-limit';
import { isRecord, parseJson, plainText, textOrNull } from '#platform/common';
import { FAILURE_HEADER, NODE_HEADER, REFUSED, type RelayFailure } from '#platform/kubernetes/light';
import { allowRequest } from './allowed-requests.js';
import type { LocalCluster } from './local-cluster.js';
import type { RelayLog } from './relay-log.js';
import type { RelaySettings } from './settings.js';

/** No other header is passed on, so the server can neither impersonate a user nor upgrade a connection. */
const REQUEST_HEADERS = ['accept', 'accept-encoding'];
const REPLY_HEADERS = ['content-type', 'content-encoding', 'retry-after'];
/** The server may read 256 nodes at once, and each read in progress takes about a megabyte here. */
const NODE_READS = 8;
/** A node that has not answered by then gives up its turn, so that nodes that hang do not hold up the others. */
const NODE_TURN_MS = 500;
/** The same, for a reply that has begun to arrive. */
const REPLY_TURN_MS = 5000;
/** What a request leaves for the garbage collector, besides its reply. */
const REQUEST_BYTES = 50_000;
const MAX_REVIEW_BYTES = 4096;
const MAX_QUOTED_LENGTH = 300;

function pick(headers: IncomingHttpHeaders, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])));
}

/** Reads an access review, and keeps only its `spec`. */
async function readReview(stream: ServerHttp2Stream, kind: string): Promise<string> {
  let text = '';
  for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    text += chunk.toString();
    if (text.length > MAX_REVIEW_BYTES) throw new Error('The access review is too large.');
  }
  const review = parseJson(text);
  return JSON.stringify({
    apiVersion: 'authorization.k8s.io/v1',
    kind,
    spec: isRecord(review) && review.spec,
  });
}

function fail(stream: ServerHttp2Stream, failure: RelayFailure): void {
  if (stream.destroyed || stream.closed) return;
  const status = failure.code === REFUSED ? 403 : 502;
  const header = encodeURIComponent(JSON.stringify(failure));
  stream.respond({ ':status': status, [FAILURE_HEADER]: header }, { endStream: true });
}

function failureOf(error: unknown): RelayFailure {
  const { message, code, remedy } = isRecord(error) ? error : {};
  return {
    message: plainText(String(message), MAX_QUOTED_LENGTH),
    code: textOrNull(code) ?? undefined,
    remedy: textOrNull(remedy) ?? undefined,
  };
}

/** Passes a reply on only as fast as the server reads it. Trailers tell the server that it is whole. */
function passOn(reply: IncomingMessage, stream: ServerHttp2Stream): void {
  reply.on('error', (error) => stream.destroy(error));
  stream.respond(
    { ':status': reply.statusCode, ...pick(reply.headers, REPLY_HEADERS) },
    { waitForTrailers: true },
  );
  stream.once('wantTrailers', () => stream.sendTrailers({ 'kubetide-whole': '1' }));
  reply.pipe(stream);
}

/** Answers the server's requests from the cluster. */
export class Forwarder {
  private readonly nodeReads = pLimit(NODE_READS);

  constructor(
    private readonly cluster: LocalCluster,
    private readonly settings: Pick<RelaySettings, 'source'>,
    private readonly log: RelayLog,
    private readonly onPassed: (bytes: number) => void,
  ) {}

  /** Never rejects. */
  async forward(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
    const canceled = new AbortController();
    let reply: IncomingMessage | undefined;
    stream.on('error', () => undefined).on('aborted', () => stream.destroy());
    stream.on('close', () => reply?.readableEnded || canceled.abort());

    const { ':method': method = '', ':path': path = '', ':authority': expectedHost = '' } = headers;
    const allowed = allowRequest(
      { method, path, node: headers[NODE_HEADER]?.toString() },
      this.settings.source,
    );
    if ('remedy' in allowed) {
      const request = plainText(`${method} ${path}`, MAX_QUOTED_LENGTH);
      this.log.warn({ request, reason: allowed.message }, 'Refused a request');
      fail(stream, { ...allowed, code: REFUSED });
      return;
    }
    try {
      const body = allowed.reviewKind && (await readReview(stream, allowed.reviewKind));
      // A stream is not freed until its request has been read.
      stream.resume();
      const request = {
        method: allowed.method,
        path: allowed.path,
        headers: { ...pick(headers, REQUEST_HEADERS), ...(body && { 'content-type': 'application/json' }) },
        body,
        signal: canceled.signal,
      };
      const turn = allowed.readsNode ? await this.takeTurn(stream) : undefined;
      this.onPassed(REQUEST_BYTES);
      reply = await (allowed.node === undefined
        ? this.cluster.toApiServer(request)
        : this.cluster.toKubelet(allowed.node, expectedHost, request));
      turn?.(REPLY_TURN_MS);
      passOn(reply, stream);
      reply.on('data', ({ length }: Buffer) => this.onPassed(length));
    } catch (error) {
      canceled.abort();
      if (!stream.headersSent) fail(stream, failureOf(error));
    }
  }

  /** Waits for a turn, which lasts until the stream closes or its time is up. Resolves with a function that resets that time. */
  private takeTurn(stream: ServerHttp2Stream): Promise<(ms: number) => void> {
    return new Promise((begin) => {
      void this.nodeReads(async () => {
        let timer: NodeJS.Timeout | undefined;
        await new Promise<void>((end) => {
          const endAfter = (ms: number): void => {
            clearTimeout(timer);
            timer = setTimeout(end, ms).unref();
          };
          stream.once('close', end);
          endAfter(stream.destroyed ? 0 : NODE_TURN_MS);
          begin(endAfter);
        });
        clearTimeout(timer);
      });
    });
  }
}
