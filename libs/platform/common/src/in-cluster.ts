/** Where Kubernetes mounts a pod's token and the cluster's CA certificate. */
export const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Returns the API server's URL from the variables that the kubelet sets in every container. */
export function inClusterServerUrl(environment: Record<string, string | undefined>): string | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = environment;
  return host ? `https://${host.includes(':') ? `[${host}]` : host}:${port}` : undefined;
}
