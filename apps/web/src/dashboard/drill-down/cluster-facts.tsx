import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatAgo } from '../format/time.js';
import { Facts } from '../ui/facts.js';
import type { SubjectCluster } from './use-subject.js';

// A live field, which a cluster that is down takes seconds to refuse.
const ClusterVersion = graphql(`
  query ClusterVersion($clusterId: ID!) {
    cluster(id: $clusterId) {
      kubernetesVersion
    }
  }
`);

export function ClusterFacts({
  clusterId,
  cluster,
}: {
  clusterId: string;
  cluster: SubjectCluster;
}): ReactNode {
  const { data } = useRefreshingQuery({ query: ClusterVersion, variables: { clusterId }, frozen: true });
  const { nodesCollected, nodesFailed, lastSuccessAt } = cluster.collection;
  const nodes = nodesCollected + nodesFailed;
  return (
    <Facts
      facts={{
        'Nodes collected': nodes > 0 ? `${nodesCollected} of ${nodes}` : null,
        'Last collected': lastSuccessAt && formatAgo(lastSuccessAt),
        Labels: cluster.labels.map(({ key, value }) => `${key}=${value}`).join(', ') || null,
        Kubernetes: data?.cluster?.kubernetesVersion,
      }}
    />
  );
}
