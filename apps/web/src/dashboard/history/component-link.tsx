import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRange } from '../navigation/use-range.js';
import { distinguishingId, subjectOf, type Identity } from './identity.js';

export function ComponentLink({
  clusterId,
  component,
}: {
  clusterId: string;
  component: Identity;
}): ReactNode {
  const { linkTo } = useRange();
  return (
    <Link
      className="name"
      title={component.name}
      href={linkTo(subjectOf(clusterId, component), distinguishingId(component))}
    >
      {component.name}
    </Link>
  );
}
