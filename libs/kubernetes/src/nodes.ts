import type { V1Node } from '@kubernetes/client-node';
import { records } from './json.js';
import type { ContainerResources, PodResources } from './pod-resources.js';
import { addResources, eachResource } from './resources.js';

export function isNodeReady({ status }: V1Node): boolean {
  return records(status?.conditions).some(({ type, status }) => type === 'Ready' && status === 'True');
}

/** A node's unfinished pods, added up as by `kubectl describe node`. A limit that none of them sets is null. */
export function nodeLoad(pods: readonly PodResources[]): ContainerResources {
  return {
    requests: pods.reduce(
      (sum, pod) => addResources(sum, pod.requests),
      eachResource(() => 0),
    ),
    limits: pods.reduce(
      (sum, pod) => addResources(sum, pod.declaredLimits),
      eachResource(() => null),
    ),
  };
}
