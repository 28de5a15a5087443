import type { ReactNode } from 'react';
import { formatCount, UNKNOWN } from '../format/units.js';
import { StatusBadge } from '../ui/status-badge.js';
import { Table } from '../ui/table.js';
import { Ago } from './ago.js';
import type { RecentEvents } from './operations.js';

export function EventsTable({ events: { items, pageInfo } }: { events: RecentEvents }): ReactNode {
  if (items.length === 0)
    return <p className="muted">None lately. Kubernetes usually keeps events for an hour.</p>;
  return (
    <>
      <Table
        label="Events"
        rows={items}
        rowKey={({ name }) => name}
        columns={[
          {
            header: 'Reason',
            cell: ({ type, reason }) => (
              <StatusBadge tone={type === 'WARNING' ? 'warning' : 'neutral'}>
                {type === 'WARNING' && <span className="visually-hidden">Warning: </span>}
                {reason ?? UNKNOWN}
              </StatusBadge>
            ),
          },
          { header: 'Last seen', cell: ({ lastSeenAt }) => <Ago time={lastSeenAt} /> },
          { header: 'Count', numeric: true, cell: ({ count }) => formatCount(count) },
          {
            header: 'Message',
            wraps: true,
            cell: ({ container, message }) => (
              <>
                {container && <span className="muted">{container}: </span>}
                {message}
              </>
            ),
          },
        ]}
      />
      {pageInfo.hasNextPage && <p className="muted">These are the latest {items.length}.</p>}
    </>
  );
}
