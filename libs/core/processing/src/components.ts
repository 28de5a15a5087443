import type { PodFacts, PodReference } from './facts.js';
import { Level } from './level.js';
import type { Labels, ComponentInfo } from './sample.js';

/** The defaults are in the order of `ComponentInfo`, so that V8 gives all components the same object shape. */
const DEFAULTS = {
  key: '',
  level: Level.CLUSTER,
  name: '',
  node: null,
  namespace: null,
  workloadKind: null,
  workload: null,
  pod: null,
  labels: null,
  hostNetwork: false,
  role: null,
  run: null,
};

/**
 * Builds the keys that identify components within a cluster. Those of pods and containers are joined, because a
 * template literal would keep a second string in memory for each.
 */
export const componentKeys = {
  cluster: 'cluster',
  node: (name: string) => `node/${name}`,
  namespace: (name: string) => `namespace/${name}`,
  workload: (namespace: string, kind: string, name: string) => `workload/${namespace}/${kind}/${name}`,
  container: (podKey: string, name: string) => [podKey, name].join('/'),
  claim: (namespace: string, name: string) => `claim/${namespace}/${name}`,
};

export function clusterComponent(name: string): ComponentInfo {
  return { ...DEFAULTS, key: componentKeys.cluster, level: Level.CLUSTER, name };
}

export function nodeComponent(name: string, labels: Labels | null): ComponentInfo {
  return { ...DEFAULTS, key: componentKeys.node(name), level: Level.NODE, name, node: name, labels };
}

/** A static pod's UID can repeat on other nodes, so the node is part of a pod's identity. */
export const podKey = (node: string, uid: string): string => ['pod', node, uid].join('/');

export const uidInPodKey = (key: string): string => key.slice(key.lastIndexOf('/') + 1);

/** `node` is null until the pod has been scheduled, and `facts` until its API object has been seen. */
export function podComponent(
  node: string | null,
  { namespace, name, uid }: PodReference,
  facts: Pick<PodFacts, 'workload' | 'labels' | 'hostNetwork'> | null,
): ComponentInfo {
  return {
    key: podKey(node ?? '', uid),
    level: Level.POD,
    name,
    node,
    namespace,
    workloadKind: facts?.workload.kind ?? null,
    workload: facts?.workload.name ?? null,
    pod: name,
    labels: facts?.labels ?? null,
    hostNetwork: facts?.hostNetwork ?? false,
    role: facts?.workload.role ?? null,
    run: facts?.workload.run ?? null,
  };
}

export function containerComponent(pod: ComponentInfo, name: string): ComponentInfo {
  return { ...pod, key: componentKeys.container(pod.key, name), level: Level.CONTAINER, name };
}

export function pvcComponent(namespace: string, name: string): ComponentInfo {
  return { ...DEFAULTS, key: componentKeys.claim(namespace, name), level: Level.CLAIM, name, namespace };
}

export function namespaceComponent(name: string): ComponentInfo {
  return { ...DEFAULTS, key: componentKeys.namespace(name), level: Level.NAMESPACE, name, namespace: name };
}

export function workloadComponent(namespace: string, workloadKind: string, name: string): ComponentInfo {
  const key = componentKeys.workload(namespace, workloadKind, name);
  return { ...DEFAULTS, key, level: Level.WORKLOAD, name, namespace, workloadKind, workload: name };
}

/** Whether the workload is a bare pod or an ownerless Job that does not recur. These are as short-lived as pods. */
export function isOneOff({
  workloadKind,
  workload,
  run,
}: Pick<ComponentInfo, 'workloadKind' | 'workload' | 'run'>): boolean {
  return workloadKind === 'Pod' ? (run ?? workload) === workload : workloadKind === 'Job' && run === workload;
}

/** Returns the keys of the totals that a pod counts toward: its namespace and, if known, its workload. */
export function groupKeysOf({ namespace, workloadKind, workload }: ComponentInfo): string[] {
  if (namespace === null) return [];
  const owner =
    workloadKind !== null && workload !== null
      ? [componentKeys.workload(namespace, workloadKind, workload)]
      : [];
  return [componentKeys.namespace(namespace), ...owner];
}
