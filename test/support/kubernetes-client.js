// The package has some 900 modules. Loaded outside the sandbox, they are read once for all of a worker's files.
export const { KubeConfig } = await globalThis.importUnsandboxed('@kubernetes/client-node');
