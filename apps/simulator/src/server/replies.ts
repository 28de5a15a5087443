import type { IncomingMessage, ServerResponse } from 'node:http';
import { gzipSync } from 'node:zlib';

const REASONS = {
  400: 'BadRequest',
  401: 'Unauthorized',
  404: 'NotFound',
  405: 'MethodNotAllowed',
  500: 'InternalError',
  503: 'ServiceUnavailable',
};

/** Thrown to answer with a Kubernetes Status. */
export class StatusError extends Error {
  constructor(
    readonly code: keyof typeof REASONS,
    message: string,
  ) {
    super(message);
  }

  send(response: ServerResponse): void {
    const { code, message } = this;
    sendJson(
      response,
      {
        kind: 'Status',
        apiVersion: 'v1',
        metadata: {},
        status: 'Failure',
        message,
        reason: REASONS[code],
        code,
      },
      code,
    );
  }
}

export function sendJson(response: ServerResponse, body: object, status = 200): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** A string must be ASCII, because it is written as Latin-1, which is a plain copy and faster than UTF-8. */
export function sendText(response: ServerResponse, type: string, text: string | Buffer): void {
  response.writeHead(200, { 'content-type': type, 'content-length': text.length }).end(text, 'latin1');
}

/** Uses gzip if the client accepts it. The level is the fastest, because the benchmark shares the cores. */
export function sendCompressible(
  request: IncomingMessage,
  response: ServerResponse,
  type: string,
  text: Buffer,
): void {
  const compresses = request.headers['accept-encoding']?.includes('gzip');
  if (compresses) response.setHeader('content-encoding', 'gzip');
  sendText(response, type, compresses ? gzipSync(text, { level: 1, chunkSize: 2 ** 19 }) : text);
}

export function wholeNumber(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  if (!text) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw new StatusError(400, `${name} must be a whole number`);
  return Number(text);
}

export const isSet = (query: URLSearchParams, name: string): boolean =>
  ['true', '1'].includes(query.get(name) ?? '');
