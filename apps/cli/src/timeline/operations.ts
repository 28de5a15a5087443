import { z } from 'zod';
import { pageOf } from '../api/newest-rows.js';

const text = z.string().nullable();
const replicas = z.number().nullable();

const change = z.object({
  id: z.string(),
  at: z.string(),
  lastAt: z.string(),
  kind: z.string(),
  cluster: z.object({ name: z.string() }).transform(({ name }) => name),
  namespace: text,
  objectKind: z.string(),
  name: z.string(),
  workload: text,
  count: z.number(),
  summary: z.string(),
  reason: text,
  replicasBefore: replicas,
  replicasAfter: replicas,
  autoscaler: text,
});
export type Change = z.output<typeof change>;
export const CHANGE_FIELDS = change.keyof().options;

export const getTimeline = {
  query: `query ($clusterId: ID, $clusterSelector: String, $filter: ComponentFilter, $kinds: [ChangeKind!],
      $search: String, $range: TimeRange, $first: Int, $after: String) {
    timeline(clusterId: $clusterId, clusterSelector: $clusterSelector, filter: $filter, kinds: $kinds,
        search: $search, range: $range, first: $first, after: $after) {
      pageInfo { hasNextPage endCursor }
      items { id at lastAt kind cluster { name } namespace objectKind name workload count summary reason
        replicasBefore replicasAfter autoscaler } } }`,
  data: z.object({ timeline: pageOf(change) }).transform(({ timeline }) => timeline),
};
