import type { ReactNode } from 'react';
import { errorText } from '../api/page-wording.js';
import { levelNames } from '../history/component-identity.js';
import type { PageScope } from '../history/page-scope.js';
import { useRange } from '../navigation/use-range.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Empty, Notice } from '../ui/states.js';
import { Table } from '../ui/table.js';
import { OffsetPager } from './pager.js';
import type { TableState } from './table-state.js';
import { rowKey, usageColumns } from './usage-columns.js';
import { useNotReadyPods } from './use-not-ready-pods.js';
import { useUsagePage } from './use-usage-page.js';

/**
 * How many not-ready pods are listed above the usage rows. More would push those off the screen; "Not ready" lists
 * them all.
 */
const MAX_PINNED = 5;

export function UsageTable({ scope, state }: { scope: PageScope; state: TableState }): ReactNode {
  const { level, search, selection, offset } = state;
  const { past, linkTo } = useRange();
  const query = useUsagePage(scope, state);
  const pinsPods = level === 'POD' && !past && offset === 0 && selection.id === 'all';
  const notReady = useNotReadyPods(scope.address, { search, pause: !pinsPods });

  const page = query.data?.cluster?.metrics;
  if (!page) return <LoadingOrError query={query} />;
  const listed = new Set(page.items.map(({ component }) => component.id));
  const pinned = notReady.pods.filter(({ component }) => !component || !listed.has(component.id));
  const rows = [...pinned.slice(0, MAX_PINNED), ...page.items];
  const { many } = levelNames[level];

  if (rows.length === 0 && offset === 0) {
    return search ? (
      <Empty title={`No ${many.toLowerCase()} match “${search}”`}>
        Try part of the name, or a longer range.
      </Empty>
    ) : (
      <Empty title={`No ${many.toLowerCase()} in this range`}>
        {level === 'CLAIM' ? 'A PVC is measured while a pod mounts it.' : 'Try a longer range.'}
      </Empty>
    );
  }
  return (
    <div className="stack" aria-busy={query.outdated}>
      {query.error && (
        <Notice tone="warning">Some of this table could not be read. {errorText(query.error)}</Notice>
      )}
      <Table
        label={many}
        columns={usageColumns({ scope, state, liveKnown: query.liveKnown, past, linkTo }, page.items)}
        rows={rows}
        rowKey={rowKey}
      />
      <OffsetPager
        offset={offset}
        totalCount={page.totalCount}
        counted={`measured in this range${state.byShare ? ', largest share of CPU first' : ''}`}
        busy={query.outdated}
      />
    </div>
  );
}
