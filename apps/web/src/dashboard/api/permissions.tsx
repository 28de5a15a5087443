import { createContext, use, type ReactNode } from 'react';
import { NoAnswer } from '../ui/no-answer.js';
import { graphql } from './graphql.js';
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
    }
  }
`);

/** What to offer. The server enforces it. */
export interface Permissions {
  /** Null for the server's admin key. */
  keyId: string | null;
  keyName: string;
  isAdmin: boolean;
  readsLogs: boolean;
  /** Rules and silences, which may name any cluster or namespace. */
  seesRules: boolean;
  /** And the totals of clusters. */
  seesNodes: boolean;
  /** Null for all. */
  clusterIds: string[] | null;
  /** Null for all. */
  namespaces: string[] | null;
}

/** Whether a key's list of clusters or namespaces leaves out the one that is asked for. */
export const excludes = (granted: readonly string[] | null, asked: string | null): boolean =>
  !!granted && !!asked && !granted.includes(asked);

const Granted = createContext<Permissions | null>(null);

export function usePermissions(): Permissions {
  const permissions = use(Granted);
  if (!permissions) throw new Error('WithPermissions must be above this component.');
  return permissions;
}

/** A key cannot be edited, so one answer serves for as long as it is signed in. */
export function WithPermissions({ children }: { children: ReactNode }): ReactNode {
  const query = useRefreshingQuery({ query: ReadPermissions, variables: {}, frozen: true });
  if (!query.data) return <NoAnswer query={query} />;
  const { keyId, name, role, logs, clusterIds, namespaces } = query.data.permissions;
  const permissions = {
    keyId,
    keyName: name,
    isAdmin: role === 'ADMIN',
    readsLogs: logs,
    seesRules: clusterIds === null && namespaces === null,
    seesNodes: namespaces === null,
    clusterIds,
    namespaces,
  };
  return <Granted value={permissions}>{children}</Granted>;
}
