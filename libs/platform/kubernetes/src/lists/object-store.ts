import type { KubernetesObject } from '@kubernetes/client-node';
import { textOrNull, TimeSlice } from '#platform/common';

/** What is kept of one object. */
export interface StoreEntry<Item> {
  key: string;
  uid: string | null;
  /** The object with only the fields that kubetide uses, or null if trimming it failed. */
  trimmed: { item: Item } | null;
}

/** Returns `namespace/name`, or `name` for an object without a namespace. Null if it has no name. */
export function objectKey({ metadata }: KubernetesObject): string | null {
  const name = textOrNull(metadata?.name);
  const namespace = textOrNull(metadata?.namespace);
  return name !== null && namespace !== null ? `${namespace}/${name}` : name;
}

/** The items of a WatchedList, by key. `put` and `delete` return the items that they removed. */
export class ObjectStore<Item> {
  readonly items = new Map<string, Item>();
  private readonly uids = new Map<string, string | null>();

  /** An object that could not be trimmed keeps its last good item, since it still exists. */
  put({ key, uid, trimmed }: StoreEntry<Item>): Item[] {
    const removed = this.uids.get(key) === uid ? [] : this.remove(key);
    if (trimmed) {
      this.items.set(key, trimmed.item);
      this.uids.set(key, uid);
    }
    return removed;
  }

  /** Returns the deleted item in its final state. */
  delete(entry: StoreEntry<Item>): Item[] {
    return [...this.put(entry), ...this.remove(entry.key)];
  }

  /** Adds an object to the store of a new list. If it could not be trimmed, it keeps its item from `previous`. */
  putListed(entry: StoreEntry<Item>, previous: ObjectStore<Item>): void {
    const isKept = !entry.trimmed && previous.uids.get(entry.key) === entry.uid;
    this.put(isKept ? { ...entry, trimmed: { item: previous.items.get(entry.key) as Item } } : entry);
  }

  /** Returns the items whose objects are not in the store of a new list. */
  async missingFrom(listed: ObjectStore<Item>): Promise<Item[]> {
    const missing: Item[] = [];
    await new TimeSlice().forEach(this.items, ([key, item]) => {
      if (listed.uids.get(key) !== this.uids.get(key)) missing.push(item);
    });
    return missing;
  }

  private remove(key: string): Item[] {
    if (!this.uids.delete(key)) return [];
    const item = this.items.get(key) as Item;
    this.items.delete(key);
    return [item];
  }
}
