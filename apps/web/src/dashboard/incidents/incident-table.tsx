import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { DIAGNOSE } from '../diagnosis/diagnose-button.js';
import { formatAgo, formatDateTime } from '../format/time.js';
import { formatCount } from '../format/units.js';
import { changeQueryString } from '../navigation/query-string.js';
import { Table, type Column } from '../ui/table.js';
import './incidents.css';
import { incidentPath } from './links.js';
import type { IncidentRow } from './operations.js';
import { describeIncident, incidentKindNames } from './wording.js';

const columns: Column<IncidentRow>[] = [
  {
    header: 'Incident',
    cell: ({ id, kind, count }) => (
      <>
        <Link href={incidentPath(id)}>{incidentKindNames[kind]}</Link>
        {count > 1 && <span className="muted"> ×{formatCount(count)}</span>}
      </>
    ),
  },
  {
    header: 'When',
    cell: ({ at }) => (
      <time dateTime={at} title={formatAgo(at)}>
        {formatDateTime(at)}
      </time>
    ),
  },
  {
    header: 'Where',
    cell: ({ component: { level, namespace, pod, name } }) => (
      <span className="incident-place">
        {namespace && <span className="muted">{namespace} / </span>}
        {pod ?? name}
        {level === 'CONTAINER' && <span className="muted"> / {name}</span>}
      </span>
    ),
  },
  { header: 'Cluster', cell: ({ cluster }) => cluster.name },
  {
    header: 'What happened',
    wraps: true,
    cell: (row) => <span className="incident-brief">{describeIncident(row)}</span>,
  },
  {
    header: 'Why',
    cell: ({ id }) => <Link href={incidentPath(id) + changeQueryString('', DIAGNOSE)}>Diagnose</Link>,
  },
];

export function IncidentTable({
  rows,
  showsCluster,
}: {
  rows: readonly IncidentRow[];
  showsCluster: boolean;
}): ReactNode {
  return (
    <Table
      label="Incidents"
      columns={columns.filter(({ header }) => showsCluster || header !== 'Cluster')}
      rows={rows}
      rowKey={({ id }) => id}
    />
  );
}
