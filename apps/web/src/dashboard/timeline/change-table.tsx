import { useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { Link } from 'wouter';
import { formatAgo, formatDateTime } from '../format/time.js';
import { formatCount } from '../format/units.js';
import { linkToComponent } from '../history/component-identity.js';
import { incidentPath } from '../incidents/links.js';
import { rangeAround } from '../navigation/range-around.js';
import { Table, type Column } from '../ui/table.js';
import { changeKindNames, markerKindOf } from './kinds.js';
import type { ChangeRow } from './operations.js';
import { RolloutDialog } from './rollout-dialog.js';
import './timeline.css';

/** The object that changed. It links to its charts around that time, if it has been measured. */
function ChangedObject({ change }: { change: ChangeRow }): ReactNode {
  const { cluster, component, objectKind, namespace, name, at, lastAt } = change;
  return (
    <span>
      <span className="muted">
        {objectKind} {namespace && `${namespace} / `}
      </span>
      {component ? (
        <Link href={linkToComponent(cluster.id, component, rangeAround(at, lastAt))}>{name}</Link>
      ) : (
        name
      )}
    </span>
  );
}

/** Leads to a rollout's comparison, or to an incident's page. */
export function ChangeDetails({ change }: { change: ChangeRow }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (change.incident) return <Link href={incidentPath(change.incident.id)}>Show the incident</Link>;
  if (change.kind !== 'ROLLOUT') return null;
  return (
    <>
      <button type="button" className="link-button" onClick={() => setOpen(true)}>
        Before and after
      </button>
      {/* Outside the row, so that the dialog's table does not take the styles of this one. */}
      {isOpen &&
        createPortal(<RolloutDialog change={change} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}

const COLUMNS: Column<ChangeRow>[] = [
  {
    header: 'When',
    cell: ({ at }) => (
      <time dateTime={at} title={formatAgo(at)}>
        {formatDateTime(at)}
      </time>
    ),
  },
  {
    header: 'What changed',
    wraps: true,
    cell: (change) => (
      <div className="change">
        <span className={`change-kind ${markerKindOf(change.kind)}-mark`}>
          {changeKindNames[change.kind]}
        </span>
        <ChangedObject change={change} />
        <div className="change-summary">
          <span>{change.summary}</span>{' '}
          {change.count > 1 && (
            <span className="muted">
              ×{formatCount(change.count)}, until {formatDateTime(change.lastAt)}{' '}
            </span>
          )}
          <ChangeDetails change={change} />
        </div>
      </div>
    ),
  },
];

const CLUSTER: Column<ChangeRow> = { header: 'Cluster', cell: ({ cluster }) => cluster.name };

export function ChangeTable({
  rows,
  showsCluster,
}: {
  rows: readonly ChangeRow[];
  showsCluster: boolean;
}): ReactNode {
  return (
    <div className="change-table">
      <Table
        label="Changes"
        columns={showsCluster ? [...COLUMNS, CLUSTER] : COLUMNS}
        rows={rows}
        rowKey={({ id }) => id}
      />
    </div>
  );
}
