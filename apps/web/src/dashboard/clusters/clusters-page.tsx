import type { ReactNode } from 'react';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { ButtonLink } from '../ui/button.js';
import { Page } from '../ui/page.js';
import { Empty, ErrorNotice, Loading } from '../ui/states.js';
import { ClusterCard } from './cluster-card.js';
import { ListClusters } from './operations.js';

export function ClustersPage(): ReactNode {
  const { data, error, retry } = useRefreshingQuery({ query: ListClusters, variables: {} });
  const { isAdmin } = usePermissions();
  return (
    <Page
      title="Clusters"
      actions={
        isAdmin && (
          <ButtonLink href="/clusters/new" variant="primary">
            Add a cluster
          </ButtonLink>
        )
      }
    >
      {error && <ErrorNotice error={error} retry={retry} />}
      {!data && !error && <Loading />}
      {data?.clusters.length === 0 && (
        <Empty title="No clusters yet">
          {isAdmin
            ? 'Add one with a kubeconfig, or with its address and a token. Nothing runs in it.'
            : 'An admin can add one.'}
        </Empty>
      )}
      {data?.clusters.map((cluster) => (
        <ClusterCard key={cluster.id} cluster={cluster} />
      ))}
    </Page>
  );
}
