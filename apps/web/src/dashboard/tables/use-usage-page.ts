import type { ResultOf } from '../api/graphql.js';
import { useRefreshingQuery, type QueryState } from '../api/use-refreshing-query.js';
import { SPARKLINE_POINTS } from '../charts/sparkline.js';
import { filterWithin } from '../history/filters.js';
import type { PageScope } from '../history/page-scope.js';
import { stepFor } from '../navigation/range.js';
import { useRange } from '../navigation/use-range.js';
import { liveStatusVariables } from './live-status.js';
import { PAGE_SIZE } from './pager.js';
import type { TableState } from './table-state.js';
import { UsageRows } from './usage-query.js';

/**
 * Reads one page of usage with live status. An unreachable cluster may take seconds to fail, so its history is also
 * queried separately.
 */
export function useUsagePage(
  { address, reachable }: PageScope,
  { level, search, sort, ascending, byShare, statistic, selection, offset }: TableState,
): QueryState<ResultOf<typeof UsageRows>> & { liveKnown: boolean } {
  const { range, input, past } = useRange();
  const variables = {
    clusterId: address.clusterId,
    level,
    filter: { ...filterWithin(address), search, alive: selection.alive },
    range: input,
    step: stepFor(range, SPARKLINE_POINTS),
    rankBy: sort && {
      metric: sort.metric,
      by: byShare || sort.counted ? ('TOTAL' as const) : statistic.by,
      descending: !ascending,
    },
    first: PAGE_SIZE,
    offset,
    namesDescending: !sort && !ascending,
    isClaim: level === 'CLAIM',
    isNode: level === 'NODE',
  };
  const withLive = useRefreshingQuery({
    query: UsageRows,
    variables: { ...variables, ...liveStatusVariables(level) },
    frozen: past,
  });
  const historyAlone = useRefreshingQuery({
    query: UsageRows,
    variables: { ...variables, ...liveStatusVariables(null) },
    frozen: past,
    pause: reachable,
  });
  return !reachable && withLive.outdated
    ? { ...historyAlone, liveKnown: false }
    : { ...withLive, liveKnown: !withLive.error };
}
