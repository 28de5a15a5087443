import crypto from 'node:crypto';
import { createRequire } from 'node:module';
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

// Deriving a key is slow on purpose, and hundreds of servers are started with the same one.
const [derive, keys] = [crypto.scryptSync, new Map()];
crypto.scryptSync = (...given) => {
  const inputs = JSON.stringify(given);
  if (!keys.has(inputs)) keys.set(inputs, derive(...given));
  return Buffer.from(keys.get(inputs));
};

// Not the clocks and timers, which a test may replace.
const CONSTANT_GLOBALS = `
  Object, Function, Array, String, Number, Boolean, BigInt, Symbol, RegExp, Math, JSON, Reflect, Promise, Error, TypeError,
  Map, Set, WeakMap, WeakSet, Buffer, ArrayBuffer, DataView, Uint8Array, Uint16Array, Uint32Array, Int32Array,
  Float32Array, Float64Array, parseInt, parseFloat, isNaN, isFinite, process`;

/** Jest's sandbox answers each use of a global through a proxy, which is slow. Constants bypass it. */
export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.importUnsandboxed = (name) => import(name);
    this.global.requireUnsandboxed = createRequire(import.meta.url);
    runInContext(`const { ${CONSTANT_GLOBALS} } = globalThis`, this.getVmContext());
  }
}
