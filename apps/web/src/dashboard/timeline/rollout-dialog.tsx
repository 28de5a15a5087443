import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { graphql, type Metric, type ResultOf } from '../api/graphql.js';
import { METRICS } from '../api/schema-metrics.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatDateTime } from '../format/time.js';
import { formatIn, formatPercent, UNKNOWN } from '../format/units.js';
import { Checkbox } from '../forms/checkbox.js';
import { linkToComponent } from '../history/component-identity.js';
import { rangeAround } from '../navigation/range-around.js';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Select } from '../ui/select.js';
import { Table, type Column } from '../ui/table.js';
import type { ChangeRow } from './operations.js';

const RolloutDetails = graphql(`
  fragment RolloutDetails on Rollout {
    fields
    changes {
      container
      field
      before
      after
    }
    comparison(window: $window) {
      metric
      before
      after
    }
  }
`);

const RolloutsAt = graphql(
  `
    query RolloutsAt($clusterId: ID!, $filter: ComponentFilter, $range: TimeRange, $window: Duration) {
      timeline(clusterId: $clusterId, filter: $filter, kinds: [ROLLOUT], range: $range, first: 5) {
        items {
          id
          rollout {
            ...RolloutDetails
          }
        }
      }
    }
  `,
  [RolloutDetails],
);

type Rollout = ResultOf<typeof RolloutDetails>;
type Comparison = NonNullable<Rollout['comparison']>[number];

const WINDOWS = [
  { id: '15m', label: '15 minutes each side' },
  { id: '1h', label: 'An hour each side' },
  { id: '24h', label: 'A day each side' },
];

/** The metrics to show until the user asks for all. */
const MAIN_METRICS: Metric[] = [
  'CPU_USAGE_CORES',
  'CPU_THROTTLED_FRACTION',
  'MEMORY_WORKING_SET_BYTES',
  'NETWORK_RECEIVE_BYTES_PER_SECOND',
  'NETWORK_TRANSMIT_BYTES_PER_SECOND',
  'STORAGE_READ_BYTES_PER_SECOND',
  'STORAGE_WRITE_BYTES_PER_SECOND',
  'STATUS_RESTARTS',
];

function formatChange({ before, after }: Comparison): string {
  if (!before || after === null) return UNKNOWN;
  const change = after / before - 1;
  return Math.abs(change) < 0.005 ? '0%' : (change > 0 ? '+' : '−') + formatPercent(Math.abs(change));
}

const COLUMNS: Column<Comparison>[] = [
  { header: 'Per replica', cell: ({ metric }) => METRICS[metric].label },
  { header: 'Before', numeric: true, cell: ({ metric, before }) => formatIn[METRICS[metric].unit](before) },
  { header: 'After', numeric: true, cell: ({ metric, after }) => formatIn[METRICS[metric].unit](after) },
  { header: 'Change', numeric: true, cell: formatChange },
];

/** The changed fields, with old and new values for those whose values are stored: images and resources. */
function describeFields({ fields, changes }: Rollout): string[] {
  const values = new Map(
    changes.map(({ container, field, before, after }) => [
      `${container}: ${field.replaceAll('_', ' ')}`.toLowerCase(),
      ` ${before ?? 'none'} → ${after ?? 'none'}`,
    ]),
  );
  return fields.map((field) => field + (values.get(field.toLowerCase()) ?? ''));
}

export function RolloutDialog({ change, onClose }: { change: ChangeRow; onClose: () => void }): ReactNode {
  const { id, at, cluster, component, namespace, objectKind, name } = change;
  const [window, setWindow] = useState('1h');
  const [showsAll, setShowsAll] = useState(false);
  const query = useRefreshingQuery({
    query: RolloutsAt,
    variables: {
      clusterId: cluster.id,
      filter: { namespace, workloadKind: objectKind, workload: name },
      range: { start: at, end: new Date(Date.parse(at) + 1).toISOString() },
      window,
    },
    frozen: true,
  });
  const rollout = query.data?.timeline.items.find((each) => each.id === id)?.rollout;
  const rows = rollout?.comparison?.filter(({ metric }) => showsAll || MAIN_METRICS.includes(metric)) ?? [];

  return (
    <Dialog title={`Rollout of ${name}, ${formatDateTime(at)}`} wide onClose={onClose}>
      {(close) => (
        <>
          {!query.data || query.error ? (
            <LoadingOrError query={query} />
          ) : (
            <div className="stack" aria-busy={query.outdated}>
              <ul className="rollout-fields" aria-label="Changed fields">
                {rollout && describeFields(rollout).map((text) => <li key={text}>{text}</li>)}
              </ul>
              {rows.length > 0 ? (
                <Table
                  label="Before and after"
                  columns={COLUMNS}
                  rows={rows}
                  rowKey={({ metric }) => metric}
                />
              ) : (
                <p className="muted">Its pods were not measured around that time.</p>
              )}
            </div>
          )}
          <div className="row">
            <Checkbox label="All metrics" value={showsAll} onChange={setShowsAll} />
            <Select label="Time to compare" choices={WINDOWS} value={window} onChange={setWindow} />
            {component && (
              <Link
                href={linkToComponent(cluster.id, component, rangeAround(at, at))}
                className="button"
                onClick={close}
              >
                Show the charts
              </Link>
            )}
            <Button onClick={close}>Close</Button>
          </div>
        </>
      )}
    </Dialog>
  );
}
