/** A kubeconfig context cannot be read, or gives no credentials. The message is whole sentences, without secrets. */
export class ContextError extends Error {}
