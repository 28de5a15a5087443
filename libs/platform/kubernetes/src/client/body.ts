import { isAscii } from 'node:buffer';
import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { createGunzip, gunzipSync } from 'node:zlib';
import pLimit from 'p-limit';
import { headStarts, isRecord } from '#platform/common';
import type { ReplyReservation } from './reply-budget.js';

export const MIB = 1024 * 1024;
/** Each chunk is a round trip to the thread pool, and the default is only 16 KiB. */
const GUNZIP_CHUNK_BYTES = 128 * 1024;

/** Controls the arrival of a body. Some chunks may still arrive after a pause. */
export interface BodySource {
  pause: () => void;
  resume: () => void;
  destroy: () => void;
}

/** Takes a body as it arrives. A round reads thousands of bodies, and this costs far less than a stream for each. */
export interface BodyReader<Result> {
  write: (chunk: Buffer) => void;
  end: () => void;
  fail: (error: Error) => void;
  result: Promise<Result>;
}

export type ReadBody<Result> = (source: BodySource, isCompressed: boolean) => BodyReader<Result>;

/** Decompresses a body as it arrives, if it is compressed. */
export function gunzipped<Result>(read: ReadBody<Result>): ReadBody<Result> {
  return (source, isCompressed) => {
    if (!isCompressed) return read(source, false);
    const gunzip = createGunzip({ chunkSize: GUNZIP_CHUNK_BYTES });
    const { write, end, fail, result } = read(gunzip, false);
    gunzip.on('data', write).on('end', end).on('error', fail);
    gunzip.on('drain', source.resume).on('close', source.destroy);
    return {
      write: (chunk) => {
        if (!gunzip.write(chunk)) source.pause();
      },
      end: () => gunzip.end(),
      fail: (error) => gunzip.destroy(error),
      result,
    };
  };
}

/** Reads a body as a stream, which fails with the error that `explain` returns. `onClose` is called however it ends. */
export function asStream(explain: (error: Error) => Error, onClose: () => void): ReadBody<Readable> {
  return (source) => {
    const body = new Readable({ read: () => source.resume() });
    // The stream can fail before its reader has had time to listen, which would end the process.
    body.on('error', () => undefined);
    body.on('close', () => source.destroy()).on('close', onClose);
    return {
      write: (chunk) => {
        if (!body.push(chunk)) source.pause();
      },
      end: () => body.push(null),
      fail: (error) => body.destroy(explain(error)),
      result: Promise.resolve(body),
    };
  };
}

const LARGE_BODY_BYTES = 16 * 1024;
/** Only one large body is decoded per event loop iteration, so that a round's many replies do not delay queries. */
const largeBodies = pLimit(1);

async function afterRequests(body: ReplyBody): Promise<ReplyBody> {
  await setImmediate();
  await headStarts.wait();
  return body;
}

/** The number of replies, from all clusters, that have arrived and are waiting to be decoded. */
export const waitingReplies = (): number => largeBodies.pendingCount;

// A round reads up to a gigabyte. Buffers that wait in the queue above could be freed only by a full garbage
// collection, so a few buffers are reused instead.
const spareBuffers: Buffer[] = [];
const MAX_SPARE_BUFFERS = 40;
const FIRST_BUFFER_BYTES = 256 * 1024;

export interface ReplyBody {
  /** Returns the body. Call it only once, and use the result at once, because its buffer is then reused. */
  take: () => Buffer;
  /** False if the body was longer than the limit. */
  complete: boolean;
}

