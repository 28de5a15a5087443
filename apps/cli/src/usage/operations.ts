import { z } from 'zod';

const name = z.string().nullable();
const amount = z.number().nullable();

const row = z.object({
  kind: z.enum(['GROUP', 'UNLABELLED', 'SYSTEM', 'IDLE', 'TOTAL']),
  cluster: name,
  pool: name,
  namespace: name,
  workloadKind: name,
  workload: name,
  labelValue: name,
  usedCoreHours: amount,
  requestedCoreHours: amount,
  allocatedCoreHours: amount,
  usedGibHours: amount,
  requestedGibHours: amount,
  allocatedGibHours: amount,
  claimGibHours: amount,
  sentBytes: amount,
  gpuHours: amount,
  cost: amount,
  sharedCost: amount,
  unpricedCoreHours: amount,
  unpricedGpuHours: amount,
});
export type UsageRow = z.output<typeof row>;

const period = z.object({
  name: z.string(),
  coverage: z.number(),
  clusters: z.array(z.object({ cluster: z.object({ name: z.string() }), coverage: z.number() })),
  rows: z.array(row),
  total: row,
});
export type Period = z.output<typeof period>;

export const getUsage = {
  query: `query ($groupBy: [UsageGrouping!], $label: String, $month: String, $range: TimeRange, $period: UsagePeriodLength,
      $timeZone: String, $clusterId: ID, $clusterSelector: String, $namespaces: [String!], $labelSelector: String,
      $prices: Prices, $shareIdle: Boolean, $sharedNamespaces: [String!]) {
    usage(groupBy: $groupBy, label: $label, month: $month, range: $range, period: $period,
        timeZone: $timeZone, clusterId: $clusterId, clusterSelector: $clusterSelector, namespaces: $namespaces,
        labelSelector: $labelSelector, prices: $prices, shareIdle: $shareIdle, sharedNamespaces: $sharedNamespaces) {
      timeZone
      periods { name coverage clusters { cluster { name } coverage } rows { ...Row } total { ...Row } } } }
    fragment Row on UsageRow { ${Object.keys(row.shape).join(' ')} }`,
  data: z.object({ usage: z.object({ timeZone: z.string(), periods: z.array(period) }) }),
};
