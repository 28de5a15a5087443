import type { Readable } from 'node:stream';
import type { KubernetesObject } from '@kubernetes/client-node';
import { isRecord, parseJson } from '#platform/common';
import { formatBytes, MIB } from '../client/body.js';
import { Deadline } from '../client/deadline.js';
import { refuseTooManyValues } from '../client/heap.js';
import type { KubeClient } from '../client/kube-client.js';
import { KubeError } from '../client/kube-error.js';

/** etcd stores no object above 1.5 MiB by default, and JSON is a few times larger. */
const MAX_LINE_BYTES = 8 * MIB;
const NEWLINE = 0x0a;
const EVENT_TYPES = ['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'] as const;

export interface WatchEvent {
  type: (typeof EVENT_TYPES)[number];
  object: KubernetesObject;
}

export interface WatchTimeouts {
  /** The timeout for one page of a list, or for the headers of a watch. */
  requestMs: number;
  /** The server is asked to end each watch after one to two times this. */
  watchSeconds: number;
  /** How long after that a watch that is still open counts as stalled. */
  graceMs: number;
}

interface WatchOptions {
  resourceVersion: string;
  fieldSelector: string | undefined;
  accept: string | undefined;
  timeouts: WatchTimeouts;
  signal: AbortSignal;
  onOpen: () => void;
}

/**
 * Splits a stream into lines. `readline` has no limit on a line's length, and split2 rescans a long line with each
 * chunk, which stalls the process.
 */
async function* lines(body: Readable): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      bytes += end - start;
      if (bytes > MAX_LINE_BYTES)
        throw new KubeError(
          'too-large',
          `A watch event is too large to read: over ${formatBytes(MAX_LINE_BYTES)}.`,
        );
      start = end + 1;
      if (newline < 0) break;
      yield Buffer.concat(parts).toString();
      [parts, bytes] = [[], 0];
    }
  }
  yield Buffer.concat(parts).toString();
}

function toEvent(client: KubeClient, line: string): WatchEvent {
  refuseTooManyValues(line, 'A watch event');
  const event = parseJson(line);
  if (isRecord(event) && isRecord(event.object)) {
    if (event.type === 'ERROR') throw client.errorFromStatus(event.object);
    const type = EVENT_TYPES.find((known) => known === event.type);
    if (type) return { type, object: event.object };
  }
  throw new KubeError('malformed', 'The server sent something other than a watch event.');
}

/** Yields the events of one watch request. Returns when it ends cleanly, and throws on an ERROR event or a stall. */
export async function* watchEvents(
  client: KubeClient,
  path: string,
  { resourceVersion, fieldSelector, accept, timeouts, signal, onOpen }: WatchOptions,
): AsyncGenerator<WatchEvent> {
  const timeoutSeconds = Math.floor(timeouts.watchSeconds * (1 + Math.random()));
  const stall = new Deadline(
    timeoutSeconds * 1000 + timeouts.graceMs,
    `The watch of ${path} stalled.`,
    signal,
  );
  try {
    const body = await client.stream(path, {
      query: { watch: true, fieldSelector, resourceVersion, allowWatchBookmarks: true, timeoutSeconds },
      accept,
      timeoutMs: timeouts.requestMs,
      signal: stall.signal,
    });
    onOpen();
    for await (const line of lines(body)) {
      if (line.trim()) yield toEvent(client, line);
    }
  } catch (error) {
    throw stall.error ?? error;
  } finally {
    stall.release();
  }
}
