import type { ApiClient } from '../api/api-client.js';
import type { Cluster } from '../api/operations.js';
import type { Range } from '../range-options.js';
import { rankingBy, type MetricColumn, type Level } from './metric-columns.js';
import { getCurrentRound, metricsPage, type Item } from './operations.js';

export const MAX_PAGE_SIZE = 1000;
/**
 * How many rounds count as current. The latest may not have started yet, and the one before it may not have finished.
 */
const CURRENT_ROUNDS = 3;

export interface TopQuery {
  level: Level;
  metricColumns: MetricColumn[];
  filter: { name?: string; namespaces: string[]; node?: string; pod?: string; labelSelector?: string };
  /** If this is omitted, current values are fetched. */
  range?: Range;
  /** If this is omitted, rows are sorted by name. */
  sort?: MetricColumn;
  limit: number;
  /** A table has fewer columns than JSON and CSV. */
  isTable: boolean;
}

export type Row = Item & { cluster: string };

/** Returns the range of the current rounds, which is the same in every cluster, or null if this one was removed. */
export async function currentRange(api: ApiClient, id: string): Promise<Range | null> {
  const { cluster } = await api.run(getCurrentRound, { id });
  if (!cluster) return null;
  const { end, stepSeconds } = cluster.metrics.window;
  return { start: new Date(Date.parse(end) - CURRENT_ROUNDS * stepSeconds * 1000).toISOString() };
}

/** Fetches at least the first `limit` rows of one cluster, or none if the cluster has just been removed. */
export async function fetchRows(
  api: ApiClient,
  { id, name, collection }: Cluster,
  query: TopQuery,
  range: Range,
): Promise<Row[]> {
  const { level, metricColumns, filter, sort, limit, isTable } = query;
  const isCurrent = !query.range;
  const unreadNodes = new Set(isCurrent ? collection.problems.flatMap(({ node }) => node ?? []) : []);
  const isStale = ({ component: { node } }: Item): boolean => node !== null && unreadNodes.has(node);

  const operation = metricsPage(metricColumns, {
    workload: !isTable || level === 'WORKLOAD',
    node: !isTable || unreadNodes.size > 0,
    alive: !isCurrent,
    measuredAt: !isTable,
  });
  const variables = {
    id,
    level,
    range,
    filter: { ...filter, alive: isCurrent ? true : undefined },
    rankBy: sort && rankingBy(sort),
    first: unreadNodes.size > 0 ? MAX_PAGE_SIZE : Math.min(limit, MAX_PAGE_SIZE),
  };
  const rows: Row[] = [];
  let freshRows = 0;
  let after: string | null = null;
  // Stale rows lose their values and so their rank, and further rows are fetched to replace them.
  while (freshRows < limit) {
    const { cluster }: ReturnType<typeof operation.data.parse> = await api.run(operation, {
      ...variables,
      after,
    });
    for (const item of cluster?.metrics.items ?? []) {
      const { component, isMeasured, measuredAt, values } = item;
      const isFresh = !isStale(item);
      if (isFresh) freshRows++;
      rows.push({ cluster: name, component, isMeasured, measuredAt, values: isFresh ? values : {} });
    }
    if (!cluster?.metrics.pageInfo.hasNextPage) break;
    after = cluster.metrics.pageInfo.endCursor;
  }
  return rows;
}
