import { createHash } from 'node:crypto';

/** Returns the first characters of a hash of the value's JSON. Each holds 6 bits. */
export const hashOf = (value: unknown, length: number): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, length);
