import { graphql, type ResultOf, type VariablesOf } from '../api/graphql.js';

const SavedCluster = graphql(`
  fragment SavedCluster on Cluster {
    id
    name
    server
    source
    enabled
    captureLogs
    cadvisor
    authentication
    credentialsExpireAt
    hasCertificateAuthority
    hasKubeletCertificateAuthority
    tlsServerName
    proxyUrl
    insecureSkipTlsVerify
    inConfigFile
    relay {
      connectedReplicas
      firstConnectedAt
      tokenRevoked
    }
    labels {
      key
      value
    }
    collection {
      state
      lastRoundAt
      lastSuccessAt
      nodesCollected
      nodesFailed
      warnings
      problems {
        node
        message
        since
      }
    }
  }
`);

const UserErrorFields = graphql(`
  fragment UserErrorFields on UserError {
    field
    message
  }
`);

export const ListClusters = graphql(
  `
    query ListClusters {
      clusters {
        ...SavedCluster
      }
    }
  `,
  [SavedCluster],
);

export const ReadCluster = graphql(
  `
    query ReadCluster($id: ID!) {
      cluster(id: $id) {
        ...SavedCluster
      }
    }
  `,
  [SavedCluster],
);

export const CreateCluster = graphql(
  `
    mutation CreateCluster($input: ClusterCreateInput!) {
      saved: clusterCreate(input: $input) {
        cluster {
          id
        }
        relayToken
        userErrors {
          ...UserErrorFields
        }
      }
    }
  `,
  [UserErrorFields],
);

export const UpdateCluster = graphql(
  `
    mutation UpdateCluster($id: ID!, $input: ClusterUpdateInput!) {
      saved: clusterUpdate(id: $id, input: $input) {
        cluster {
          id
        }
        relayToken
        userErrors {
          ...UserErrorFields
        }
      }
    }
  `,
  [UserErrorFields],
);

export const DeleteCluster = graphql(
  `
    mutation DeleteCluster($id: ID!) {
      clusterDelete(id: $id) {
        userErrors {
          ...UserErrorFields
        }
      }
    }
  `,
  [UserErrorFields],
);

export const TestConnection = graphql(
  `
    mutation TestConnection($id: ID, $connection: ConnectionInput) {
      test: clusterConnectionTest(id: $id, connection: $connection) {
        report {
          ok
          kubernetesVersion
          allowedSources
          checks {
            name
            ok
            required
            message
            remedy
          }
        }
        userErrors {
          ...UserErrorFields
        }
      }
    }
  `,
  [UserErrorFields],
);

export type SavedCluster = ResultOf<typeof SavedCluster>;
export type MetricSource = SavedCluster['source'];
export type ConnectionTestReport = NonNullable<ResultOf<typeof TestConnection>['test']['report']>;
export type CreateInput = VariablesOf<typeof CreateCluster>['input'];
export type UpdateInput = VariablesOf<typeof UpdateCluster>['input'];
export type ConnectionInput = CreateInput['connection'];
