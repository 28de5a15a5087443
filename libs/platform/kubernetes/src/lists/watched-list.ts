import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesObject } from '@kubernetes/client-node';
import { textOrNull } from '#platform/common';
import { Backoff, type BackoffOptions } from './backoff.js';
import { refuseTooManyObjects } from '../client/heap.js';
import { kinds, type Kind } from '../objects/kinds.js';
import type { KubeClient } from '../client/kube-client.js';
import { KubeError } from '../client/kube-error.js';
import { listEach } from './list-each.js';
import { acceptMetadata } from './list-pages.js';
import { objectKey, ObjectStore, type StoreEntry } from './object-store.js';
import { watchEvents, type WatchEvent, type WatchTimeouts } from './watch-events.js';

export interface WatchedListOptions<Item> {
  /** The API server's client, or null for a list that is filled through `apply` instead. */
  client: KubeClient | null;
  kind: Kind;
  /** Limits the list to the objects that match, such as `type=Warning`. */
  fieldSelector?: string;
  /** Asks for metadata only. A server that does not support this sends whole objects. */
  metadataOnly?: boolean;
  /** Reduces an object to the fields that are kept in memory. */
  trim: (object: KubernetesObject) => Item;
  /** Called when an object is deleted, is replaced by one with another UID, or is missing from a new list. */
  onRemoved?: (item: Item) => void;
  /** Called when a list or a watch fails, but not when a watch ends cleanly. */
  onInterrupted?: () => void;
  /** Receives errors thrown by the three functions above. Such errors never stop the watch. */
  onCallbackError?: (error: unknown) => void;
  backoff?: Partial<BackoffOptions>;
  timeouts?: Partial<WatchTimeouts>;
}

const DEFAULT_TIMEOUTS: WatchTimeouts = { requestMs: 60_000, watchSeconds: 300, graceMs: 30_000 };
/** A stalled watch is noticed only when it fails to end on time, and live queries are answered from the pods' watch. */
const POD_TIMEOUTS: WatchTimeouts = { ...DEFAULT_TIMEOUTS, watchSeconds: 45 };
/** A watch that lasted this long was working, even if it sent no events. */
const STEADY_WATCH_MS = 30_000;
/** Behind a gateway that blocks watches, lists are the only way to stay current. */
const WATCH_FAILURES_BEFORE_RELIST = 3;

const isDenied = ({ kind }: KubeError): boolean => kind === 'forbidden' || kind === 'not-found';

/** Whether a watch from the same version would only fail in the same way. */
const cannotResume = (error: KubeError): boolean =>
  isDenied(error) ||
  ['gone', 'malformed', 'too-large'].includes(error.kind) ||
  /too large resource version/i.test(error.message);

/** A trimmed copy of every object of one kind, kept current by list-then-watch. */
export class WatchedList<Item> {
  private store = new ObjectStore<Item>();
  private readonly stopping = new AbortController();
  private readonly awaitingAttempt: (() => void)[] = [];
  private readonly backoff: Backoff;
  private readonly timeouts: WatchTimeouts;
  private running: Promise<void> | undefined;
  private pause: AbortController | undefined;
  /** The resourceVersion from which a watch resumes. Null when a list is needed first. */
  private version: string | null = null;
  private watchFailures = 0;
  /** Whether the last list succeeded, and no watch has opened since. */
  private listIsLatest = false;

  /** Whether a list has ever succeeded. */
  listed = false;
  /** How many objects of a list in progress have arrived. Zero between lists. */
  arrivedObjects = 0;
  /** The current failure, or null while the list and the watch are working. */
  error: KubeError | null = null;
  /** Resolves when the first list has succeeded or failed, or on stop. */
  readonly attempted: Promise<void> = this.nextAttempt();

  constructor(private readonly options: WatchedListOptions<Item>) {
    this.backoff = new Backoff(options.backoff);
    this.timeouts = {
      ...(options.kind === kinds.Pod ? POD_TIMEOUTS : DEFAULT_TIMEOUTS),
      ...options.timeouts,
    };
  }

  /** The items by `namespace/name`, or by `name` for a cluster-scoped kind. They are kept during failures. */
  get items(): ReadonlyMap<string, Item> {
    return this.store.items;
  }

  /** Whether lists work while watches are refused. The items are then as old as the last list; see `retryNow`. */
  get listsOnly(): boolean {
    return this.listIsLatest && this.error !== null;
  }

  /** Whether the items are being kept up to date, by a watch or by lists. */
  get isCurrent(): boolean {
    return this.listed && (this.error === null || this.listsOnly);
  }

  start(): void {
    const { client } = this.options;
    if (client) this.running ??= this.run(client);
    else this.listed = true;
  }

  apply({ type, object }: WatchEvent): void {
    const entry = type === 'BOOKMARK' ? null : this.toEntry(object);
    if (entry) this.reportRemoved(type === 'DELETED' ? this.store.delete(entry) : this.store.put(entry));
  }

