import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatDate } from '../format/time.js';
import { formatCount } from '../format/units.js';
import { collectionTimesOf } from '../history/collection-times.js';
import { changeQueryString } from '../navigation/query-string.js';
import { RangePicker } from '../navigation/range-picker.js';
import { useRange } from '../navigation/use-range.js';
import { Facts } from '../ui/facts.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { PoolHistory } from './operations.js';
import { PoolCharts } from './pool-charts.js';
import { RemovablePanel } from './removable-panel.js';
import { costText } from './wording.js';

export function PoolPage({ clusterId, name }: { clusterId: string; name: string }): ReactNode {
  const { input, past } = useRange();
  const query = useRefreshingQuery({
    query: PoolHistory,
    variables: { clusterId, name, range: input },
    frozen: past,
  });
  const cluster = query.data?.cluster;
  const pool = cluster?.nodePools?.[0];
  const crumbs = [
    { label: 'Capacity', href: '/capacity' },
    ...(cluster
      ? [{ label: cluster.name, href: `/capacity${changeQueryString('', { cluster: clusterId })}` }]
      : []),
  ];

  return (
    <Page title={name} crumbs={crumbs} actions={<RangePicker />}>
      {!query.data || query.error ? (
        <LoadingOrError query={query} />
      ) : !cluster || !pool ? (
        <Empty title="There is no such pool">It has no nodes now, and had none in this range.</Empty>
      ) : (
        <>
          <Facts
            facts={{
              Nodes: formatCount(pool.nodeCount),
              'Cost a month': pool.monthlyCost === null ? null : costText(pool),
              'Full by': pool.fullAt && formatDate(pool.fullAt),
              Trend: pool.fullAtReason,
            }}
          />
          <PoolCharts
            metrics={pool.metrics}
            collectionTimes={collectionTimesOf(cluster)}
            busy={query.outdated}
          />
          {pool.nodeCount > 0 && <RemovablePanel clusterId={clusterId} name={name} />}
        </>
      )}
    </Page>
  );
}
