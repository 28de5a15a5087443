import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { errorText, pageWording } from '../api/page-wording.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { Meter } from '../charts/meter.js';
import { fractionsOfAllocatable, type Capacity } from '../fleet/capacity.js';
import {
  formatBytes,
  formatCores,
  formatCount,
  formatDecimal,
  formatIn,
  UNKNOWN,
  type Amount,
} from '../format/units.js';
import { collectionTimesOf } from '../history/collection-times.js';
import { isStale } from '../history/statistics.js';
import '../tables/metric-value.css';
import { Table, type Column } from '../ui/table.js';
import { linkToPool } from './links.js';
import { Placements, type ClusterPools, type Latest } from './operations.js';
import { costText, timeUntilFull } from './wording.js';

export type PoolRow = NonNullable<ClusterPools['nodePools']>[number] & { cluster: ClusterPools };

function capacityOf({ cluster, metrics }: PoolRow, resource: keyof PoolRow['metrics']): Capacity {
  const series: Partial<Record<keyof Capacity, Latest>> = metrics[resource];
  const current = (each: Latest | undefined): number | null =>
    each && !isStale(each, collectionTimesOf(cluster)) ? each.latest : null;
  return {
    used: current(series.used),
    requested: current(series.requested),
    allocatable: current(series.allocatable),
  };
}

const requestedOf = ({ requested, allocatable }: Capacity, format: (amount: Amount) => string): string =>
  allocatable === null ? format(requested) : `${format(requested)} of ${format(allocatable)}`;

function resourceColumns(
  resource: 'cpu' | 'memory',
  name: string,
  format: (amount: Amount) => string,
): Column<PoolRow>[] {
  return [
    { header: `${name} used`, numeric: true, cell: (row) => format(capacityOf(row, resource).used) },
    {
      header: `${name} requested`,
      numeric: true,
      cell(row) {
        const capacity = capacityOf(row, resource);
        return (
          <span className="metric-value">
            {requestedOf(capacity, format)}
            {capacity.allocatable !== null && <Meter {...fractionsOfAllocatable(capacity)} />}
          </span>
        );
      },
    },
  ];
}

/** The cells of one cluster run the same query, which the client sends once. */
function Removable({ row, withRecommendations }: { row: PoolRow; withRecommendations: boolean }): ReactNode {
  const { data, error } = useRefreshingQuery({
    query: Placements,
    variables: { clusterId: row.cluster.id, withRecommendations, withNodes: false },
    frozen: true,
  });
  if (row.nodeCount === 0) return formatCount(0);
  if (!data && !error)
    return (
      <span className="muted" role="img" aria-label="Loading">
        …
      </span>
    );
  const pool = data?.cluster?.nodePools?.find(({ name }) => name === row.name);
  if (!pool) return <span title={error && errorText(error)}>{UNKNOWN}</span>;
  return (
    <span title={pageWording(pool.reason)}>
      {formatCount(pool.removableNodes)}
      {!!pool.monthlySavings && <span className="muted"> · saves {formatDecimal(pool.monthlySavings)}</span>}
    </span>
  );
}

export function PoolTable({ rows }: { rows: PoolRow[] }): ReactNode {
  const gpus: Column<PoolRow> = {
    header: 'GPUs requested',
    numeric: true,
    cell(row) {
      const capacity = capacityOf(row, 'gpu');
      return capacity.allocatable ? requestedOf(capacity, formatIn.gpus) : UNKNOWN;
    },
  };
  const cost: Column<PoolRow> = { header: 'Cost a month', numeric: true, cell: costText };
  const columns: Column<PoolRow>[] = [
    { header: 'Cluster', cell: ({ cluster }) => cluster.name },
    {
      header: 'Pool',
      cell: ({ cluster, name }) => (
        <Link className="name" href={linkToPool(cluster.id, name)}>
          {name}
        </Link>
      ),
    },
    { header: 'Nodes', numeric: true, cell: ({ nodeCount }) => formatCount(nodeCount) },
    ...resourceColumns('cpu', 'CPU', formatCores),
    ...resourceColumns('memory', 'Memory', formatBytes),
    ...(rows.some((row) => capacityOf(row, 'gpu').allocatable) ? [gpus] : []),
    {
      header: 'Full in',
      numeric: true,
      cell: (row) => <span title={row.fullAtReason}>{timeUntilFull(row)}</span>,
    },
    ...(rows.some(({ monthlyCost }) => monthlyCost !== null) ? [cost] : []),
    { header: 'Removable', cell: (row) => <Removable row={row} withRecommendations={false} /> },
    { header: 'If right-sized', cell: (row) => <Removable row={row} withRecommendations /> },
  ];
  return (
    <Table
      label="Node pools"
      stacks
      columns={columns}
      rows={rows}
      rowKey={({ cluster, name }) => `${cluster.id} ${name}`}
    />
  );
}
