// Jest's global teardown. It cannot import from the setup, so the two share a global.
export default () => globalThis.cleanUpRun?.();
