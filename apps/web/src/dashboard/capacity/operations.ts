import { graphql, type ResultOf } from '../api/graphql.js';
import { Axis, Samples } from '../charts/fragments.js';
import { CurrentRound } from '../history/collection-times.js';

const Latest = graphql(`
  fragment Latest on Series {
    latest
    latestAt
  }
`);

export type Latest = ResultOf<typeof Latest>;

const PoolFacts = graphql(`
  fragment PoolFacts on NodePool {
    name
    nodeCount
    fullAt
    fullAtReason
    monthlyCost
    unpricedNodes
  }
`);

export type PoolFacts = ResultOf<typeof PoolFacts>;

const ClusterPools = graphql(
  `
    fragment ClusterPools on Cluster {
      id
      name
      ...CurrentRound
      # A pool that an autoscaler has emptied for the night is listed too.
      nodePools(range: { last: "24h" }) {
        ...PoolFacts
        metrics {
          cpu {
            used: usageCores {
              ...Latest
            }
            requested: requestCores {
              ...Latest
            }
            allocatable: allocatableCores {
              ...Latest
            }
          }
          memory {
            used: workingSetBytes {
              ...Latest
            }
            requested: requestBytes {
              ...Latest
            }
            allocatable: allocatableBytes {
              ...Latest
            }
          }
          gpu {
            requested: requestGpus {
              ...Latest
            }
            allocatable: allocatableGpus {
              ...Latest
            }
          }
        }
      }
    }
  `,
  [CurrentRound, PoolFacts, Latest],
);

export type ClusterPools = ResultOf<typeof ClusterPools>;

export const Pools = graphql(
  `
    query Pools($clusterId: ID!, $ofOne: Boolean!) {
      clusters @skip(if: $ofOne) {
        ...ClusterPools
      }
      cluster(id: $clusterId) @include(if: $ofOne) {
        ...ClusterPools
      }
    }
  `,
  [ClusterPools],
);

export const PoolHistory = graphql(
  `
    query PoolHistory($clusterId: ID!, $name: String!, $range: TimeRange) {
      cluster(id: $clusterId) {
        name
        ...CurrentRound
        nodePools(name: $name, range: $range) {
          ...PoolFacts
          metrics(range: $range) {
            window {
              ...Axis
            }
            cpu {
              usageCores {
                ...Samples
              }
              requestCores {
                ...Samples
              }
              allocatableCores {
                ...Samples
              }
            }
            memory {
              workingSetBytes {
                ...Samples
              }
              requestBytes {
                ...Samples
              }
              allocatableBytes {
                ...Samples
              }
            }
            gpu {
              requestGpus {
                ...Samples
              }
              allocatableGpus {
                ...Samples
              }
            }
          }
        }
      }
    }
  `,
  [CurrentRound, PoolFacts, Axis, Samples],
);

export type PoolWithHistory = NonNullable<
  NonNullable<ResultOf<typeof PoolHistory>['cluster']>['nodePools']
>[number];

/** Placements read the cluster and take longer, so they are loaded after the rest, and are not refreshed. */
export const Placements = graphql(`
  query Placements($clusterId: ID!, $name: String, $withRecommendations: Boolean!, $withNodes: Boolean!) {
    cluster(id: $clusterId) {
      nodePools(name: $name) {
        name
        removableNodes(withRecommendations: $withRecommendations)
        reason(withRecommendations: $withRecommendations)
        monthlySavings(withRecommendations: $withRecommendations)
        removableNodeNames(withRecommendations: $withRecommendations) @include(if: $withNodes)
        keptNodes(withRecommendations: $withRecommendations) @include(if: $withNodes) {
          node
          reason
        }
      }
    }
  }
`);
