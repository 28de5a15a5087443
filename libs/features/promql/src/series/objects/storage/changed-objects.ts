import { crc32 } from 'node:zlib';
import type { StateText } from './object-state.entity.js';

/** V8 stores integers of 31 bits without allocating. */
const checksum = (text: string, seed = 0): number => crc32(text, seed >>> 0) >> 1;

/** The objects of one kind whose state has changed since it was stored. */
export class ChangedObjects {
  /** Null is an object that may have been deleted. */
  private readonly waiting = new Map<string, StateText | null>();
  private readonly commonTexts = new Map<string, string>();
  /**
   * The checksum of each object's state, by that of its path, which takes far less memory than the paths. If two paths
   * collide, a state is only compared with the database needlessly.
   */
  private readonly checksums = new Map<number, number>();
  /** Whether the stored objects have been compared with a whole list. */
  isReconciled = false;

  get size(): number {
    return this.waiting.size;
  }

  put(path: string, { own, common }: StateText): void {
    const key = checksum(path);
    const sum = checksum(common, checksum(own, key));
    if (this.checksums.get(key) === sum) return;
    this.checksums.set(key, sum);
    if (!this.commonTexts.has(common)) this.commonTexts.set(common, common);
    this.waiting.set(path, { own, common: this.commonTexts.get(common) ?? common });
  }

  /** Makes `take` check whether the object still exists. */
  check(path: string): void {
    if (!this.waiting.has(path)) this.waiting.set(path, null);
  }

  /** Removes and returns the first changes. In the result, null is an object that was deleted. */
  take(count: number, exists: (path: string) => boolean): Map<string, StateText | null> {
    const taken = new Map<string, StateText | null>();
    for (const [path, state] of this.waiting) {
      if (taken.size === count) break;
      this.waiting.delete(path);
      if (!exists(path)) {
        this.checksums.delete(checksum(path));
        taken.set(path, null);
      } else if (state) {
        taken.set(path, state);
      }
    }
    if (this.waiting.size === 0) this.commonTexts.clear();
    return taken;
  }

  /** Takes back changes that could not be stored, unless there are newer ones. */
  restore(taken: ReadonlyMap<string, StateText | null>): void {
    for (const [path, state] of taken) if (!this.waiting.get(path)) this.waiting.set(path, state);
  }
}
