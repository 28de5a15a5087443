import type { ReactNode } from 'react';
import type { QueryState } from '../api/use-refreshing-query.js';
import { ErrorNotice, Loading } from './states.js';

/** What stands in for an answer that has not come: its error, or the wait. */
export function NoAnswer({ query }: { query: QueryState<unknown> }): ReactNode {
  return query.error && !query.outdated ? (
    <ErrorNotice error={query.error} retry={query.retry} />
  ) : (
    <Loading />
  );
}
