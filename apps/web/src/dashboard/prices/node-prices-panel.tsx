import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatCount, UNKNOWN } from '../format/units.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import { StatusBadge } from '../ui/status-badge.js';
import { Table, type Column } from '../ui/table.js';
import { AMOUNT_LABELS } from './amounts.js';
import { ListNodePrices, type NamedCluster, type NodePrice } from './operations.js';

const fourDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });

const COLUMNS: Column<NodePrice>[] = [
  { header: 'Instance type', cell: ({ instanceType }) => instanceType ?? UNKNOWN },
  { header: 'Nodes', numeric: true, cell: ({ nodeCount }) => formatCount(nodeCount) },
  { header: 'Such as', cell: ({ exampleNode }) => exampleNode },
  {
    header: 'Prices that apply',
    cell: ({ priceIds, coreHour }) => (
      <>
        {priceIds.join(', ')} {coreHour === null && <StatusBadge tone="warning">Not priced</StatusBadge>}
      </>
    ),
  },
  ...(['nodeHour', 'coreHour', 'gibHour', 'gpuHour'] as const).map((name) => ({
    header: AMOUNT_LABELS[name],
    numeric: true,
    cell: ({ [name]: amount }: NodePrice) => (amount === null ? UNKNOWN : fourDigits.format(amount)),
  })),
];

/** Shows the outcome of the prices, so that a selector that matches nothing is noticed. */
export function NodePricesPanel({ clusters }: { clusters: NamedCluster[] }): ReactNode {
  const chosen = useParams().get('cluster');
  const id = (clusters.find((cluster) => cluster.id === chosen) ?? clusters[0])?.id ?? '';
  const query = useRefreshingQuery({ query: ListNodePrices, variables: { id } });
  const rows = query.data?.cluster?.nodePrices;
  return (
    <Panel
      title="What nodes cost now"
      actions={
        <Select
          label="Cluster"
          choices={clusters.map((cluster) => ({ id: cluster.id, label: cluster.name }))}
          value={id}
          onChange={(cluster) => setParams({ cluster })}
        />
      }
    >
      {!rows ? (
        <LoadingOrError query={query} />
      ) : rows.length === 0 ? (
        <Empty title="No node of this cluster has been read" />
      ) : (
        <Table label="Node prices" columns={COLUMNS} rows={rows} rowKey={({ exampleNode }) => exampleNode} />
      )}
    </Panel>
  );
}
