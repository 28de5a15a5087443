import { z } from 'zod';

const component = z.object({
  id: z.string(),
  name: z.string(),
  namespace: z.string().nullable(),
  workloadKind: z.string().nullable(),
  firstSeenAt: z.string(),
});
export type Component = z.output<typeof component>;

const finding = z.object({
  kind: z.string(),
  summary: z.string(),
  metric: z.string().nullable(),
  baseline: z.number().nullable(),
  during: z.number().nullable(),
  since: z.string().nullable(),
  path: z.string(),
});
export type Finding = z.output<typeof finding>;

export const findComponents = {
  query: `query ($selector: String, $level: Level!, $filter: ComponentFilter, $range: TimeRange) {
    clusters(labelSelector: $selector) { id name
      components(level: $level, filter: $filter, range: $range, first: 100) {
        items { id name namespace workloadKind firstSeenAt } } } }`,
  data: z.object({
    clusters: z.array(
      z.object({ id: z.string(), name: z.string(), components: z.object({ items: z.array(component) }) }),
    ),
  }),
};

export const getFindings = {
  query: `query ($clusterId: ID!, $id: ID!, $range: TimeRange, $first: Int) {
    cluster(id: $clusterId) { component(id: $id) {
      diagnose(range: $range, first: $first) { kind summary metric baseline during since path } } } }`,
  data: z.object({
    cluster: z.object({ component: z.object({ diagnose: z.array(finding) }).nullable() }).nullable(),
  }),
};
