import { graphql, type ResultOf } from '../api/graphql.js';
import { ClusterClock } from '../history/clock.js';
import { Statistics } from '../history/figures.js';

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
        ...ClusterClock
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
        }
      }
    }
  `,
  [ClusterClock, Statistics],
);

export type FleetCluster = ResultOf<typeof Fleet>['clusters'][number];
