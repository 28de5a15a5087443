import { z } from 'zod';
import type { ApiClient, Operation } from '../api/api-client.js';

const MAX_PAGE_SIZE = 1000;

const amount = z.number().nullable();
const amounts = z.object({ cpuCores: amount, memoryBytes: amount });

const recommendation = z.object({
  workload: z.object({
    cluster: z.object({ name: z.string() }),
    namespace: z.string(),
    workloadKind: z.string(),
    name: z.string(),
  }),
  role: z.string().nullable(),
  container: z.string(),
  currentRequests: amounts,
  currentLimits: amounts,
  requests: amounts.nullable(),
  limits: amounts.nullable(),
  replicas: z.number(),
  freedCpuCores: amount,
  freedMemoryBytes: amount,
  monthlySavings: amount,
  throttledFraction: amount,
  throttledLimitCores: amount,
  historySeconds: z.number(),
  risks: z.array(z.string()),
  reason: z.string(),
  patch: z.string().nullable().default(null),
  managedBy: z.string().nullable().default(null),
});
export type Recommendation = z.output<typeof recommendation>;

const page = z.object({
  freedCpuCores: z.number(),
  freedMemoryBytes: z.number(),
  neededCpuCores: z.number(),
  neededMemoryBytes: z.number(),
  netCpuCores: z.number(),
  netMemoryBytes: z.number(),
  netMonthlySavings: amount,
  atRiskCount: z.number(),
  items: z.array(recommendation),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
});
export type RecommendationsResult = z.output<typeof page>;

const VARIABLES =
  '$filter: ComponentFilter, $history: Duration, $atRisk: Boolean, $first: Int, $after: String, $withPatches: Boolean!';
const ARGUMENTS = 'filter: $filter, history: $history, atRisk: $atRisk, first: $first, after: $after';
const SELECTION = `{
  freedCpuCores freedMemoryBytes neededCpuCores neededMemoryBytes netCpuCores netMemoryBytes
  netMonthlySavings atRiskCount pageInfo { hasNextPage endCursor }
  items {
    workload { cluster { name } namespace workloadKind name } role container
    currentRequests { cpuCores memoryBytes } currentLimits { cpuCores memoryBytes }
    requests { cpuCores memoryBytes } limits { cpuCores memoryBytes }
    replicas freedCpuCores freedMemoryBytes monthlySavings throttledFraction throttledLimitCores
    historySeconds risks reason ... @include(if: $withPatches) { patch managedBy } } }`;
const selected = z.object({ recommendations: page }).transform(({ recommendations }) => recommendations);

const ofFleet: Operation<RecommendationsResult> = {
  query: `query ($clusterSelector: String, ${VARIABLES}) {
    recommendations(clusterSelector: $clusterSelector, ${ARGUMENTS}) ${SELECTION} }`,
  data: selected,
};
const ofCluster: Operation<RecommendationsResult> = {
  query: `query ($id: ID, ${VARIABLES}) { cluster(id: $id) { recommendations(${ARGUMENTS}) ${SELECTION} } }`,
  data: z.object({ cluster: selected }).transform(({ cluster }) => cluster),
};

export interface RecommendationsQuery {
  /** The cluster's id. If it is omitted, the query covers the whole fleet. */
  id?: string;
  clusterSelector?: string;
  filter: { name?: string; namespaces: string[]; labelSelector?: string };
  history?: string;
  atRisk?: boolean;
  /** Without it, `patch` and `managedBy` are null. Patches take the server longer than all other fields. */
  withPatches: boolean;
}

/** Fetches the first `limit` matches, with the totals of all matches. */
export async function fetchRecommendations(
  api: ApiClient,
  variables: RecommendationsQuery,
  limit: number,
): Promise<RecommendationsResult> {
  const items: Recommendation[] = [];
  let after: string | null = null;
  for (;;) {
    const first = Math.min(limit - items.length, MAX_PAGE_SIZE);
    const result: RecommendationsResult = await api.run(variables.id ? ofCluster : ofFleet, {
      ...variables,
      first,
      after,
    });
    items.push(...result.items);
    if (!result.pageInfo.hasNextPage || items.length >= limit) return { ...result, items };
    after = result.pageInfo.endCursor;
  }
}
