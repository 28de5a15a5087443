import { useEffect } from 'react';
import { useQuery, type AnyVariables, type UseQueryArgs, type UseQueryState } from 'urql';
import { onRefresh } from './refresh.js';

export type QueryState<Data> = Pick<UseQueryState<Data>, 'data' | 'error' | 'fetching'> & {
  retry: () => void;
};

/** A query that is asked again after each round unless `frozen`. The old answer stays until the new one arrives. */
export function useRefreshingQuery<Data, Variables extends AnyVariables>(
  args: UseQueryArgs<Variables, Data> & { frozen?: boolean },
): QueryState<Data> {
  const [{ data, error, fetching }, execute] = useQuery(args);
  const waitsForRound = !args.frozen && !args.pause && !fetching;
  useEffect(() => (waitsForRound ? onRefresh(execute) : undefined), [waitsForRound, execute]);
  return { data, error, fetching, retry: () => execute() };
}
