import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { LRUCache } from 'lru-cache';
import { currentRequest } from '#platform/common';
import { recentSnapshot } from '#platform/database';
import type { HistoryVersion } from './rounds/history-version.js';

/** The memory for everything that is cached from the history of all clusters. */
const MAX_BYTES = 64 * 2 ** 20;
/** The heap that an entry takes besides its key and the contents of its value. */
const ENTRY_BYTES = 500;
/** Entries expire, so that an idle server returns the memory. */
const KEEP_MS = 900_000;
const PURGE_EVERY_MS = 60_000;

/** A value that can be cached. Requests share it, so nothing may change it. */
export interface Cacheable<Value extends object> {
  /** Identifies the value within one cluster. It begins with a word that names the kind of value. */
  key: string;
  /** Whether a cached value will do. By default, any will. */
  accepts?: (cached: Value) => boolean;
  /** Reads the value. It gets the cached value that was not accepted, if there is one. */
  load: (rejected?: Value) => Promise<Value>;
  bytesOf: (value: Value) => number;
}

/**
 * Keeps recently read history in memory. Each entry is tied to a version that the database gives every request, so
 * nothing needs to be invalidated: an outdated entry is never used again.
 */
@Injectable()
export class HistoryCache {
  private readonly entries = new LRUCache<string, object>({
    maxSize: MAX_BYTES,
    maxEntrySize: MAX_BYTES / 4,
    ttl: KEEP_MS,
  });

  /** The loads that are running. */
  private readonly loading = new Map<string, Promise<object>>();

  /** The revision that was last seen for each cluster, by the cluster's id. */
  private readonly revisions = new Map<number, string>();

  /** Returns a value that depends only on the samples before `end`. It stays cached while later rounds are added. */
  ofSamples<Value extends object>(
    version: HistoryVersion,
    end: number,
    value: Cacheable<Value>,
  ): Promise<Value> {
    return end <= version.finalUntil ? this.get(this.keyOf(version, value.key), value) : value.load();
  }

  /** Returns a value that depends only on the list of rounds. It is cached until one starts or finishes. */
  ofRounds<Value extends object>(version: HistoryVersion, value: Cacheable<Value>): Promise<Value> {
    return this.get(this.keyOf(version, `${version.progress} ${value.key}`), value);
  }

  /** Returns a value that depends on the catalog, which a round may change with any of its commits. */
  ofCatalog<Value extends object>(version: HistoryVersion, value: Cacheable<Value>): Promise<Value> {
    if (!version.isCollecting) return this.ofRounds(version, value);
    return this.ofSnapshot({ ...value, key: this.keyOf(version, value.key) });
  }

  /**
   * Returns a value that any write may change, and whose key is unique among all clusters. It is cached until the next
   * commit in the database.
   */
  async ofSnapshot<Value extends object>({ key, load, bytesOf }: Cacheable<Value>): Promise<Value> {
    const snapshot = recentSnapshot();
    if (!snapshot) return load();
    const entry = await this.get<{ snapshot: string; value: Value }>(
      key,
      {
        accepts: (cached) => cached.snapshot === snapshot,
        load: async () => ({ snapshot, value: await load() }),
        bytesOf: ({ value }) => snapshot.length + bytesOf(value),
      },
      snapshot,
    );
    return entry.value;
  }

  @Interval(PURGE_EVERY_MS)
  purgeExpired(): void {
    this.entries.purgeStale();
  }

  /**
   * Requests that need the same value, as of the same snapshot if one is given, share one load. It runs within the
   * budget of the request that began it, so only requests with the same API key wait for it. If it fails, as it does
   * when that request ends, the next request loads the value itself.
   */
  private async get<Value extends object>(
    key: string,
    { accepts = () => true, load, bytesOf }: Omit<Cacheable<Value>, 'key'>,
    snapshot = '',
  ): Promise<Value> {
    let cached = this.entries.get(key) as Value | undefined;
    while (!cached || !accepts(cached)) {
      const loadKey = `${currentRequest()?.key} ${snapshot} ${key}`;
      const running = this.loading.get(loadKey) as Promise<Value> | undefined;
      if (!running) {
        const loading = load(cached)
          .then((value) => {
            this.entries.set(key, value, { size: ENTRY_BYTES + 2 * key.length + Math.ceil(bytesOf(value)) });
            return value;
          })
          .finally(() => this.loading.delete(loadKey));
        this.loading.set(loadKey, loading);
        return loading;
      }
      cached = await running.catch(() => undefined);
    }
    return cached;
  }

  /** Returns a key within a revision. A cluster's new revision frees the entries of the one before, which nothing can use. */
  private keyOf({ clusterId, revision }: HistoryVersion, key: string): string {
    const previous = this.revisions.get(clusterId);
    this.revisions.set(clusterId, revision);
    if (previous !== undefined && previous !== revision) {
      for (const old of [...this.entries.keys()])
        if (old.startsWith(`${previous} `)) this.entries.delete(old);
    }
    return `${revision} ${key}`;
  }
}
