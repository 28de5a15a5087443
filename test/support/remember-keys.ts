// Deriving a key is slow on purpose, and hundreds of servers are started with the same one.
import crypto from 'node:crypto';

if (crypto.scryptSync.name !== 'remembering') {
  const [derive, keys] = [crypto.scryptSync, new Map()];
  crypto.scryptSync = function remembering(...given) {
    const inputs = JSON.stringify(given);
    if (!keys.has(inputs)) keys.set(inputs, derive(...given));
    return Buffer.from(keys.get(inputs));
  };
}