  /** If there is a failure, retries without waiting for the backoff, and resolves after that attempt. */
  retryNow(): Promise<void> {
    if (!this.error || this.isStopped()) return Promise.resolve();
    if (this.pause) {
      // The caller is about to read the items, and a resumed watch never says when it has caught up.
      this.version = null;
      this.pause.abort();
    }
    return this.nextAttempt();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.pause?.abort();
    await this.running;
    this.endAttempt(this.error);
  }

  private async run(client: KubeClient): Promise<void> {
    while (!this.isStopped()) {
      const error = await this.listAndWatch(client);
      if (this.isStopped()) return;
      const waitMs = error && isDenied(error) ? this.backoff.deniedMs() : this.backoff.nextMs();
      // The pause is created before the failure is reported, so that a listener can call `retryNow` to end it.
      this.pause = new AbortController();
      if (error) {
        this.endAttempt(error);
        this.catchCallbackError(() => this.options.onInterrupted?.());
      }
      await sleep(waitMs, undefined, { signal: this.pause.signal }).catch(() => undefined);
      this.pause = undefined;
    }
  }

  /** Returns the error, or null if the watch ended cleanly. */
  private async listAndWatch(client: KubeClient): Promise<KubeError | null> {
    try {
      this.version ??= await this.list(client);
      await this.watch(client, this.version);
      this.watchFailures = 0;
      return null;
    } catch (cause) {
      const error =
        cause instanceof KubeError
          ? cause
          : new KubeError(
              'malformed',
              `The ${this.options.kind.resource} from the server could not be read.`,
            );
      // The version is null only if it was the list that failed.
      if (this.version === null) this.listIsLatest = false;
      if (error.kind !== 'unreachable') this.watchFailures++;
      if (cannotResume(error) || this.watchFailures >= WATCH_FAILURES_BEFORE_RELIST) this.version = null;
      return error;
    }
  }

  private async list(client: KubeClient): Promise<string> {
    const { kind, fieldSelector } = this.options;
    const listed = new ObjectStore<Item>();
    const options = {
      fieldSelector,
      accept: this.accept('PartialObjectMetadataList'),
      timeoutMs: this.timeouts.requestMs,
      signal: this.stopping.signal,
    };
    const version = await listEach(client, kind.path, options, (object) => {
      this.arrivedObjects++;
      const entry = this.toEntry(object);
      if (entry) listed.putListed(entry, this.store);
    });
    if (version === null)
      throw new KubeError('malformed', `The list of ${kind.resource} has no resourceVersion.`);

    const removed = await this.store.missingFrom(listed);
    // The store is replaced in one step, so that no reader sees half of a list.
    this.store = listed;
    this.reportRemoved(removed);
    this.listed = true;
    this.listIsLatest = true;
    this.watchFailures = 0;
    this.endAttempt(null);
    return version;
  }

  private async watch(client: KubeClient, resourceVersion: string): Promise<void> {
    const afterFailure = this.error !== null;
    let openedAt = Infinity;
    const events = watchEvents(client, this.options.kind.path, {
      resourceVersion,
      fieldSelector: this.options.fieldSelector,
      accept: this.accept('PartialObjectMetadata'),
      timeouts: this.timeouts,
      signal: this.stopping.signal,
      onOpen: () => {
        openedAt = performance.now();
        this.listIsLatest = false;
        this.endAttempt(null);
      },
    });
    try {
      for await (const { type, object } of events) {
        this.apply({ type, object });
        refuseTooManyObjects(this.items.size, this.options.kind.path);
        this.version = textOrNull(object.metadata?.resourceVersion) ?? this.version;
      }
      if (this.version !== resourceVersion) this.backoff.reset();
      // A server restored from a backup accepts a version newer than its own, and then sends nothing.
      else if (afterFailure) this.version = null;
    } finally {
      if (performance.now() - openedAt >= STEADY_WATCH_MS) {
        this.backoff.reset();
        this.watchFailures = 0;
      }
    }
  }

  private accept(as: Parameters<typeof acceptMetadata>[0]): string | undefined {
    return this.options.metadataOnly ? acceptMetadata(as) : undefined;
  }

  private toEntry(object: KubernetesObject): StoreEntry<Item> | null {
    const key = objectKey(object);
    if (key === null) return null;
    const uid = textOrNull(object.metadata?.uid);
    // Items of a list have no `kind`, and metadata-only items have the kind PartialObjectMetadata.
    object.kind = this.options.kind.kind;
    return { key, uid, trimmed: this.catchCallbackError(() => ({ item: this.options.trim(object) })) };
  }

  private reportRemoved(removed: Item[]): void {
    for (const item of removed) this.catchCallbackError(() => this.options.onRemoved?.(item));
  }

  private catchCallbackError<Result>(callback: () => Result): Result | null {
    try {
      return callback();
    } catch (error) {
      this.options.onCallbackError?.(error);
      return null;
    }
  }

  private nextAttempt(): Promise<void> {
    return new Promise((resolve) => this.awaitingAttempt.push(resolve));
  }

  private endAttempt(error: KubeError | null): void {
    this.error = error;
    this.arrivedObjects = 0;
    for (const resolve of this.awaitingAttempt.splice(0)) resolve();
  }

  private isStopped(): boolean {
    return this.stopping.signal.aborted;
  }
}
