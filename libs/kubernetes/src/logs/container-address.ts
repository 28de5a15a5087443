import { KubeError } from '../kube-error.js';

export interface ContainerAddress {
  namespace: string;
  pod: string;
  container: string;
}

const MAX_NAME_LENGTH = 253;
const NAME = /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;

/** Whether a namespace, pod, container or workload could have this name. Such a name is safe in a path. */
export const isDnsName = (name: string): boolean => name.length <= MAX_NAME_LENGTH && NAME.test(name);

export function podPath({ namespace, pod, container }: ContainerAddress): string {
  if (![namespace, pod, container].every(isDnsName)) {
    throw new KubeError(
      'malformed',
      'A namespace, pod or container has a name that Kubernetes does not allow.',
    );
  }
  return `/api/v1/namespaces/${namespace}/pods/${pod}`;
}
