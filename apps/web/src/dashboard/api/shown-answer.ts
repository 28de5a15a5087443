import type { CombinedError } from 'urql';

/** A reply to a query. `key` stands for the query with its variables. */
export interface Reply<Data> {
  key?: number;
  data?: Data;
  error?: CombinedError;
}

export interface ShownAnswer<Data> extends Reply<Data> {
  /** When it arrived, in milliseconds since the epoch. */
  at: number;
  /** Why the latest reply did not replace it. */
  refreshError?: CombinedError;
}

/** Whether kubetide answered in full, and only what it reads live from a cluster is missing. */
const lacksOnlyLiveData = ({ data, error }: Reply<unknown>): boolean =>
  Boolean(data) &&
  Boolean(error?.graphQLErrors.every(({ extensions }) => String(extensions.code).startsWith('CLUSTER_')));

/** From a reply with no errors (0) to one with no data (3). */
function damageOf(reply: Reply<unknown>): number {
  if (!reply.error) return 0;
  if (lacksOnlyLiveData(reply)) return 1;
  return Object.values(reply.data ?? {}).some((value) => value !== null) ? 2 : 3;
}

/**
 * What to show once `reply` has arrived. A worse reply to the same query leaves the whole answer as it is, because
 * parts of two replies would cover different times. If a cluster fails twice in a row, the reply is shown anyway,
 * so that its history stays current and its status reads as unknown.
 */
export function nextAnswer<Data>(
  shown: ShownAnswer<Data>,
  reply: Reply<Data>,
  now: number,
): ShownAnswer<Data> {
  const isWorse = reply.key === shown.key && damageOf(reply) > damageOf(shown);
  const clusterStaysDown = shown.refreshError !== undefined && lacksOnlyLiveData(reply);
  return isWorse && !clusterStaysDown ? { ...shown, refreshError: reply.error } : { ...reply, at: now };
}
