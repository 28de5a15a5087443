import { z } from 'zod';
import type { MetricColumn } from './metric-columns.js';

const amount = z.object({ series: z.object({ value: z.number().nullable() }) }).nullable();

export interface Group {
  /** One for each key. */
  names: (string | null)[];
  /** The values, by column key. */
  values: Record<string, number | null>;
}

export function groupsPage(metricColumns: MetricColumn[]) {
  const selections = metricColumns.map(
    ({ key, resource, field, statistic }) =>
      `${key}: ${resource} { series: ${field} { value: ${statistic} } }`,
  );
  const group = z
    .object({ values: z.array(z.string().nullable()) })
    .catchall(amount)
    .transform((given): Group => ({
      names: given.values,
      values: Object.fromEntries(metricColumns.map(({ key }) => [key, given[key]?.series.value ?? null])),
    }));
  return {
    query: `query ($level: Level!, $by: [String!]!, $clusterId: ID, $clusterSelector: String, $filter: ComponentFilter,
      $range: TimeRange, $rankBy: Ranking, $first: Int, $after: String) {
      groups(level: $level, by: $by, clusterId: $clusterId, clusterSelector: $clusterSelector, filter: $filter, range: $range,
        rankBy: $rankBy, first: $first, after: $after) {
        pageInfo { hasNextPage endCursor }
        items { values ${selections.join(' ')} } } }`,
    data: z.object({
      groups: z.object({
        pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
        items: z.array(group),
      }),
    }),
  };
}
