import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { formatDuration } from '../format/time.js';
import { formatBytes, formatCores, formatDecimal, formatPercent } from '../format/units.js';
import { pathOf } from '../navigation/paths.js';
import { Button } from '../ui/button.js';
import { Table, type Column } from '../ui/table.js';
import type { Recommendation } from './operations.js';
import { RecommendationDialog } from './recommendation-dialog.js';
import './recommendations.css';
import { FreedAmount, RequestChange } from './request-cells.js';
import { Risks } from './risks.js';

const WORKLOAD: Column<Recommendation> = {
  header: 'Workload',
  cell({ workload: { cluster, namespace, workloadKind, name } }) {
    const names = { namespace: namespace ?? '', kind: workloadKind ?? '', name };
    return (
      <>
        <Link
          className="name"
          title={name}
          href={`${pathOf({ clusterId: cluster.id, level: 'WORKLOAD', ...names })}?last=7d`}
        >
          {name}
        </Link>
        <br />
        <span className="name muted">
          {cluster.name} / {namespace}
        </span>
      </>
    );
  },
};

const RECOMMENDATION_COLUMNS: Column<Recommendation>[] = [
  {
    header: 'Container',
    cell: ({ container, role }) => (
      <>
        {container}
        {role !== null && (
          <>
            <br />
            <span className="name muted" title={role}>
              {role}
            </span>
          </>
        )}
      </>
    ),
  },
  {
    header: 'CPU request',
    numeric: true,
    cell: (row) => (
      <RequestChange
        current={row.currentRequests.cpuCores}
        recommended={row.requests?.cpuCores}
        format={formatCores}
      />
    ),
  },
  {
    header: 'CPU freed',
    numeric: true,
    cell: (row) => <FreedAmount amount={row.freedCpuCores} format={formatCores} />,
  },
  {
    header: 'Memory request',
    numeric: true,
    cell: (row) => (
      <RequestChange
        current={row.currentRequests.memoryBytes}
        recommended={row.requests?.memoryBytes}
        format={formatBytes}
      />
    ),
  },
  {
    header: 'Memory freed',
    numeric: true,
    cell: (row) => <FreedAmount amount={row.freedMemoryBytes} format={formatBytes} />,
  },
];

const SAVINGS: Column<Recommendation> = {
  header: 'Saved a month',
  numeric: true,
  cell: (row) => <FreedAmount amount={row.monthlySavings} format={formatDecimal} />,
};

const HISTORY: Column<Recommendation> = {
  header: 'History',
  numeric: true,
  cell: (row) => formatDuration(row.historySeconds),
};

interface RecommendationTableProps {
  rows: Recommendation[];
  /** Set if all rows belong to one workload, which leaves room to show every reason. */
  singleWorkload?: boolean;
  risksFirst?: boolean;
}

export function RecommendationTable({
  rows,
  singleWorkload,
  risksFirst,
}: RecommendationTableProps): ReactNode {
  const [opened, setOpened] = useState<Recommendation | null>(null);
  const notes: Column<Recommendation> = {
    header: 'Notes',
    wraps: true,
    cell: ({ risks, requests, reason, throttledFraction, currentLimits, limits }) => (
      <div className="recommendation-notes">
        <Risks risks={risks} />
        {risks.includes('CPU_THROTTLED') && (
          <p className="muted">
            Throttled in {formatPercent(throttledFraction)} of periods. CPU limit{' '}
            {formatCores(currentLimits.cpuCores)}
            {requests?.cpuCores != null &&
              ` → ${limits?.cpuCores == null ? 'none' : formatCores(limits.cpuCores)}`}
          </p>
        )}
        {(singleWorkload || requests?.cpuCores == null || requests.memoryBytes === null) && (
          <p className="muted">{reason}</p>
        )}
      </div>
    ),
  };
  const isPriced = rows.some(({ monthlySavings }) => monthlySavings !== null);
  const amounts = [...RECOMMENDATION_COLUMNS, ...(isPriced ? [SAVINGS] : []), HISTORY];
  const columns: Column<Recommendation>[] = [
    ...(singleWorkload ? [] : [WORKLOAD]),
    ...(risksFirst ? [notes, ...amounts] : [...amounts, notes]),
    {
      header: 'Details',
      cell: (row) => (
        <Button onClick={() => setOpened(row)}>{row.patch === null ? 'Reason…' : 'Patch…'}</Button>
      ),
    },
  ];
  return (
    <>
      <Table
        label="Recommendations"
        columns={columns}
        rows={rows}
        rowKey={({ workload, role, container }) => `${workload.id}/${container}/${role ?? ''}`}
      />
      {opened && <RecommendationDialog row={opened} onClose={() => setOpened(null)} />}
    </>
  );
}
