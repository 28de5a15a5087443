import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { useRange } from '../navigation/use-range.js';

/** A key of some namespaces knows its pods' nodes by name alone. */
export function NodeLink({ clusterId, name }: { clusterId: string; name: string }): ReactNode {
  const { linkTo } = useRange();
  return usePermissions().seesNodes ? (
    <Link href={linkTo({ level: 'NODE', clusterId, name })}>{name}</Link>
  ) : (
    name
  );
}
