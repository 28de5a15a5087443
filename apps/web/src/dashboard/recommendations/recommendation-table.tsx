import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { formatDuration } from '../format/time.js';
import { formatBytes, formatCores } from '../format/units.js';
import { pathOf } from '../navigation/paths.js';
import { Button } from '../ui/button.js';
import { Table, type Column } from '../ui/table.js';
import { Change, Freed } from './change.js';
import type { Recommendation } from './operations.js';
import { RecommendationDialog } from './recommendation-dialog.js';
import './recommendations.css';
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

const ADVICE: Column<Recommendation>[] = [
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
      <Change current={row.currentRequests.cpuCores} advised={row.requests?.cpuCores} format={formatCores} />
    ),
  },
  {
    header: 'CPU freed',
    numeric: true,
    cell: (row) => <Freed amount={row.freedCpuCores} format={formatCores} />,
  },
  {
    header: 'Memory request',
    numeric: true,
    cell: (row) => (
      <Change
        current={row.currentRequests.memoryBytes}
        advised={row.requests?.memoryBytes}
        format={formatBytes}
      />
    ),
  },
  {
    header: 'Memory freed',
    numeric: true,
    cell: (row) => <Freed amount={row.freedMemoryBytes} format={formatBytes} />,
  },
  { header: 'History', numeric: true, cell: (row) => formatDuration(row.historySeconds) },
];

interface RecommendationTableProps {
  rows: Recommendation[];
  /** All the rows are of one workload, which leaves room for every reason. */
  ofOne?: boolean;
  risksFirst?: boolean;
}

export function RecommendationTable({ rows, ofOne, risksFirst }: RecommendationTableProps): ReactNode {
  const [opened, setOpened] = useState<Recommendation | null>(null);
  const notes: Column<Recommendation> = {
    header: 'Notes',
    wraps: true,
    cell: ({ risks, requests, reason }) => (
      <div className="advice-notes">
        <Risks risks={risks} />
        {(ofOne || requests?.cpuCores == null || requests.memoryBytes === null) && (
          <p className="muted">{reason}</p>
        )}
      </div>
    ),
  };
  const columns: Column<Recommendation>[] = [
    ...(ofOne ? [] : [WORKLOAD]),
    ...(risksFirst ? [notes, ...ADVICE] : [...ADVICE, notes]),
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
