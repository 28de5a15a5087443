import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatCount, formatDecimal } from '../format/units.js';
import { NodeLink } from '../history/node-link.js';
import { findChoice, offsetIn } from '../navigation/query-string.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { OffsetPager, PAGE_SIZE } from '../tables/pager.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/panel.js';
import { ServerMessage } from '../ui/server-message.js';
import { ErrorNotice, Notice } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { Tabs } from '../ui/tabs.js';
import { Placements } from './operations.js';

const REQUESTS = [
  { id: '', label: "Today's requests" },
  { id: 'recommended', label: 'With recommendations' },
] as const;

interface NodeRow {
  node: string;
  /** Null if the node can be removed. */
  reason: string | null;
}

export function RemovablePanel({ clusterId, name }: { clusterId: string; name: string }): ReactNode {
  const params = useParams();
  const requests = findChoice(REQUESTS, params.get('requests')).id;
  const offset = offsetIn(params);
  const { data, error, outdated, retry } = useRefreshingQuery({
    query: Placements,
    variables: { clusterId, name, withRecommendations: requests !== '', withNodes: true },
    frozen: true,
  });
  const pool = data?.cluster?.nodePools?.[0];
  const rows: NodeRow[] = [
    ...(pool?.removableNodeNames ?? []).map((node) => ({ node, reason: null })),
    ...(pool?.keptNodes ?? []),
  ];
  const columns: Column<NodeRow>[] = [
    { header: 'Node', cell: ({ node }) => <NodeLink clusterId={clusterId} name={node} /> },
    { header: 'Removable', cell: ({ reason }) => (reason === null ? 'Yes' : 'No') },
    { header: 'Why not', wraps: true, cell: ({ reason }) => reason },
  ];
  const tabs = (
    <Tabs
      label="Requests"
      tabs={REQUESTS}
      value={requests}
      onChange={(id) => setParams({ requests: id, after: null })}
    />
  );

  return (
    <Panel title="Removable nodes" actions={tabs}>
      {error && !outdated ? (
        <ErrorNotice error={error} retry={retry} />
      ) : !data || outdated ? (
        <p className="state muted" role="status">
          Placing the pool's pods…
        </p>
      ) : pool?.removableNodes == null ? (
        <Notice tone="warning">
          <ServerMessage text={pool?.reason ?? 'The pool has no nodes.'} />
        </Notice>
      ) : (
        <>
          <Facts
            facts={{
              Removable: `${formatCount(pool.removableNodes)} of ${formatCount(rows.length)}`,
              'Savings a month': pool.monthlySavings === null ? null : formatDecimal(pool.monthlySavings),
            }}
          />
          <p>
            <ServerMessage text={pool.reason} />
          </p>
          <Table
            label="Nodes"
            columns={columns}
            rows={rows.slice(offset, offset + PAGE_SIZE)}
            rowKey={({ node }) => node}
          />
          <OffsetPager
            offset={offset}
            totalCount={rows.length}
            counted="in all, starting with the first to remove"
            busy={false}
          />
        </>
      )}
    </Panel>
  );
}
