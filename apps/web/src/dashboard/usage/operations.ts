import { graphql, type ResultOf } from '../api/graphql.js';

const ReportRow = graphql(`
  fragment ReportRow on UsageRow {
    kind
    cluster
    pool
    namespace
    workloadKind
    workload
    labelValue
    usedCoreHours
    requestedCoreHours
    allocatedCoreHours
    usedGibHours
    requestedGibHours
    allocatedGibHours
    claimGibHours
    sentBytes
    gpuHours
    cost
    sharedCost
  }
`);

export const Usage = graphql(
  `
    query Usage(
      $groupBy: [UsageGrouping!]
      $label: String
      $month: String
      $range: TimeRange
      $period: UsagePeriodLength
      $timeZone: String
      $clusterSelector: String
      $prices: Prices
      $shareIdle: Boolean
      $sharedNamespaces: [String!]
    ) {
      usage(
        groupBy: $groupBy
        label: $label
        month: $month
        range: $range
        period: $period
        timeZone: $timeZone
        clusterSelector: $clusterSelector
        prices: $prices
        shareIdle: $shareIdle
        sharedNamespaces: $sharedNamespaces
      ) {
        periods {
          name
          coverage
          clusters {
            cluster {
              id
              name
            }
            coverage
          }
          rows {
            ...ReportRow
          }
          total {
            ...ReportRow
            unpricedCoreHours
            unpricedGpuHours
          }
        }
      }
    }
  `,
  [ReportRow],
);

export type ReportRow = ResultOf<typeof ReportRow>;
export type Period = ResultOf<typeof Usage>['usage']['periods'][number];
