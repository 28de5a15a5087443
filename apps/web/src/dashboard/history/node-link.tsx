import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions, namespacesIn } from '../api/permissions.js';
import { useRange } from '../navigation/use-range.js';

/** Links to a node's page. A key that is restricted to some namespaces cannot open it, and gets only the name. */
export function NodeLink({ clusterId, name }: { clusterId: string; name: string }): ReactNode {
  const { linkTo } = useRange();
  return namespacesIn(usePermissions(), clusterId) === null ? (
    <Link href={linkTo({ level: 'NODE', clusterId, name })}>{name}</Link>
  ) : (
    name
  );
}
