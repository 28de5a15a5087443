import { sumBy } from 'es-toolkit';
import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { sumOfKnown } from '../charts/line.js';
import { formatCount, formatDecimal } from '../format/units.js';
import { offsetIn } from '../navigation/query-string.js';
import { useParams } from '../navigation/use-params.js';
import { ClusterSelect } from '../tables/cluster-select.js';
import { OffsetPager, PAGE_SIZE } from '../tables/pager.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, ErrorNotice } from '../ui/states.js';
import { Pools } from './operations.js';
import { PoolTable, type PoolRow } from './pool-table.js';

function totalsOf(rows: PoolRow[]): string {
  const nodes = sumBy(rows, ({ nodeCount }) => nodeCount);
  const cost = sumOfKnown(rows.map(({ monthlyCost }) => monthlyCost));
  const priced = cost === null ? '' : `, for ${formatDecimal(cost)} a month`;
  return `${rows.length === 1 ? 'pool' : 'pools'} with ${formatCount(nodes)} ${nodes === 1 ? 'node' : 'nodes'}${priced}`;
}

export function PoolsPage({ clusterId }: { clusterId: string | null }): ReactNode {
  const offset = offsetIn(useParams());
  const query = useRefreshingQuery({
    query: Pools,
    variables: { clusterId: clusterId ?? '', ofOne: clusterId !== null },
  });
  const clusters = query.data?.clusters ?? (query.data?.cluster ? [query.data.cluster] : []);
  const rows = clusters.flatMap((cluster) => (cluster.nodePools ?? []).map((pool) => ({ ...pool, cluster })));

  return (
    <Page title="Capacity" actions={<ClusterSelect />}>
      <Panel title="Node pools">
        {rows.length > 0 ? (
          <div className="stack" aria-busy={query.outdated}>
            {query.error && <ErrorNotice error={query.error} retry={query.retry} />}
            <PoolTable rows={rows.slice(offset, offset + PAGE_SIZE)} />
            <OffsetPager
              offset={offset}
              totalCount={rows.length}
              counted={totalsOf(rows)}
              busy={query.outdated}
            />
          </div>
        ) : !query.data || query.error || query.outdated ? (
          <LoadingOrError query={query} />
        ) : clusterId && clusters.length === 0 ? (
          <Empty title="There is no such cluster">It may have been deleted. Choose another.</Empty>
        ) : (
          <Empty title="No node pools">They appear after a cluster's first round.</Empty>
        )}
      </Panel>
    </Page>
  );
}
