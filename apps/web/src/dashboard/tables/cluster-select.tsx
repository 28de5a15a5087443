import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { choicesWithAll } from '../forms/choices.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { Select } from '../ui/select.js';

export const ClusterNames = graphql(`
  query ClusterNames {
    clusters {
      id
      name
    }
  }
`);

/** Narrows a list to one cluster, through the URL's `cluster` parameter. */
export function ClusterSelect(): ReactNode {
  const clusters = useRefreshingQuery({ query: ClusterNames, frozen: true }).data?.clusters;
  const clusterId = useParams().get('cluster');
  return (
    <Select
      label="Cluster"
      choices={choicesWithAll('All clusters', clusters, clusterId)}
      value={clusterId ?? ''}
      onChange={(id) => setParams({ cluster: id, after: null })}
    />
  );
}
