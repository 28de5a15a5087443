import { graphql, type ResultOf } from '../../api/graphql.js';

const LogBatch = graphql(`
  fragment LogBatch on MergedLog {
    lines {
      time
      container
      text
      afterGap
    }
    problems {
      container
      message
    }
  }
`);

export const FollowLog = graphql(
  `
    subscription FollowLog(
      $clusterId: ID!
      $namespace: String!
      $name: String!
      $container: String
      $contains: String
      $tail: Int!
    ) {
      logs(
        clusterId: $clusterId
        namespace: $namespace
        pod: $name
        container: $container
        contains: $contains
        tail: $tail
      ) {
        ...LogBatch
      }
    }
  `,
  [LogBatch],
);

export const ReadLog = graphql(
  `
    query ReadLog(
      $clusterId: ID!
      $namespace: String!
      $name: String!
      $container: String
      $contains: String
      $tail: Int!
      $previous: Boolean!
      $follow: Boolean!
    ) {
      cluster(id: $clusterId) {
        pod(namespace: $namespace, name: $name) {
          uid
          logs(container: $container, contains: $contains, tail: $tail, previous: $previous)
            @skip(if: $follow) {
            ...LogBatch
          }
        }
      }
    }
  `,
  [LogBatch],
);

export type LogBatch = ResultOf<typeof LogBatch>;
