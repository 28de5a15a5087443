import { isAscii } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import pLimit from 'p-limit';
import type { ReplyReservation } from './reply-budget.js';

export const MIB = 1024 * 1024;
/** Each chunk is a round trip to the thread pool, and the default is only 16 KiB. */
const GUNZIP_CHUNK_BYTES = 128 * 1024;

/** Returns the response's body, gunzipped if it is compressed. */
export function decodedBody(response: IncomingMessage): Readable {
  if (response.headers['content-encoding']?.toLowerCase() !== 'gzip') return response;
  // An error in either stream reaches the reader of the last one.
  return pipeline(response, createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES }), () => undefined);
}

const LARGE_BODY_BYTES = 16 * 1024;
/** Only one large body is decoded per event loop iteration, so that a round's many replies do not delay queries. */
const largeBodies = pLimit(1);

/** The number of replies, from all clusters, that have arrived and are waiting to be decoded. */
export const waitingReplies = (): number => largeBodies.pendingCount;

// A round reads up to a gigabyte. Buffers that wait in the queue above could be freed only by a full garbage
// collection, so a few buffers are reused instead.
const spareBuffers: Buffer[] = [];
const MAX_SPARE_BUFFERS = 40;
const FIRST_BUFFER_BYTES = 256 * 1024;

export interface ReplyBody {
  /** Decodes the body. It can be called only once, because the buffer is then reused. */
  text: () => string;
  /** False if the body was longer than the limit. */
  complete: boolean;
}

/** Copies a stream into one buffer. It uses events, because async iteration would cost several promises for each chunk. */
function receive(
  source: Readable,
  maxBytes: number,
  reservation: ReplyReservation | undefined,
): Promise<{ buffer: Buffer; bytes: number }> {
  let buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES);
  let bytes = 0;
  /** A paused stream still ends if it has no more chunks, so the end must wait for this. */
  let growing = Promise.resolve();

  return new Promise((resolve, reject) => {
    function append(chunk: Buffer): void {
      chunk.copy(buffer, bytes);
      bytes += chunk.length;
      if (bytes <= maxBytes) return;
      resolve({ buffer, bytes });
      source.destroy();
    }

    async function growAndAppend(chunk: Buffer): Promise<void> {
      source.pause();
      const size = Math.min(2 * (bytes + chunk.length), maxBytes);
      await reservation?.grow(size - buffer.length);
      const smaller = buffer;
      buffer = Buffer.allocUnsafeSlow(size);
      smaller.copy(buffer, 0, 0, bytes);
      append(chunk);
      source.resume();
    }

    source.on('data', (chunk: Buffer) => {
      // A destroyed stream still emits what it has buffered.
      if (bytes > maxBytes) return;
      if (Math.min(bytes + chunk.length, maxBytes) <= buffer.length) append(chunk);
      else {
        growing = growAndAppend(chunk);
        growing.catch(reject);
        growing.catch(() => source.destroy());
      }
    });
    source.on('end', () => void growing.then(() => resolve({ buffer, bytes }), reject));
    source.on('error', reject);
  });
}

/** Reads a response's body. Stops, and drops the connection, once the decoded body exceeds `maxBytes`. */
export async function readBody(
  response: IncomingMessage,
  maxBytes: number,
  reservation?: ReplyReservation,
): Promise<ReplyBody> {
  const { buffer, bytes } = await receive(decodedBody(response), maxBytes, reservation);
  if (bytes > LARGE_BODY_BYTES) await largeBodies(() => setImmediate());

  let unread = true;
  const text = (): string => {
    if (!unread) throw new Error('The body has been read already');
    unread = false;
    if (buffer.length <= MIB && spareBuffers.length < MAX_SPARE_BUFFERS) spareBuffers.push(buffer);
    const body = buffer.subarray(0, Math.min(bytes, maxBytes));
    // For ASCII, latin1 gives the same text as utf8, and is a plain copy.
    return body.toString(isAscii(body) ? 'latin1' : 'utf8');
  };
  return { text, complete: bytes <= maxBytes };
}

export const formatBytes = (bytes: number): string =>
  bytes % MIB === 0 ? `${bytes / MIB} MiB` : `${bytes} bytes`;
