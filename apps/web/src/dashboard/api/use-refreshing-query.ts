import { useEffect, useState } from 'react';
import {
  createRequest,
  useQuery,
  type AnyVariables,
  type CombinedError,
  type UseQueryArgs,
  type UseQueryState,
} from 'urql';
import { onRefresh } from './refresh.js';
import { sessionState } from './session-state.js';
import { nextAnswer, type Reply, type ShownAnswer } from './shown-answer.js';

export type QueryState<Data> = Pick<UseQueryState<Data>, 'data' | 'error' | 'fetching'> & {
  /** The answer is to the variables before, and the new one is on its way. */
  outdated: boolean;
  retry: () => void;
};

interface FailedRefresh {
  error: CombinedError;
  /** When the answer that is still shown arrived. */
  shownAt: number;
  retry: () => void;
}

/** One for each query on the screen whose last refresh failed. */
export const failedRefreshes = sessionState<FailedRefresh[]>([]);

function useShownAnswer<Data>(reply: Reply<Data>): ShownAnswer<Data> {
  const [state, setState] = useState<{ reply: Reply<Data>; shown: ShownAnswer<Data> }>({
    reply: {},
    shown: { at: 0 },
  });
  const last = state.reply;
  if (reply.key === last.key && reply.data === last.data && reply.error === last.error) return state.shown;
  const shown = nextAnswer(state.shown, reply, Date.now());
  setState({ reply, shown });
  return shown;
}

/**
 * A query that is asked again after each round unless `frozen`. The old answer stays until the new one arrives.
 * It also stays if the refresh fails: that failure goes to `failedRefreshes`, and not to `error`.
 */
export function useRefreshingQuery<Data, Variables extends AnyVariables>(
  args: UseQueryArgs<Variables, Data> & { frozen?: boolean },
): QueryState<Data> {
  const [result, execute] = useQuery(args);
  const { fetching, operation } = result;
  const waitsForRound = !args.frozen && !args.pause && !fetching;
  useEffect(() => (waitsForRound ? onRefresh(execute) : undefined), [waitsForRound, execute]);
  const outdated = operation?.key !== createRequest(args.query, args.variables as Variables).key;

  const shown = useShownAnswer({ key: operation?.key, data: result.data, error: result.error });
  const refreshError = args.pause || outdated ? undefined : shown.refreshError;
  const updateFailures = failedRefreshes.useUpdate();
  useEffect(() => {
    if (!refreshError) return;
    const failure = { error: refreshError, shownAt: shown.at, retry: execute };
    updateFailures((all) => [...all, failure]);
    return () => updateFailures((all) => all.filter((each) => each !== failure));
  }, [refreshError, shown.at, execute, updateFailures]);

  return { data: shown.data, error: shown.error, fetching, outdated, retry: () => execute() };
}
