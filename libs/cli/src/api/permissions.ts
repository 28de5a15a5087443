import type { ApiClient } from './api-client.js';
import { getPermissions } from './operations.js';

/** For a command that would otherwise run a login plugin first. */
export async function requireAdmin(api: ApiClient): Promise<void> {
  const { permissions } = await api.run(getPermissions);
  if (permissions.role !== 'ADMIN') throw api.forbidden('It needs an admin key.');
}

/** What a key may not see is simply not there, so an empty answer must not pass for an empty cluster. */
export async function requireSight(
  api: ApiClient,
  wanted: { nodes?: boolean; namespace?: string },
): Promise<void> {
  if (!wanted.nodes && !wanted.namespace) return;
  const { namespaces } = (await api.run(getPermissions)).permissions;
  if (namespaces && !namespaces.includes(wanted.namespace?.trim() ?? ''))
    throw api.forbidden(`It sees no nodes, and only these namespaces: ${namespaces.join(', ')}.`);
}
