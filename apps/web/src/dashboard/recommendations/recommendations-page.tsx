import type { ReactNode } from 'react';
import { excludes, usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { DownloadButton } from '../export/download-button.js';
import { formatBytes, formatCores, formatCount, formatDecimal } from '../format/units.js';
import { findChoice } from '../navigation/query-string.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { ClusterNames, ClusterSelect } from '../tables/cluster-select.js';
import { PAGE_SIZE, Pager } from '../tables/pager.js';
import { SearchBox } from '../tables/search-box.js';
import { Facts } from '../ui/facts.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import { Tabs } from '../ui/tabs.js';
import { ClusterRecommendations, FleetRecommendations } from './operations.js';
import { RecommendationTable } from './recommendation-table.js';

const VIEWS = [
  { id: '', label: 'Savings', order: 'largest savings first', none: 'No workloads' },
  { id: 'risks', label: 'Risks', order: 'OOM kills first', none: 'No container is at risk' },
] as const;

const HISTORIES = [
  { id: '14d', label: 'From the last 14 days' },
  { id: '7d', label: 'From the last 7 days' },
  { id: '24h', label: 'From the last 24 hours' },
] as const;

const coresWithUnit = (cores: number): string => `${formatCores(cores)}${cores >= 1 ? ' cores' : ''}`;

const net = (amount: number, format: (amount: number) => string): string =>
  `${format(Math.abs(amount))} ${amount < 0 ? 'needed' : 'freed'}`;

export function RecommendationsPage(): ReactNode {
  const params = useParams();
  const { namespaces } = usePermissions();
  const [clusterId, after] = [params.get('cluster') || null, params.get('after')];
  const view = findChoice(VIEWS, params.get('view'));
  const history = findChoice(HISTORIES, params.get('history')).id;
  const atRisk = view.id === 'risks' || null;
  const filter = { namespace: params.get('namespace')?.trim() || null, search: params.get('search') };

  // These queries are not refreshed, because one round hardly changes days of history.
  const variables = { filter, history, atRisk, first: PAGE_SIZE, after };
  const ofFleet = useRefreshingQuery({
    query: FleetRecommendations,
    variables,
    frozen: true,
    pause: clusterId !== null,
  });
  const ofCluster = useRefreshingQuery({
    query: ClusterRecommendations,
    variables: { ...variables, clusterId: clusterId ?? '' },
    frozen: true,
    pause: clusterId === null,
  });
  const clusters = useRefreshingQuery({ query: ClusterNames, frozen: true }).data?.clusters;
  const cluster = clusters?.find(({ id }) => id === clusterId)?.name ?? clusterId;
  const query = clusterId ? ofCluster : ofFleet;
  const page = clusterId ? ofCluster.data?.cluster?.recommendations : ofFleet.data?.recommendations;

  const actions = (
    <>
      <Select
        label="History"
        choices={HISTORIES}
        value={history}
        onChange={(id) => setParams({ history: id, after: null })}
      />
      <DownloadButton
        download={{ file: 'recommendations', params: { cluster, ...filter, history, atRisk } }}
      />
    </>
  );
  return (
    <Page title="Recommendations" actions={actions}>
      <section className="panel stack" aria-label="Right-sizing">
        <header className="row">
          <Tabs
            label="What to list"
            tabs={VIEWS}
            value={view.id}
            onChange={(id) => setParams({ view: id, after: null })}
          />
          <div className="row">
            <ClusterSelect />
            <SearchBox label="Namespace" param="namespace" />
            <SearchBox label="Search workloads" />
          </div>
        </header>
        {clusterId && ofCluster.data?.cluster === null && !query.error ? (
          <Empty title="There is no such cluster">It may have been deleted. Choose another.</Empty>
        ) : excludes(namespaces, filter.namespace) ? (
          <Empty title="You do not have access to this namespace">
            You can see only {namespaces?.join(', ')}.
          </Empty>
        ) : !page || query.error ? (
          <LoadingOrError query={query} />
        ) : page.items.length === 0 ? (
          <Empty title={view.none}>
            {(filter.namespace ?? filter.search)
              ? 'Try a wider filter. A namespace must be its whole name.'
              : 'Recommendations begin after 3 hours of history.'}
          </Empty>
        ) : (
          <div className="stack" aria-busy={query.outdated}>
            {!atRisk && (
              <div className="recommendation-totals">
                <Facts
                  facts={{
                    'CPU freed': coresWithUnit(page.freedCpuCores),
                    'CPU needed': coresWithUnit(page.neededCpuCores),
                    'Net CPU': net(page.netCpuCores, coresWithUnit),
                    'Memory freed': formatBytes(page.freedMemoryBytes),
                    'Memory needed': formatBytes(page.neededMemoryBytes),
                    'Net memory': net(page.netMemoryBytes, formatBytes),
                    ...(page.netMonthlySavings !== null && {
                      'Net savings a month': formatDecimal(page.netMonthlySavings),
                    }),
                    'Containers at risk': formatCount(page.atRiskCount),
                  }}
                />
              </div>
            )}
            <RecommendationTable rows={page.items} risksFirst={view.id === 'risks'} />
            <Pager
              after={after}
              page={page}
              counted={`in all, ${view.order}. Freed amounts are summed over replicas`}
              busy={query.outdated}
            />
          </div>
        )}
      </section>
    </Page>
  );
}
