import { z } from 'zod';
import { metricOf, type MetricColumn } from './metric-columns.js';

/**
 * Finds the current round by the server's clock. The server widens the shortest possible range and step to that round.
 */
export const getCurrentRound = {
  query: `query ($id: ID) { cluster(id: $id) {
    metrics(level: CLUSTER, range: { last: "1ms" }, step: "1s") { window { end stepSeconds } } } }`,
  data: z.object({
    cluster: z
      .object({ metrics: z.object({ window: z.object({ end: z.string(), stepSeconds: z.number() }) }) })
      .nullable(),
  }),
};

const component = z.object({
  name: z.string(),
  namespace: z.string().nullable(),
  node: z.string().nullable().default(null),
  pod: z.string().nullable(),
  workloadKind: z.string().nullable().default(null),
  workload: z.string().nullable().default(null),
  alive: z.boolean().default(true),
  status: z.string().nullable(),
});
export type Component = z.output<typeof component>;

const page = z
  .object({
    items: z.array(z.object({ component })),
    measured: z.object({ latestAt: z.array(z.string().nullable()) }).optional(),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  })
  .catchall(z.object({ values: z.array(z.number().nullable()) }));

export interface Item {
  component: Component;
  isMeasured: boolean;
  /** The start of the newest round that measured it. */
  measuredAt: string | null;
  /** The values, by column key. */
  values: Record<string, number | null>;
}

/** Each field of an item costs time in a long list, so these are fetched only if they are needed. */
const ALL_DETAILS = { workload: true, node: true, alive: true, measuredAt: true };

/** Whatever is measured has a value of this metric. */
const WORKING_SET = 'MEMORY_WORKING_SET_BYTES';

export function metricsPage(metricColumns: MetricColumn[], details = ALL_DETAILS) {
  const witness = details.measuredAt
    ? undefined
    : metricColumns.find((column) => metricOf(column) === WORKING_SET);
  const fields = [
    details.workload && 'workloadKind workload',
    details.node && 'node',
    details.alive && 'alive',
  ];
  const selections = metricColumns.map(
    (column) => `${column.key}: column(metric: ${metricOf(column)}) { values: ${column.statistic} }`,
  );
  const metrics = page.transform((given) => ({
    pageInfo: given.pageInfo,
    items: given.items.map(({ component }, index): Item => {
      const values: Item['values'] = {};
      for (const { key } of metricColumns) values[key] = given[key]?.values[index] ?? null;
      const measuredAt = given.measured?.latestAt[index] ?? null;
      return {
        component,
        isMeasured: (witness ? values[witness.key] : measuredAt) !== null,
        measuredAt,
        values,
      };
    }),
  }));
  return {
    query: `query ($id: ID, $level: Level!, $filter: ComponentFilter, $range: TimeRange, $rankBy: Ranking, $first: Int, $after: String) {
      cluster(id: $id) {
        metrics(level: $level, filter: $filter, range: $range, rankBy: $rankBy, first: $first, after: $after) {
          pageInfo { hasNextPage endCursor }
          items { component { name namespace pod status ${fields.filter(Boolean).join(' ')} } }
          ${witness ? '' : `measured: column(metric: ${WORKING_SET}) { latestAt }`}
          ${selections.join(' ')} } } }`,
    data: z.object({ cluster: z.object({ metrics }).nullable() }),
  };
}
