import { graphql, type ResultOf } from '../api/graphql.js';
import { CurrentRound } from '../history/collection-times.js';
import { Statistics } from '../history/statistics.js';

export const Fleet = graphql(
  `
    query Fleet($clusterSelector: String, $range: TimeRange, $step: Duration) {
      clusters(labelSelector: $clusterSelector) {
        id
        name
        collection {
          state
          lastSuccessAt
          nodesCollected
          nodesFailed
          problems {
            node
            message
          }
        }
        ...CurrentRound
        totals(range: $range, step: $step) {
          cpu {
            used: usageCores {
              values
              ...Statistics
            }
            requested: requestCores {
              ...Statistics
            }
            allocatable: allocatableCores {
              ...Statistics
            }
          }
          memory {
            used: workingSetBytes {
              values
              ...Statistics
            }
            requested: requestBytes {
              ...Statistics
            }
            allocatable: allocatableBytes {
              ...Statistics
            }
          }
          gpu {
            requested: requestGpus {
              ...Statistics
            }
            allocatable: allocatableGpus {
              ...Statistics
            }
          }
        }
      }
    }
  `,
  [CurrentRound, Statistics],
);

export type FleetCluster = ResultOf<typeof Fleet>['clusters'][number];
