import { graphql, type ResultOf } from '../api/graphql.js';

export const ListKeys = graphql(`
  query ListKeys($revoked: Boolean!) {
    apiKeys(revoked: $revoked) {
      id
      name
      hint
      role
      logs
      clusterIds
      namespaces
      lastUsedAt
      expiresAt
      revokedAt
    }
    clusters {
      id
      name
    }
  }
`);

export const CreateKey = graphql(`
  mutation CreateKey($input: ApiKeyInput!) {
    apiKeyCreate(input: $input) {
      secret
      apiKey {
        id
        name
        clusterIds
        namespaces
      }
      userErrors {
        field
        message
      }
    }
  }
`);

export const FindNamespace = graphql(`
  query FindNamespace($name: String!) {
    clusters {
      id
      components(level: NAMESPACE, filter: { name: $name }, range: { last: "3650d" }, first: 1) {
        items {
          id
        }
      }
    }
  }
`);

export const RevokeKey = graphql(`
  mutation RevokeKey($id: ID!) {
    apiKeyRevoke(id: $id) {
      apiKey {
        id
      }
    }
  }
`);

export const ListAudit = graphql(`
  query ListAudit($keyId: ID, $search: String, $first: Int!, $after: String) {
    auditTrail(keyId: $keyId, search: $search, first: $first, after: $after) {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      items {
        id
        at
        keyId
        keyName
        personId
        personEmail
        action
        arguments
        outcome
        reason
        subjectId
        subjectName
      }
    }
  }
`);

export type ApiKey = ResultOf<typeof ListKeys>['apiKeys'][number];
export type CreatedKey = NonNullable<ResultOf<typeof CreateKey>['apiKeyCreate']['apiKey']>;
export type NamedCluster = ResultOf<typeof ListKeys>['clusters'][number];
export type AuditEntry = ResultOf<typeof ListAudit>['auditTrail']['items'][number];
