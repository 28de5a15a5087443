module.exports = globalThis.requireUnsandboxed('rxjs');
