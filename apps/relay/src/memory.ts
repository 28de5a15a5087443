import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** How much may pass through between two collections. Each byte is copied several times. */
const GARBAGE_BYTES = 1e6;
const FULL_COLLECTION_EVERY = 8;

/**
 * Trades some CPU for memory. Replies pass through as buffers and sockets that only a garbage collection frees, and V8
 * would let 64 MB of them pile up first. Returns a function to call with the size of what has passed through.
 */
export function keepMemoryLow(): (bytes: number) => void {
  for (const flag of ['--expose-gc', '--semi-space-growth-factor=1']) setFlagsFromString(flag);
  const collect = runInNewContext('gc') as (options?: { type: 'minor' }) => void;
  let [garbage, collections] = [0, 0];
  return (bytes) => {
    garbage += bytes;
    if (garbage < GARBAGE_BYTES) return;
    garbage = 0;
    if (++collections % FULL_COLLECTION_EVERY === 0) collect();
    else collect({ type: 'minor' });
  };
}
