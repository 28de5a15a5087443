import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { SPARKLINE_POINTS } from '../charts/sparkline.js';
import { stepFor } from '../navigation/range.js';
import { useRange } from '../navigation/use-range.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { ErrorNotice, Loading } from '../ui/states.js';
import { FleetControls, NoMatchingCluster, useClusterSelector } from './cluster-filter.js';
import { ClusterTable } from './cluster-table.js';
import { FleetCapacity } from './fleet-capacity.js';
import './fleet-page.css';
import { Fleet } from './fleet-query.js';
import { FleetVolumes } from './fleet-volumes.js';
import { TopConsumers } from './top-consumers.js';
import { TopTroubles } from './top-troubles.js';

export function FleetPage(): ReactNode {
  const { range, input, past } = useRange();
  const { isAdmin } = usePermissions();
  const clusterSelector = useClusterSelector();
  const query = useRefreshingQuery({
    query: Fleet,
    variables: { clusterSelector, range: input, step: stepFor(range, SPARKLINE_POINTS) },
    frozen: past,
  });
  const clusters = query.data?.clusters;
  if (clusters?.length === 0 && !clusterSelector && !query.outdated)
    return <Redirect to={isAdmin ? '/clusters/new' : '/clusters'} replace />;

  return (
    <Page title="Fleet" actions={<FleetControls />}>
      {clusters?.length === 0 ? (
        <NoMatchingCluster />
      ) : clusters || !query.error ? (
        <>
          {query.error && <ErrorNotice error={query.error} retry={query.retry} />}
          {clusters ? (
            <div className="stack" aria-busy={query.outdated}>
              <FleetCapacity clusters={clusters} />
              <Panel title="Clusters">
                <ClusterTable clusters={clusters} />
              </Panel>
            </div>
          ) : (
            <Loading />
          )}
          {/* These do not wait for the clusters, so that the server ranks while the browser draws the table. */}
          <div className="pairs">
            <TopConsumers resource="cpu" />
            <TopConsumers resource="memory" />
            <TopTroubles trouble="throttling" />
            <TopTroubles trouble="restarts" />
          </div>
          <FleetVolumes clusters={clusters ?? []} />
        </>
      ) : (
        <LoadingOrError query={query} />
      )}
    </Page>
  );
}
