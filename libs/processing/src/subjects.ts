import { Level, type Labels, type Subject } from './sample.js';

const nowhere = {
  node: null,
  namespace: null,
  workloadKind: null,
  workload: null,
  pod: null,
  labels: null,
  hostNetwork: false,
};

/** What tells a component from all others in its cluster. */
export const componentKeys = {
  cluster: 'cluster',
  node: (name: string) => `node/${name}`,
  namespace: (name: string) => `namespace/${name}`,
  workload: (namespace: string, kind: string, name: string) => `workload/${namespace}/${kind}/${name}`,
  container: (podKey: string, name: string) => `${podKey}/${name}`,
  claim: (namespace: string, name: string) => `claim/${namespace}/${name}`,
};

export function clusterSubject(name: string): Subject {
  return { ...nowhere, key: componentKeys.cluster, level: Level.CLUSTER, name };
}

export function nodeSubject(name: string, labels: Labels | null): Subject {
  return { ...nowhere, key: componentKeys.node(name), level: Level.NODE, name, node: name, labels };
}

/** A static pod's UID can repeat on other nodes, so the node is part of a pod's identity. */
export const podKey = (node: string, uid: string): string => `pod/${node}/${uid}`;

export function containerSubject(pod: Subject, name: string): Subject {
  return { ...pod, key: componentKeys.container(pod.key, name), level: Level.CONTAINER, name };
}

export function claimSubject(namespace: string, name: string): Subject {
  return { ...nowhere, key: componentKeys.claim(namespace, name), level: Level.CLAIM, name, namespace };
}

/** The namespace and, if it is known, the workload whose totals a pod is part of. */
export function groupsOf({ namespace, workloadKind, workload }: Subject): Subject[] {
  if (namespace === null) return [];
  const groups: Subject[] = [
    {
      ...nowhere,
      key: componentKeys.namespace(namespace),
      level: Level.NAMESPACE,
      name: namespace,
      namespace,
    },
  ];
  if (workloadKind !== null && workload !== null) {
    const key = componentKeys.workload(namespace, workloadKind, workload);
    groups.push({
      ...nowhere,
      key,
      level: Level.WORKLOAD,
      name: workload,
      namespace,
      workloadKind,
      workload,
    });
  }
  return groups;
}
