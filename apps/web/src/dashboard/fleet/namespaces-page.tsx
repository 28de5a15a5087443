import type { ReactNode } from 'react';
import { Link, Redirect } from 'wouter';
import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { CurrentRoundWithoutTotals } from '../history/collection-times.js';
import { useRange } from '../navigation/use-range.js';
import { CollectionBadge } from '../ui/collection-badge.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { ErrorNotice } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { FleetControls, NoMatchingCluster, useClusterSelector } from './cluster-filter.js';
import './fleet-page.css';
import { FleetVolumes } from './fleet-volumes.js';
import { TopConsumers } from './top-consumers.js';
import { TopTroubles } from './top-troubles.js';

const FleetNamespaces = graphql(
  `
    query FleetNamespaces($clusterSelector: String, $range: TimeRange) {
      clusters(labelSelector: $clusterSelector) {
        id
        name
        collection {
          state
        }
        createdAt
        ...CurrentRoundWithoutTotals
        components(level: NAMESPACE, range: $range, first: 10) {
          pageInfo {
            hasNextPage
          }
          items {
            name
          }
        }
      }
    }
  `,
  [CurrentRoundWithoutTotals],
);

type Cluster = ResultOf<typeof FleetNamespaces>['clusters'][number];

/** The fleet page for a key that is restricted to some namespaces, and so cannot see cluster totals. */
export function NamespacesPage(): ReactNode {
  const { input, past, linkTo } = useRange();
  const clusterSelector = useClusterSelector();
  const query = useRefreshingQuery({
    query: FleetNamespaces,
    variables: { clusterSelector, range: input },
    frozen: past,
  });
  const clusters = query.data?.clusters;
  if (clusters?.length === 0 && !clusterSelector && !query.outdated)
    return <Redirect to="/clusters" replace />;

  const columns: Column<Cluster>[] = [
    {
      header: 'Name',
      cell: ({ id, name }) => (
        <Link className="name" href={linkTo({ clusterId: id, level: 'CLUSTER' })}>
          {name}
        </Link>
      ),
    },
    {
      header: past ? 'Health now' : 'Health',
      cell: ({ collection }) => <CollectionBadge state={collection.state} />,
    },
    {
      header: 'Your namespaces',
      wraps: true,
      cell: ({ id: clusterId, components }) => (
        <div className="row">
          {components?.items.map(({ name }) => (
            <Link key={name} href={linkTo({ clusterId, level: 'NAMESPACE', name })}>
              {name}
            </Link>
          ))}
          {components?.pageInfo.hasNextPage && (
            <Link href={linkTo({ clusterId, level: 'CLUSTER' })}>More…</Link>
          )}
          {components?.items.length === 0 && <span className="muted">None was measured in this range</span>}
        </div>
      ),
    },
  ];

  return (
    <Page title="Fleet" actions={<FleetControls />}>
      {clusters?.length === 0 ? (
        <NoMatchingCluster />
      ) : clusters ? (
        <>
          {query.error && <ErrorNotice error={query.error} retry={query.retry} />}
          <Panel title="Clusters">
            <Table label="Clusters" columns={columns} rows={clusters} rowKey={({ id }) => id} />
          </Panel>
          <div className="pairs">
            <TopConsumers resource="cpu" />
            <TopConsumers resource="memory" />
            <TopTroubles trouble="throttling" />
            <TopTroubles trouble="restarts" />
          </div>
          <FleetVolumes clusters={clusters} />
        </>
      ) : (
        <LoadingOrError query={query} />
      )}
    </Page>
  );
}
