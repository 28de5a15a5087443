import type { ClusterHistory } from '#core/query';
import type { ComponentEntity } from '#core/storage';

/** No label can have this value, so it is the name of no other pool. */
export const NO_POOL = '(none)';

/** A node pool, as one request sees it. */
export interface Pool {
  /** The request's `Execution`. */
  request: object;
  history: ClusterHistory;
  name: string;
  /** The nodes that it had in the cluster's last round, including those that could not be read. */
  nodes: readonly ComponentEntity[];
}
