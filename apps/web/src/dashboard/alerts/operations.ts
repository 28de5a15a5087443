import { graphql, type ResultOf } from '../api/graphql.js';

export const ListAlerts = graphql(`
  query ListAlerts(
    $state: AlertState!
    $clusterId: ID
    $ruleId: ID
    $labelSelector: String
    $first: Int!
    $after: String
  ) {
    alerts(
      states: [$state]
      clusterId: $clusterId
      ruleId: $ruleId
      filter: { labelSelector: $labelSelector }
      first: $first
      after: $after
    ) {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      items {
        id
        ruleId
        ruleName
        runbookUrl
        labels {
          key
          value
        }
        severity
        state
        summary
        since
        firedAt
        resolvedAt
        resolvedMessage
        incidentId
        level
        name
        namespace
        workloadKind
        pod
        cluster {
          id
          name
        }
        silence {
          endsAt
          comment
          editable
        }
      }
    }
  }
`);

/** The clusters, rules and receivers that the alerting pages offer in selects and use to turn ids into names. */
export const ListChoices = graphql(`
  query ListChoices($seesRules: Boolean!, $isAdmin: Boolean!) {
    clusters {
      id
      name
    }
    alertRules @include(if: $seesRules) {
      id
      name
    }
    receivers @include(if: $isAdmin) {
      id
      enabled
    }
  }
`);

export type Alert = ResultOf<typeof ListAlerts>['alerts']['items'][number];
export type Choices = ResultOf<typeof ListChoices>;
