import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import { departureOf } from '#api';
import { Log } from '#config';

export interface Body {
  headers: Record<string, string>;
  /** Each is made only when the caller has taken the one before. */
  chunks: (departure: AbortSignal) => AsyncGenerator<string, void>;
}

/** Sends replies of any size. */
@Injectable()
export class Streamer {
  constructor(private readonly log: Log) {}

  /** A failure before the first chunk is thrown, and so becomes an error reply. A later one breaks the connection. */
  async send(response: Response, { headers, chunks }: Body): Promise<void> {
    const departure = departureOf(response);
    const { log } = this;
    const source = chunks(departure);
    const first = await source.next().catch((error: unknown) => {
      if (!departure.aborted) throw error;
    });
    if (!first) return;

    async function* all(opening: IteratorResult<string, void>): AsyncGenerator<string, void> {
      try {
        if (!opening.done) yield opening.value;
        yield* source;
      } catch (error) {
        if (!departure.aborted) log.error({ err: error }, 'An export broke off');
        // A plain close is how a whole reply ends in HTTP/1.0, which is what nginx speaks to a backend by default.
        response.socket?.resetAndDestroy();
        throw error;
      }
    }

    const gzip = response.req.acceptsEncodings('gzip', 'identity') === 'gzip';
    response.set({ ...headers, 'Cache-Control': 'no-store', ...(gzip && { 'Content-Encoding': 'gzip' }) });
    response.vary('Accept-Encoding');
    if (response.req.method === 'HEAD') return void response.end();
    const text = Readable.from(all(first), { objectMode: false });
    // Either the caller has left, or the failure has been logged.
    await pipeline([text, ...(gzip ? [createGzip({ level: 1 })] : []), response]).catch(() => undefined);
  }
}
