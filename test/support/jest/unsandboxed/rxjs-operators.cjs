module.exports = globalThis.requireUnsandboxed('rxjs/operators');
