module.exports = globalThis.requireUnsandboxed('zod');
