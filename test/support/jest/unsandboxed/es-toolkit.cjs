module.exports = globalThis.requireUnsandboxed('es-toolkit');
