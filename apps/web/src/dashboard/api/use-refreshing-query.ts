import { useEffect } from 'react';
import { createRequest, useQuery, type AnyVariables, type UseQueryArgs, type UseQueryState } from 'urql';
import { onRefresh } from './refresh.js';

export type QueryState<Data> = Pick<UseQueryState<Data>, 'data' | 'error' | 'fetching'> & {
  /** The answer is to the variables before, and the new one is on its way. */
  outdated: boolean;
  retry: () => void;
};

/** A query that is asked again after each round unless `frozen`. The old answer stays until the new one arrives. */
export function useRefreshingQuery<Data, Variables extends AnyVariables>(
  args: UseQueryArgs<Variables, Data> & { frozen?: boolean },
): QueryState<Data> {
  const [{ data, error, fetching, operation }, execute] = useQuery(args);
  const waitsForRound = !args.frozen && !args.pause && !fetching;
  useEffect(() => (waitsForRound ? onRefresh(execute) : undefined), [waitsForRound, execute]);
  const outdated = operation?.key !== createRequest(args.query, args.variables as Variables).key;
  return { data, error, fetching, outdated, retry: () => execute() };
}
