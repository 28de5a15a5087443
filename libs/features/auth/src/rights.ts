import { ADMIN_RIGHTS, type Rights } from '#platform/api';
import { ApiKeyRole, type AccessGrant } from './keys/api-key.js';

/** The most clusters, or namespaces, that one key or role binding may list. */
export const MAX_SCOPE_ITEMS = 1000;
export const NAMESPACE = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

/** Adds up what an API key, or the role bindings of one person, allow. */
export function toRights(given: readonly (AccessGrant & { clusterSelector?: string | null })[]): Rights {
  if (given.some(({ role }) => role === ApiKeyRole.ADMIN)) return ADMIN_RIGHTS;
  return {
    isAdmin: false,
    grants: given.map(({ role, clusterIds, clusterSelector = null, namespaces, logs }) => ({
      clusterIds,
      clusterSelector,
      namespaces,
      readsLogs: logs,
      operates: role === ApiKeyRole.OPERATOR,
    })),
  };
}

/** The reverse of `toRights`. */
export const toAccessGrants = ({ isAdmin, grants }: Rights): AccessGrant[] =>
  grants.map(({ clusterIds, namespaces, readsLogs, operates }) => ({
    role: isAdmin ? ApiKeyRole.ADMIN : operates ? ApiKeyRole.OPERATOR : ApiKeyRole.VIEWER,
    clusterIds,
    namespaces,
    logs: readsLogs,
  }));