/** Copies a body into one buffer. It stops, and drops the connection, once the body exceeds `maxBytes`. */
export class BufferedBody implements BodyReader<ReplyBody> {
  private buffer = spareBuffers.pop() ?? Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES);
  private bytes = 0;
  /** The chunks that wait for the buffer to grow. */
  private readonly waiting: Buffer[] = [];
  private hasEnded = false;
  private resolve!: (body: ReplyBody | Promise<ReplyBody>) => void;
  fail!: (error: unknown) => void;
  readonly result = new Promise<ReplyBody>((resolve, reject) => {
    this.resolve = resolve;
    this.fail = reject;
  });

  constructor(
    private readonly source: BodySource,
    private readonly maxBytes: number,
    private readonly reservation?: ReplyReservation,
  ) {}

  readonly write = (chunk: Buffer): void => {
    if (this.waiting.length === 0 && this.hasRoomFor(chunk)) this.append(chunk);
    else if (this.waiting.push(chunk) === 1) void this.appendWaiting();
  };

  readonly end = (): void => {
    this.hasEnded = true;
    if (this.waiting.length === 0 && this.bytes <= this.maxBytes) this.finish();
  };

  private hasRoomFor(chunk: Buffer): boolean {
    return Math.min(this.bytes + chunk.length, this.maxBytes) <= this.buffer.length;
  }

  private append(chunk: Buffer): void {
    if (this.bytes > this.maxBytes) return;
    chunk.copy(this.buffer, this.bytes);
    this.bytes += chunk.length;
    if (this.bytes <= this.maxBytes) return;
    this.finish();
    this.source.destroy();
  }

  private async appendWaiting(): Promise<void> {
    this.source.pause();
    try {
      for (const chunk of this.waiting) {
        if (!this.hasRoomFor(chunk))
          await this.grow(Math.min(2 * (this.bytes + chunk.length), this.maxBytes));
        this.append(chunk);
      }
    } catch (error) {
      this.fail(error);
      this.source.destroy();
      return;
    }
    this.waiting.length = 0;
    if (this.hasEnded) this.end();
    else this.source.resume();
  }

  private async grow(size: number): Promise<void> {
    const smaller = this.buffer;
    await this.reservation?.grow(size - smaller.length);
    this.buffer = Buffer.allocUnsafeSlow(size);
    smaller.copy(this.buffer, 0, 0, this.bytes);
  }

  private finish(): void {
    const { buffer, bytes, maxBytes } = this;
    const body = { take: takeOnce(buffer, Math.min(bytes, maxBytes)), complete: bytes <= maxBytes };
    this.resolve(bytes > LARGE_BODY_BYTES ? largeBodies(afterRequests, body) : body);
  }
}

function takeOnce(buffer: Buffer, bytes: number): () => Buffer {
  let unread = true;
  return () => {
    if (!unread) throw new Error('The body has been read already');
    unread = false;
    if (buffer.length <= MIB && spareBuffers.length < MAX_SPARE_BUFFERS) spareBuffers.push(buffer);
    return buffer.subarray(0, bytes);
  };
}

/** For ASCII, latin1 gives the same text as utf8, and is a plain copy. */
export const decode = (bytes: Buffer): string => bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8');

/** Decompresses a whole body, which takes half the CPU of a stream. Returns null if the result exceeds `maxBytes`. */
export function gunzipWhole(compressed: Buffer, maxBytes: number): Buffer | null {
  // The last four bytes state the result's size. One chunk that is a little larger holds it without a copy.
  const statedBytes = compressed.length < 4 ? 0 : compressed.readUInt32LE(compressed.length - 4);
  const chunkSize = Math.min(statedBytes, maxBytes) + GUNZIP_CHUNK_BYTES;
  try {
    return gunzipSync(compressed, { chunkSize, maxOutputLength: maxBytes });
  } catch (error) {
    if (isRecord(error) && error.code === 'ERR_BUFFER_TOO_LARGE') return null;
    throw error;
  }
}

const { port1: closedPort } = new MessageChannel();
closedPort.close();

/**
 * Frees the memory of a large buffer that nothing else shares. V8 runs a full garbage collection for every 64 MiB of
 * buffers that it has not freed yet, which is a few dozen cAdvisor replies. Node 20 lacks `ArrayBuffer.transfer(0)`.
 */
export function free({ buffer }: Buffer): void {
  if (buffer instanceof ArrayBuffer && buffer.byteLength >= GUNZIP_CHUNK_BYTES)
    closedPort.postMessage(null, [buffer]);
}

export const formatBytes = (bytes: number): string =>
  bytes % MIB === 0 ? `${bytes / MIB} MiB` : `${bytes} bytes`;
