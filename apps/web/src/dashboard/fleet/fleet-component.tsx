import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { formatAgo } from '../format/time.js';
import { ComponentIdentity } from '../history/component-identity.js';
import { ComponentLink } from '../history/component-link.js';

export const FleetComponent = graphql(
  `
    fragment FleetComponent on Component {
      ...ComponentIdentity
      cluster {
        id
        name
      }
    }
  `,
  [ComponentIdentity],
);

/** A component's name in a list that spans clusters, with its cluster and namespace. */
export function FleetComponentName({ component }: { component: ResultOf<typeof FleetComponent> }): ReactNode {
  const { cluster, level, namespace, alive, lastSeenAt } = component;
  return (
    <div className="consumer">
      <ComponentLink clusterId={cluster.id} component={component} />
      <span className="name muted">
        {namespace && level !== 'NAMESPACE' ? `${cluster.name} / ${namespace}` : cluster.name}
        {!alive && ` · last seen ${formatAgo(lastSeenAt)}`}
      </span>
    </div>
  );
}
