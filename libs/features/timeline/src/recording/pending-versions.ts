import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';

/** An object that changes more often within one round has its later changes merged. */
const MAX_VERSIONS = 6;

/** An object as one watch event showed it. */
export interface Version {
  uid: string | null;
  resourceVersion: string | null;
  /** When kubetide saw it, in ms since the epoch. */
  at: number;
}

/** The versions of objects that have not been stored yet, by the object's key and oldest first. */
export class PendingVersions<Item extends Version> {
  private readonly versions = new Map<string, Item[]>();
  private readonly hashes = new Map<string, string>();

  /** Whether the content differs from that of the last call. Most watch events change only an object's status. */
  isNew(key: string, content: unknown): boolean {
    const hash = createHash('sha1').update(JSON.stringify(content)).digest('base64');
    if (this.hashes.get(key) === hash) return false;
    this.hashes.set(key, hash);
    return true;
  }

  forget(key: string): void {
    this.hashes.delete(key);
  }

  add(key: string, version: Item, max = MAX_VERSIONS): void {
    this.versions.set(key, [...(this.versions.get(key) ?? []).slice(0, max - 1), version]);
  }

  entries(): [string, Item[]][] {
    return [...this.versions];
  }

  /** Removes the versions that were stored. Others may have arrived meanwhile. */
  remove(stored: readonly [string, Item[]][]): void {
    for (const [key, versions] of stored) {
      const rest = this.versions.get(key)?.filter((version) => !versions.includes(version)) ?? [];
      if (rest.length > 0) this.versions.set(key, rest);
      else this.versions.delete(key);
    }
  }
}

/** Skips the versions up to the stored one. They are offered again if a commit succeeded but its reply was lost. */
export function since<Item extends Version>(stored: Version | undefined, versions: Item[]): Item[] {
  const index = versions.findIndex(
    ({ resourceVersion, at }) => resourceVersion === stored?.resourceVersion && at === stored.at,
  );
  return versions.slice(index + 1);
}

/** Whether two versions differ only in when they were seen. Every start lists all objects, and need not store them. */
export const isSame = (version: Version, stored: Version | undefined): boolean =>
  isDeepStrictEqual({ ...version, at: stored?.at, resourceVersion: stored?.resourceVersion }, stored);
