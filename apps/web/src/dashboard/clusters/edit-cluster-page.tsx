import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { ReadOnlyPage } from '../config-file/read-only.js';
import { CollectionBadge } from '../ui/collection-badge.js';
import { Page } from '../ui/page.js';
import { Empty, ErrorNotice, Loading } from '../ui/states.js';
import { ClusterForm } from './form/cluster-form.js';
import { ReadCluster } from './operations.js';

export function EditClusterPage({ id }: { id: string }): ReactNode {
  // Never refreshed, because a save sends only the changes from the cluster that the form first showed.
  const { data, error, retry } = useRefreshingQuery({ query: ReadCluster, variables: { id }, frozen: true });
  const cluster = data?.cluster;
  return (
    <Page
      title={`Edit ${cluster?.name ?? 'a cluster'}`}
      crumbs={[{ label: 'Clusters', href: '/clusters' }]}
      badges={cluster && <CollectionBadge state={cluster.collection.state} />}
    >
      {error && <ErrorNotice error={error} retry={retry} />}
      {!data && !error && <Loading />}
      {cluster === null && !error && (
        <Empty title="There is no such cluster">
          It may have been deleted. See the <Link href="/clusters">list of clusters</Link>.
        </Empty>
      )}
      {cluster &&
        (cluster.inConfigFile ? <ReadOnlyPage /> : <ClusterForm key={cluster.id} saved={cluster} />)}
    </Page>
  );
}
