import { hash } from './random.js';

/** The characters of Kubernetes' generated names. */
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const SUFFIXES = ALPHABET.length ** SUFFIX_LENGTH;
/** Shares no factor with SUFFIXES, so that its multiples visit every suffix once. */
const STRIDE = 8_868_113;

export const hex = (bits: number): string => (bits >>> 0).toString(16).padStart(8, '0');

/** Returns a suffix that looks random, but differs for each serial number. */
export function nameSuffix(seed: number, serial: number): string {
  // A serial number can be negative, and a negative remainder would select no character.
  let rest = (((serial % SUFFIXES) + SUFFIXES) * STRIDE + (seed >>> 0)) % SUFFIXES;
  let suffix = '';
  while (suffix.length < SUFFIX_LENGTH) {
    suffix += ALPHABET.charAt(rest % ALPHABET.length);
    rest = Math.floor(rest / ALPHABET.length);
  }
  return suffix;
}

/** Returns a UUID. For the same seed, different indexes give different UUIDs. */
export function uidOf(seed: number, index = 0): string {
  const first = hash(seed, 1);
  const middle = hex(hash(seed, 2)) + hex(hash(seed, 3));
  return [
    hex(first),
    middle.slice(0, 4),
    `4${middle.slice(4, 7)}`,
    `a${middle.slice(7, 10)}`,
    middle.slice(10, 14) + hex(hash(first, 4) ^ index),
  ].join('-');
}
