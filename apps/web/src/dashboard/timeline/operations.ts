import { graphql, type ResultOf } from '../api/graphql.js';
import { ComponentIdentity } from '../history/component-identity.js';

export const ChangeRow = graphql(
  `
    fragment ChangeRow on Change {
      id
      kind
      at
      lastAt
      count
      objectKind
      namespace
      name
      summary
      cluster {
        id
        name
      }
      component {
        ...ComponentIdentity
      }
      incident {
        id
      }
    }
  `,
  [ComponentIdentity],
);

const ChangeRows = graphql(
  `
    fragment ChangeRows on ChangePage {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      items {
        ...ChangeRow
      }
    }
  `,
  [ChangeRow],
);

export const FleetTimeline = graphql(
  `
    query FleetTimeline(
      $clusterId: ID
      $filter: ComponentFilter
      $kinds: [ChangeKind!]
      $search: String
      $range: TimeRange
      $first: Int!
      $after: String
    ) {
      timeline(
        clusterId: $clusterId
        filter: $filter
        kinds: $kinds
        search: $search
        range: $range
        first: $first
        after: $after
      ) {
        ...ChangeRows
      }
    }
  `,
  [ChangeRows],
);

export const ComponentTimeline = graphql(
  `
    query ComponentTimeline(
      $clusterId: ID!
      $componentId: ID!
      $kinds: [ChangeKind!]
      $search: String
      $range: TimeRange
      $first: Int!
      $after: String
    ) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          name
          timeline(kinds: $kinds, search: $search, range: $range, first: $first, after: $after) {
            ...ChangeRows
          }
        }
      }
    }
  `,
  [ChangeRows],
);

export type ChangeRow = ResultOf<typeof ChangeRow>;
export type ChangeKind = ChangeRow['kind'];
