import { graphql, type ResultOf } from '../api/graphql.js';
import { CurrentRound } from '../history/collection-times.js';
import { Summary } from '../history/statistics.js';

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
              ...Summary
            }
            requested: requestCores {
              ...Summary
            }
            allocatable: allocatableCores {
              ...Summary
            }
          }
          memory {
            used: workingSetBytes {
              values
              ...Summary
            }
            requested: requestBytes {
              ...Summary
            }
            allocatable: allocatableBytes {
              ...Summary
            }
          }
          gpu {
            requested: requestGpus {
              ...Summary
            }
            allocatable: allocatableGpus {
              ...Summary
            }
          }
        }
      }
    }
  `,
  [CurrentRound, Summary],
);

export type FleetCluster = ResultOf<typeof Fleet>['clusters'][number];
