import { graphql, type ResultOf } from '../api/graphql.js';
import { CurrentRound, CurrentRoundWithoutTotals } from '../history/collection-times.js';
import { ComponentIdentity } from '../history/component-identity.js';

const IncidentRow = graphql(
  `
    fragment IncidentRow on Incident {
      id
      kind
      at
      endedAt
      count
      exitCode
      reason
      message
      limits {
        cpuCores
        memoryBytes
        ephemeralStorageBytes
      }
      cluster {
        id
        name
      }
      component {
        ...ComponentIdentity
      }
    }
  `,
  [ComponentIdentity],
);

export const Incidents = graphql(
  `
    query Incidents(
      $clusterId: ID
      $kinds: [IncidentKind!]
      $filter: ComponentFilter
      $search: String
      $range: TimeRange
      $first: Int
      $offset: Int
    ) {
      incidents(
        clusterId: $clusterId
        kinds: $kinds
        filter: $filter
        search: $search
        range: $range
        first: $first
        offset: $offset
      ) {
        totalCount
        occurrenceCount
        items {
          ...IncidentRow
        }
      }
    }
  `,
  [IncidentRow],
);

export const OneIncident = graphql(
  `
    query OneIncident($id: ID!, $readsLogs: Boolean!) {
      incident(id: $id) {
        ...IncidentRow
        firstAt
        startedAt
        container
        image
        whyNoLogs
        requests {
          cpuCores
          memoryBytes
        }
        cluster {
          ...CurrentRound
          ...CurrentRoundWithoutTotals
        }
        metrics {
          window {
            end
          }
        }
        events {
          type
          reason
          message
          count
          container
          lastSeenAt
        }
        logs @include(if: $readsLogs) {
          time
          text
          container
          afterGap
        }
      }
    }
  `,
  [IncidentRow, CurrentRound, CurrentRoundWithoutTotals],
);

export type IncidentRow = ResultOf<typeof IncidentRow>;
export type Incident = NonNullable<ResultOf<typeof OneIncident>['incident']>;
