export const { KubeConfig } = await globalThis.importUnsandboxed('@kubernetes/client-node');
