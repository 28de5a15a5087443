import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAgo, formatTimeLeft } from '../format/time.js';
import { formatCount, UNKNOWN } from '../format/units.js';
import { timesForComponent } from '../history/collection-times.js';
import { ComponentLink } from '../history/component-link.js';
import type { PageScope } from '../history/page-scope.js';
import { isStale } from '../history/statistics.js';
import { setParams } from '../navigation/use-params.js';
import type { useRange } from '../navigation/use-range.js';
import { PodBadge } from '../ui/pod-badge.js';
import type { Column } from '../ui/table.js';
import { ComponentStatus } from './component-status.js';
import { metricColumnsOf, restarts, type MetricColumn } from './metric-columns.js';
import { MetricValue } from './metric-value.js';
import { sortedBy, type TableState } from './table-state.js';
import type { ComponentUsage } from './usage-query.js';
import type { NotReadyPod } from './use-not-ready-pods.js';

/** A measured component, or a pod that is not ready and has no samples. */
export type UsageTableRow = ComponentUsage | NotReadyPod;

interface ColumnContext extends Pick<ReturnType<typeof useRange>, 'past' | 'linkTo'> {
  scope: PageScope;
  state: TableState;
  liveKnown: boolean;
}

const isUsage = (row: UsageTableRow): row is ComponentUsage => 'storage' in row;
const namesOf = (row: UsageTableRow): ComponentUsage['component'] | NotReadyPod =>
  isUsage(row) ? row.component : row;

export const rowKey = (row: UsageTableRow): string => (isUsage(row) ? row.component.id : row.uid);

/** A pod that is read live has a count since it was created, and none for the range. */
const lifetimeRestarts = (pod: NotReadyPod): string =>
  formatCount(pod.restarts) + (pod.restarts ? ' ever' : '');

function toTableColumn(column: MetricColumn, { scope, state, past }: ColumnContext): Column<UsageTableRow> {
  const { statistic, sort, ascending, byShare } = state;
  function cell(row: UsageTableRow): ReactNode {
    if (!isUsage(row)) return column === restarts ? lifetimeRestarts(row) : UNKNOWN;
    const series = column.series(row);
    if (!series) return UNKNOWN;
    if (column.counted) return column.format(series.average);
    const value = series[statistic.id];
    const stale =
      statistic.id === 'latest' &&
      !past &&
      isStale(series, timesForComponent(row.component, scope.collectionTimes));
    return (
      <MetricValue
        text={column.format(value)}
        trend={series.values}
        share={column.metered ? value : undefined}
        age={stale ? formatAgo(series.latestAt) : undefined}
      />
    );
  }
  const direction = byShare || sort?.id !== column.id ? undefined : ascending ? 'ascending' : 'descending';
  const toggle = (): void => setParams(sortedBy(state, column.id));
  return { header: column.header, numeric: true, cell, sort: { direction, toggle } };
}

export function usageColumns(context: ColumnContext, rows: ComponentUsage[]): Column<UsageTableRow>[] {
  const { scope, state, liveKnown, past, linkTo } = context;
  const { clusterId, level: parent } = scope.address;
  const { level } = state;
  const isShown = (column: MetricColumn): boolean =>
    !column.rare || column.id === state.sort?.id || rows.some((row) => column.series(row)?.max != null);
  const columns: (Column<UsageTableRow> | false)[] = [
    {
      header: 'Name',
      cell: (row) =>
        isUsage(row) ? (
          <ComponentLink clusterId={clusterId} component={row.component} />
        ) : (
          <Link className="name" href={linkTo({ ...row, clusterId, level: 'POD' })}>
            {row.name}
          </Link>
        ),
      sort: {
        direction: state.sort ? undefined : state.ascending ? 'ascending' : 'descending',
        toggle: () => setParams(sortedBy(state, 'name')),
      },
    },
    (parent === 'CLUSTER' || parent === 'NODE') &&
      level !== 'NODE' &&
      level !== 'NAMESPACE' && { header: 'Namespace', cell: (row) => namesOf(row).namespace },
    level === 'WORKLOAD' && { header: 'Kind', cell: (row) => isUsage(row) && row.component.workloadKind },
    level === 'CONTAINER' &&
      parent !== 'POD' && { header: 'Pod', cell: (row) => isUsage(row) && row.component.pod },
    {
      header: past ? 'Status now' : 'Status',
      cell: (row) =>
        isUsage(row) ? (
          <ComponentStatus component={row.component} liveKnown={liveKnown} />
        ) : (
          <span title={row.pendingReason ?? undefined}>
            <PodBadge pod={row} />
          </span>
        ),
    },
    // Restarts explain the status, so they come next to it.
    ...metricColumnsOf(level)
      .filter(isShown)
      .toSorted((a, b) => Number(b === restarts) - Number(a === restarts))
      .map((column) => toTableColumn(column, context)),
    level === 'CLAIM' &&
      !past && {
        header: 'Full in',
        numeric: true,
        cell: (row) => formatTimeLeft(isUsage(row) ? row.storage.fullAt : null),
      },
  ];
  return columns.filter((column) => column !== false);
}
