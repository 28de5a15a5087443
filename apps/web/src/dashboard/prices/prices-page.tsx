import { useState, type ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { ReadOnlyBadge } from '../config-file/read-only.js';
import { formatDate, formatMinute } from '../format/time.js';
import { UNKNOWN } from '../format/units.js';
import { Checkbox } from '../forms/checkbox.js';
import { Button } from '../ui/button.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { AMOUNT_LABELS, AMOUNT_NAMES, hasAmounts } from './amounts.js';
import { DeletePriceButton } from './delete-price-button.js';
import { NodePricesPanel } from './node-prices-panel.js';
import { ListPrices, type Price } from './operations.js';
import { PriceDialog, type PriceEdit } from './price-dialog.js';

const formatHour = (time: string): string => `${formatDate(time)}, ${formatMinute(time)}`;

const isCurrentOrFuture = (price: Price): boolean =>
  hasAmounts(price) && (price.until === null || Date.parse(price.until) > Date.now());

const UNTIL: Column<Price> = {
  header: 'Until',
  cell: ({ until }) => (until === null ? UNKNOWN : formatHour(until)),
};

export function PricesPage(): ReactNode {
  const query = useRefreshingQuery({ query: ListPrices });
  const [showsPast, setShowsPast] = useState(false);
  const [edit, setEdit] = useState<PriceEdit | null>(null);
  const { prices, clusters = [] } = query.data ?? {};
  const rows = showsPast ? prices : prices?.filter(isCurrentOrFuture);

  const columns: Column<Price>[] = [
    { header: 'Id', cell: ({ id }) => id },
    {
      header: 'Cluster',
      cell: ({ clusterId }) =>
        clusterId === null ? 'All' : (clusters.find(({ id }) => id === clusterId)?.name ?? '(deleted)'),
    },
    {
      header: 'Nodes',
      wraps: true,
      cell: ({ nodeSelector }) => nodeSelector?.replaceAll(',', ', ') ?? 'All',
    },
    { header: 'From', cell: (price) => `${formatHour(price.from)}${hasAmounts(price) ? '' : ', ended'}` },
    ...(rows?.some(({ until }) => until !== null) ? [UNTIL] : []),
    ...AMOUNT_NAMES.filter((name) => rows?.some((price) => price[name] !== null)).map((name) => ({
      header: AMOUNT_LABELS[name],
      numeric: true,
      cell: (price: Price) => price[name] ?? UNKNOWN,
    })),
    {
      header: 'Actions',
      cell: (price) =>
        price.inConfigFile ? (
          <ReadOnlyBadge />
        ) : (
          <div className="row row-actions">
            {isCurrentOrFuture(price) && (
              <>
                <Button onClick={() => setEdit({ action: 'change', price })}>Change</Button>
                <Button onClick={() => setEdit({ action: 'end', price })}>End</Button>
              </>
            )}
            <DeletePriceButton id={price.id} />
          </div>
        ),
    },
  ];

  return (
    <Page
      title="Prices"
      actions={
        <Button variant="primary" onClick={() => setEdit({ action: 'add' })}>
          Add a price
        </Button>
      }
    >
      <Panel
        title="In order of precedence"
        actions={<Checkbox label="Show past prices" value={showsPast} onChange={setShowsPast} />}
      >
        {!rows ? (
          <LoadingOrError query={query} />
        ) : rows.length === 0 ? (
          <Empty title="No price applies">
            Add one to see money in usage reports, recommendations and node pools.
          </Empty>
        ) : (
          <Table label="Prices" columns={columns} rows={rows} rowKey={({ id }) => id} />
        )}
      </Panel>
      {clusters.length > 0 && <NodePricesPanel clusters={clusters} />}
      {edit && <PriceDialog edit={edit} clusters={clusters} onClose={() => setEdit(null)} />}
    </Page>
  );
}
