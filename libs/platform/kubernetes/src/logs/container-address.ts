import { KubeError } from '../client/kube-error.js';
import { isDnsName } from '#platform/common';

/** The names that identify a container in a cluster. */
export interface ContainerAddress {
  namespace: string;
  pod: string;
  container: string;
}

/** Returns the pod's API path. Throws if a name is not valid, so that no name can change the path or the query. */
export function podPath({ namespace, pod, container }: ContainerAddress): string {
  if (![namespace, pod, container].every(isDnsName)) {
    throw new KubeError(
      'malformed',
      'A namespace, pod or container has a name that Kubernetes does not allow.',
    );
  }
  return `/api/v1/namespaces/${namespace}/pods/${pod}`;
}
