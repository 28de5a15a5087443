import { graphql, type ResultOf } from '../api/graphql.js';

const RecommendationPageFields = graphql(`
  fragment RecommendationPageFields on RecommendationPage {
    totalCount
    atRiskCount
    freedCpuCores
    freedMemoryBytes
    neededCpuCores
    neededMemoryBytes
    netCpuCores
    netMemoryBytes
    netMonthlySavings
    pageInfo {
      hasNextPage
      endCursor
    }
    items {
      workload {
        id
        cluster {
          id
          name
        }
        namespace
        workloadKind
        name
      }
      role
      container
      currentRequests {
        cpuCores
        memoryBytes
      }
      currentLimits {
        cpuCores
        memoryBytes
      }
      requests {
        cpuCores
        memoryBytes
      }
      limits {
        cpuCores
        memoryBytes
      }
      replicas
      freedCpuCores
      freedMemoryBytes
      monthlySavings
      throttledFraction
      historySeconds
      risks
      reason
      patch
    }
  }
`);

export type Recommendation = ResultOf<typeof RecommendationPageFields>['items'][number];

export const FleetRecommendations = graphql(
  `
    query FleetRecommendations(
      $filter: ComponentFilter
      $history: Duration
      $atRisk: Boolean
      $first: Int
      $after: String
    ) {
      recommendations(filter: $filter, history: $history, atRisk: $atRisk, first: $first, after: $after) {
        ...RecommendationPageFields
      }
    }
  `,
  [RecommendationPageFields],
);

export const ClusterRecommendations = graphql(
  `
    query ClusterRecommendations(
      $clusterId: ID!
      $filter: ComponentFilter
      $history: Duration
      $atRisk: Boolean
      $first: Int
      $after: String
    ) {
      cluster(id: $clusterId) {
        recommendations(filter: $filter, history: $history, atRisk: $atRisk, first: $first, after: $after) {
          ...RecommendationPageFields
        }
      }
    }
  `,
  [RecommendationPageFields],
);
