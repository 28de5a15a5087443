import { graphql, type ResultOf } from '../api/graphql.js';
import { pathOf, type ComponentAddress, type Level } from '../navigation/paths.js';
import { changeQueryString, type ParamChanges } from '../navigation/query-string.js';

export const ComponentIdentity = graphql(`
  fragment ComponentIdentity on Component {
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
    status
    firstSeenAt
    lastSeenAt
  }
`);

export type ComponentIdentity = ResultOf<typeof ComponentIdentity>;

export const levelNames: Record<Level, { one: string; many: string }> = {
  CLUSTER: { one: 'cluster', many: 'Clusters' },
  NODE: { one: 'node', many: 'Nodes' },
  NAMESPACE: { one: 'namespace', many: 'Namespaces' },
  WORKLOAD: { one: 'workload', many: 'Workloads' },
  POD: { one: 'pod', many: 'Pods' },
  CONTAINER: { one: 'container', many: 'Containers' },
  CLAIM: { one: 'volume', many: 'Volumes' },
};

/** Whether this is a workload kind that the API can read live from a cluster. */
export const isBuiltInKind = (kind: string | null): boolean =>
  ['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet', 'Job', 'CronJob'].includes(kind ?? '');

export function addressOf(clusterId: string, component: ComponentIdentity): ComponentAddress {
  const { id, level, name, namespace, pod, workloadKind } = component;
  // Each level reads only the names that it needs, so the fallback values are never used.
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

/** The id to put in a link, if one is needed: a newer pod may have the name of a pod that no longer exists. */
export function distinguishingId({ level, alive, id }: ComponentIdentity): string | undefined {
  return !alive && (level === 'POD' || level === 'CONTAINER') ? id : undefined;
}

/** Links to a component's page with these parameters, such as a time range. */
export function linkToComponent(
  clusterId: string,
  component: ComponentIdentity,
  params: ParamChanges,
): string {
  const id = distinguishingId(component) ?? null;
  return pathOf(addressOf(clusterId, component)) + changeQueryString('', { ...params, id });
}
