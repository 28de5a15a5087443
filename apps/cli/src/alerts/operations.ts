import { z } from 'zod';
import { pageOf } from '../api/newest-rows.js';

const text = z.string().nullable();

const alert = z.object({
  id: z.string(),
  since: z.string(),
  firedAt: text,
  resolvedAt: text,
  state: z.string(),
  severity: z.string(),
  ruleName: z.string(),
  cluster: z.object({ name: z.string() }).transform(({ name }) => name),
  level: z.string(),
  namespace: text,
  name: z.string(),
  labels: z
    .array(z.object({ key: z.string(), value: z.string() }))
    .transform((labels) => labels.map(({ key, value }) => `${key}=${value}`).join(',')),
  summary: z.string(),
  value: z.number().nullable(),
  runbookUrl: text,
  silencedUntil: z
    .object({ endsAt: z.string() })
    .nullable()
    .transform((silence) => silence?.endsAt ?? null),
  resolvedMessage: text,
});
export type Alert = z.output<typeof alert>;
export const ALERT_FIELDS = alert.keyof().options;

export const getAlerts = {
  query: `query ($clusterId: ID, $clusterSelector: String, $filter: ComponentFilter, $states: [AlertState!],
      $range: TimeRange, $first: Int, $after: String) {
    alerts(clusterId: $clusterId, clusterSelector: $clusterSelector, filter: $filter, states: $states,
        range: $range, first: $first, after: $after) {
      pageInfo { hasNextPage endCursor }
      items { id since firedAt resolvedAt state severity ruleName cluster { name } level namespace name
        labels { key value } summary value runbookUrl silencedUntil: silence { endsAt } resolvedMessage } } }`,
  data: z.object({ alerts: pageOf(alert) }).transform(({ alerts }) => alerts),
};
