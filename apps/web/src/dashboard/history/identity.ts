import { graphql, type ResultOf } from '../api/graphql.js';
import type { Level, Subject } from '../navigation/paths.js';

export const Identity = graphql(`
  fragment Identity on Component {
    id
    level
    name
    namespace
    node
    pod
    podId
    workload
    workloadKind
    alive
    firstSeenAt
    lastSeenAt
  }
`);

export type Identity = ResultOf<typeof Identity>;

export const levelNames: Record<Level, { one: string; many: string }> = {
  CLUSTER: { one: 'cluster', many: 'Clusters' },
  NODE: { one: 'node', many: 'Nodes' },
  NAMESPACE: { one: 'namespace', many: 'Namespaces' },
  WORKLOAD: { one: 'workload', many: 'Workloads' },
  POD: { one: 'pod', many: 'Pods' },
  CONTAINER: { one: 'container', many: 'Containers' },
  CLAIM: { one: 'volume', many: 'Volumes' },
};

/** The kinds of workload that the API can read from a cluster. */
export const isBuiltInKind = (kind: string | null): boolean =>
  ['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet', 'Job', 'CronJob'].includes(kind ?? '');

export function subjectOf(clusterId: string, component: Identity): Subject {
  const { id, level, name, namespace, pod, workloadKind } = component;
  // Each level has the names that its subject needs, and the rest go unread.
  return {
    clusterId,
    id,
    level,
    name,
    namespace: namespace ?? '',
    pod: pod ?? '',
    kind: workloadKind ?? 'Pod',
  };
}

/** A pod that has gone may have passed its name on, so only its id tells it apart. */
export function distinguishingId({ level, alive, id }: Identity): string | undefined {
  return !alive && (level === 'POD' || level === 'CONTAINER') ? id : undefined;
}
