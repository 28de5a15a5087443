// Stands in for @jest/globals, which works only in Jest's sandbox. Each test file has its own copy.
export const { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, jest, test } =
  globalThis.jestGlobals;
