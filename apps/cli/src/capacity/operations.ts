import { z } from 'zod';

const amount = z.number().nullable();
const latest = z.object({ latest: amount }).transform((series) => series.latest);
const allocation = z.object({ requested: latest, allocatable: latest });
const usage = allocation.extend({ used: latest });

const pool = z.object({
  name: z.string(),
  nodeCount: z.number(),
  fullAt: z.string().nullable(),
  fullAtReason: z.string(),
  monthlyCost: amount,
  unpricedNodes: z.number(),
  metrics: z.object({ cpu: usage, memory: usage, gpu: allocation }),
});
export type Pool = z.output<typeof pool>;

/** A pool that an autoscaler has emptied for the night is listed too. */
const POOL_ARGS = 'name: $pool, range: { last: "24h" }';

const POOLS = `fragment Pools on Cluster { id nodePools(${POOL_ARGS}) {
  name nodeCount fullAt fullAtReason monthlyCost unpricedNodes
  metrics(range: $range) {
    cpu { used: usageCores { latest } requested: requestCores { latest } allocatable: allocatableCores { latest } }
    memory { used: workingSetBytes { latest } requested: requestBytes { latest } allocatable: allocatableBytes { latest } }
    gpu { requested: requestGpus { latest } allocatable: allocatableGpus { latest } } } } }`;
const cluster = z.object({ id: z.string(), nodePools: z.array(pool).nullable() });

export const getFleetPools = {
  query: `query ($clusterSelector: String, $pool: String, $range: TimeRange) {
    clusters(labelSelector: $clusterSelector) { ...Pools } } ${POOLS}`,
  data: z.object({ clusters: z.array(cluster) }).transform(({ clusters }) => clusters),
};

export const getClusterPools = {
  query: `query ($id: ID!, $pool: String, $range: TimeRange) { cluster(id: $id) { ...Pools } } ${POOLS}`,
  data: z.object({ cluster: cluster.nullable() }).transform((data) => (data.cluster ? [data.cluster] : [])),
};

const placement = z.object({
  name: z.string(),
  removableNodes: amount,
  removableNodeNames: z.array(z.string()).nullable(),
  monthlySavings: amount,
  reason: z.string(),
});
export type Placement = z.output<typeof placement>;

export const getPlacements = {
  query: `query ($id: ID!, $pool: String, $with: Boolean!) { cluster(id: $id) { nodePools(${POOL_ARGS}) {
    name removableNodes(withRecommendations: $with) removableNodeNames(withRecommendations: $with)
    monthlySavings(withRecommendations: $with) reason(withRecommendations: $with) } } }`,
  data: z
    .object({ cluster: z.object({ nodePools: z.array(placement).nullable() }).nullable() })
    .transform((data) => data.cluster?.nodePools ?? []),
};
