import { uniq } from 'es-toolkit';

/** Some namespaces in each of some clusters. Null means all, including those that are added later. */
interface Area {
  readonly clusterIds: readonly number[] | null;
  readonly namespaces: readonly string[] | null;
}

/** What one API key or one role binding allows. Its holder may view the whole area. */
interface Grant extends Area {
  /** The label selector that `clusterIds` was worked out from, if any. */
  readonly clusterSelector?: string | null;
  readonly readsLogs: boolean;
  /** Whether its holder may silence the area's alerts, and manage rules and receivers for it. */
  readonly operates: boolean;
}

/** A union of areas. The namespaces of one area never apply to the clusters of another. */
export interface Scope {
  readonly grants: readonly Area[];
}

/** What a key or a person may do. As a `Scope`, it is what they may view. */
export interface Rights extends Scope {
  readonly isAdmin: boolean;
  readonly grants: readonly Grant[];
}

/** Where an object is. One without a namespace, such as a node, needs access to the whole cluster. */
export interface Place {
  cluster: { id: number };
  namespace?: string | null;
}

export const ADMIN_RIGHTS: Rights = {
  isAdmin: true,
  grants: [{ clusterIds: null, namespaces: null, readsLogs: true, operates: true }],
};

/** The part of a caller's scope in which it may read logs. */
export const logScope = ({ grants }: Rights): Scope => ({ grants: grants.filter((each) => each.readsLogs) });

/** The part of a caller's scope in which it is an operator. */
export const operatorScope = ({ grants }: Rights): Pick<Rights, 'grants'> => ({
  grants: grants.filter((each) => each.operates),
});

/** Whether a caller is an operator anywhere. An admin is one everywhere. */
export const isOperator = ({ grants }: Rights): boolean => grants.some(({ operates }) => operates);

/** Whether a scope leaves out any cluster or namespace, now or in the future. */
export const isLimited = ({ grants }: Scope): boolean =>
  !grants.some(({ clusterIds, namespaces }) => clusterIds === null && namespaces === null);

const hasCluster = ({ clusterIds }: Area, id: number): boolean => clusterIds?.includes(id) ?? true;

export const seesCluster = ({ grants }: Scope, id: number): boolean =>
  grants.some((area) => hasCluster(area, id));

/** Whether a list of namespaces has this one. A cluster-scoped object, such as a node, needs all namespaces. */
export const seesNamespace = (
  { namespaces }: Pick<Area, 'namespaces'>,
  namespace: string | null | undefined,
): boolean => namespaces === null || (typeof namespace === 'string' && namespaces.includes(namespace));

export const seesPlace = ({ grants }: Scope, { cluster, namespace }: Place): boolean =>
  grants.some((area) => hasCluster(area, cluster.id) && seesNamespace(area, namespace));

/** Joins lists in which null means all. */
export const unionOf = <Item>(lists: readonly (readonly Item[] | null)[]): Item[] | null =>
  lists.includes(null) ? null : uniq(lists.flatMap((list) => list ?? []));

/** The namespaces that a scope has in one cluster, or null if it has the whole cluster. */
export const namespacesIn = ({ grants }: Scope, clusterId: number): string[] | null =>
  unionOf(grants.filter((area) => hasCluster(area, clusterId)).map(({ namespaces }) => namespaces));
