import type { ResultOf } from '../api/graphql.js';
import { useRefreshingQuery, type QueryState } from '../api/use-refreshing-query.js';
import { SPARKLINE_POINTS } from '../charts/sparkline.js';
import { filterWithin } from '../history/filters.js';
import type { Scope } from '../history/scope.js';
import { stepFor } from '../navigation/range.js';
import { useRange } from '../navigation/use-range.js';
import { liveSwitches } from './live-status.js';
import { PAGE_SIZE } from './pager.js';
import type { TableState } from './table-state.js';
import { UsagePage } from './usage-query.js';

/** One page of usage with live status. A cluster in trouble may take seconds to fail, so its history is asked for apart. */
export function useUsagePage(
  { subject, reachable }: Scope,
  { level, search, sort, ascending, byShare, statistic, selection, offset }: TableState,
): QueryState<ResultOf<typeof UsagePage>> & { liveKnown: boolean } {
  const { range, input, past } = useRange();
  const variables = {
    clusterId: subject.clusterId,
    level,
    filter: { ...filterWithin(subject), search, alive: selection.alive },
    range: input,
    step: stepFor(range, SPARKLINE_POINTS),
    rankBy: sort && {
      metric: sort.metric,
      by: byShare ? ('TOTAL' as const) : statistic.by,
      descending: !ascending,
    },
    first: PAGE_SIZE,
    offset,
    namesDescending: !sort && !ascending,
    isClaim: level === 'CLAIM',
    isNode: level === 'NODE',
  };
  const withLive = useRefreshingQuery({
    query: UsagePage,
    variables: { ...variables, ...liveSwitches(level) },
    frozen: past,
  });
  const historyAlone = useRefreshingQuery({
    query: UsagePage,
    variables: { ...variables, ...liveSwitches(null) },
    frozen: past,
    pause: reachable,
  });
  return !reachable && withLive.outdated
    ? { ...historyAlone, liveKnown: false }
    : { ...withLive, liveKnown: !withLive.error };
}
