import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatAgo, formatTimeLeft } from '../format/time.js';
import { formatCount, UNKNOWN } from '../format/units.js';
import { clockFor } from '../history/clock.js';
import { ComponentLink } from '../history/component-link.js';
import { isStale } from '../history/figures.js';
import type { Scope } from '../history/scope.js';
import { setParams } from '../navigation/use-params.js';
import type { useRange } from '../navigation/use-range.js';
import { PodBadge } from '../ui/pod-badge.js';
import type { Column } from '../ui/table.js';
import { ComponentStatus } from './component-status.js';
import { Figure } from './figure.js';
import { measuresOf, type Measure } from './measures.js';
import { sortedBy, type TableState } from './table-state.js';
import type { Usage } from './usage-query.js';
import type { TroubledPod } from './use-troubled-pods.js';

/** Something that was measured, or a pod that has no samples to show. */
export type Row = Usage | TroubledPod;

interface Setting extends Pick<ReturnType<typeof useRange>, 'past' | 'linkTo'> {
  scope: Scope;
  state: TableState;
  liveKnown: boolean;
}

const isUsage = (row: Row): row is Usage => 'storage' in row;
const namesOf = (row: Row): Usage['component'] | TroubledPod => (isUsage(row) ? row.component : row);

export const rowKey = (row: Row): string => (isUsage(row) ? row.component.id : row.uid);

function restartsOf(row: Row): number | null | undefined {
  if (!isUsage(row)) return row.restarts;
  const { level, name, livePod } = row.component;
  return (level === 'POD' ? livePod : livePod?.containers.find((each) => each.name === name))?.restarts;
}

function measureColumn(measure: Measure, { scope, state, past }: Setting): Column<Row> {
  const { statistic, sort, ascending, byShare } = state;
  function cell(row: Row): ReactNode {
    if (!isUsage(row)) return UNKNOWN;
    const series = measure.series(row);
    if (!series) return UNKNOWN;
    const value = series[statistic.id];
    const stale = statistic.id === 'latest' && !past && isStale(series, clockFor(row.component, scope.clock));
    return (
      <Figure
        text={measure.format(value)}
        trend={series.values}
        share={measure.metered ? value : undefined}
        age={stale ? formatAgo(series.latestAt) : undefined}
      />
    );
  }
  const direction = byShare || sort?.id !== measure.id ? undefined : ascending ? 'ascending' : 'descending';
  const toggle = (): void => setParams(sortedBy(state, measure.id));
  return { header: measure.header, numeric: true, cell, sort: { direction, toggle } };
}

export function usageColumns(setting: Setting): Column<Row>[] {
  const { scope, state, liveKnown, past, linkTo } = setting;
  const { clusterId, level: parent } = scope.subject;
  const { level } = state;
  const columns: (Column<Row> | false)[] = [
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
    (level === 'POD' || level === 'CONTAINER') && {
      header: 'Restarts',
      numeric: true,
      cell: (row) => formatCount(restartsOf(row)),
    },
    ...measuresOf(level).map((measure) => measureColumn(measure, setting)),
    level === 'CLAIM' &&
      !past && {
        header: 'Full in',
        numeric: true,
        cell: (row) => formatTimeLeft(isUsage(row) ? row.storage.fullAt : null),
      },
  ];
  return columns.filter((column) => column !== false);
}
