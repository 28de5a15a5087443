import { createContext, use, type ReactNode } from 'react';
import type { Session } from '../../auth/session.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { graphql, type ResultOf } from './graphql.js';
import { useRefreshingQuery } from './use-refreshing-query.js';

const ReadPermissions = graphql(`
  query ReadPermissions {
    permissions {
      keyId
      name
      role
      logs
      clusterIds
      namespaces
      grants {
        role
        clusterIds
        namespaces
        logs
      }
    }
  }
`);

type Grant = ResultOf<typeof ReadPermissions>['permissions']['grants'][number];

/** What the signed-in key or person may do. The dashboard uses this only to hide controls; the server enforces it. */
export interface Permissions {
  /** The API key's id, or null for the server's admin key. */
  keyId: string | null;
  keyName: string;
  isAdmin: boolean;
  /** Whether it may silence, and manage rules and receivers, anywhere. An admin may. */
  isOperator: boolean;
  /** Whether some cluster or namespace is hidden from it. */
  isLimited: boolean;
  /** Whether it may read logs anywhere. */
  readsLogs: boolean;
  /** Rules and silences may name any cluster or namespace, so a limited viewer does not see them. */
  seesRules: boolean;
  /** Whether it sees the nodes and totals of any cluster. */
  seesNodes: boolean;
  /** The clusters that it sees anything of, or null for all clusters. */
  clusterIds: string[] | null;
  /** The namespaces that it sees in any cluster, or null for all namespaces. */
  namespaces: string[] | null;
  /** Each applies only to its own clusters and namespaces. */
  grants: Grant[];
}

const grantsIn = ({ grants }: Permissions, clusterId: string): Grant[] =>
  grants.filter(({ clusterIds }) => !excludes(clusterIds, clusterId));

/** The namespaces that are shown in one cluster, or null if all of it is. */
export function namespacesIn(permissions: Permissions, clusterId: string): string[] | null {
  const lists = grantsIn(permissions, clusterId).map(({ namespaces }) => namespaces);
  return lists.includes(null) ? null : [...new Set(lists.flatMap((list) => list ?? []))];
}

/** Whether every cluster that is shown is shown with its nodes and totals. */
export const seesWholeClusters = (permissions: Permissions): boolean =>
  permissions.clusterIds?.every((id) => !namespacesIn(permissions, id)) ?? !permissions.isLimited;

/** What is allowed in one namespace or, without one, for the cluster and its nodes. */
export function allowedAt(permissions: Permissions, clusterId: string, namespace: string | null) {
  const grants = grantsIn(permissions, clusterId).filter(
    ({ namespaces }) => namespaces?.includes(namespace ?? '') ?? true,
  );
  return {
    readsLogs: grants.some(({ logs }) => logs),
    operates: grants.some(({ role }) => role !== 'VIEWER'),
  };
}

/** Whether a key's list of allowed clusters or namespaces excludes the requested one. */
export const excludes = (granted: readonly string[] | null, asked: string | null): boolean =>
  !!granted && !!asked && !granted.includes(asked);

const PermissionsContext = createContext<Permissions | null>(null);

export function usePermissions(): Permissions {
  const permissions = use(PermissionsContext);
  if (!permissions) throw new Error('WithPermissions must be above this component.');
  return permissions;
}

/** Provides the permissions to its children. A key's are loaded once, because a key cannot be edited. */
export function WithPermissions({ session, children }: { session: Session; children: ReactNode }): ReactNode {
  const state = session.state();
  const frozen = !(state.status === 'signed-in' && state.person);
  const query = useRefreshingQuery({ query: ReadPermissions, variables: {}, frozen });
  if (!query.data) return <LoadingOrError query={query} />;
  const { keyId, name, role, logs, clusterIds, namespaces, grants } = query.data.permissions;
  const isLimited = grants.every((grant) => grant.clusterIds ?? grant.namespaces);
  const permissions = {
    keyId,
    keyName: name,
    isAdmin: role === 'ADMIN',
    readsLogs: logs,
    isOperator: role !== 'VIEWER',
    isLimited,
    seesRules: !isLimited || role !== 'VIEWER',
    seesNodes: namespaces === null,
    clusterIds,
    namespaces,
    grants,
  };
  return <PermissionsContext value={permissions}>{children}</PermissionsContext>;
}
