import type { Readable } from 'node:stream';
import type { KubernetesObject } from '@kubernetes/client-node';
import split from 'split2';
import { MIB } from './body.js';
import { Deadline } from './deadline.js';
import { isRecord, parseJson } from './json.js';
import type { KubeClient } from './kube-client.js';
import { KubeError } from './kube-error.js';

/** In characters. etcd stores no object above 1.5 MiB by default, and JSON is a few times wordier. */
const MAX_LINE_LENGTH = 8 * MIB;
const EVENT_TYPES = ['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'] as const;

export interface WatchEvent {
  type: (typeof EVENT_TYPES)[number];
  object: KubernetesObject;
}

export interface WatchTimeouts {
  /** For one page of a list, or the headers of a watch. */
  requestMs: number;
  /** The server is asked to end each watch after one to two times this. */
  watchSeconds: number;
  /** How long after that a watch that is still open counts as stalled. */
  graceMs: number;
}

interface WatchOptions {
  resourceVersion: string;
  accept: string | undefined;
  timeouts: WatchTimeouts;
  signal: AbortSignal;
  onOpen: () => void;
}

async function* lines(body: Readable): AsyncGenerator<string> {
  const splitter = body.pipe(split('\n', String, { maxLength: MAX_LINE_LENGTH }));
  body.on('error', (error) => splitter.destroy(error));
  try {
    yield* splitter as AsyncIterable<string>;
  } catch (error) {
    // The client's errors are all KubeErrors, and the splitter has only this one.
    throw error instanceof KubeError
      ? error
      : new KubeError('too-large', 'A watch event is too large to read.');
  } finally {
    body.destroy();
  }
}

function toEvent(client: KubeClient, line: string): WatchEvent {
  const event = parseJson(line);
  if (isRecord(event) && isRecord(event.object)) {
    if (event.type === 'ERROR') throw client.errorFromStatus(event.object);
    const type = EVENT_TYPES.find((known) => known === event.type);
    if (type) return { type, object: event.object };
  }
  throw new KubeError('malformed', 'The server sent something other than a watch event.');
}

/** The events of one watch request. It returns at a clean end, and throws for an ERROR event or a stall. */
export async function* watchEvents(
  client: KubeClient,
  path: string,
  { resourceVersion, accept, timeouts, signal, onOpen }: WatchOptions,
): AsyncGenerator<WatchEvent> {
  const timeoutSeconds = Math.floor(timeouts.watchSeconds * (1 + Math.random()));
  const stall = new Deadline(
    timeoutSeconds * 1000 + timeouts.graceMs,
    `The watch of ${path} stalled.`,
    signal,
  );
  try {
    const body = await client.stream(path, {
      query: { watch: true, resourceVersion, allowWatchBookmarks: true, timeoutSeconds },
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
