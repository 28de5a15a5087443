import { z } from 'zod';
import { SOURCE_NAMES } from '#platform/common';

const CLUSTER = `id name server source labels { key value } collection {
  state lastSuccessAt nodesCollected nodesFailed problems { node message } warnings }`;
const API_KEY = 'id name hint role logs clusterIds namespaces createdAt lastUsedAt expiresAt revokedAt';
const USER_ERRORS = 'userErrors { code field message }';

const label = z.object({ key: z.string(), value: z.string() });
const source = z.enum(SOURCE_NAMES);
const cluster = z.object({
  id: z.string(),
  name: z.string(),
  server: z.string(),
  source,
  labels: z.array(label),
  collection: z.object({
    state: z.enum(['PENDING', 'HEALTHY', 'DEGRADED', 'FAILING', 'PAUSED']),
    lastSuccessAt: z.string().nullable(),
    nodesCollected: z.number(),
    nodesFailed: z.number(),
    problems: z.array(z.object({ node: z.string().nullable(), message: z.string() })),
    warnings: z.array(z.string()),
  }),
});
const check = z.object({
  name: z.string(),
  ok: z.boolean(),
  required: z.boolean(),
  message: z.string().nullable(),
  remedy: z.string().nullable(),
});
const report = z.object({
  ok: z.boolean(),
  allowedSources: z.array(source).nullable(),
  duplicateOf: z.object({ name: z.string() }).nullable(),
  checks: z.array(check),
});
const userErrors = z.array(
  z.object({ code: z.string(), field: z.array(z.string()).nullable(), message: z.string() }),
);
const role = z.enum(['ADMIN', 'OPERATOR', 'VIEWER']);
const apiKey = z.object({
  id: z.string(),
  name: z.string(),
  hint: z.string(),
  role,
  logs: z.boolean(),
  clusterIds: z.array(z.string()).nullable(),
  namespaces: z.array(z.string()).nullable(),
  createdAt: z.string(),
  lastUsedAt: z.string().nullable(),
  expiresAt: z.string().nullable(),
  revokedAt: z.string().nullable(),
});
const saved = z.object({ result: z.object({ cluster: cluster.nullable(), userErrors }) });

export type ApiKey = z.output<typeof apiKey>;
export type Label = z.output<typeof label>;
export type Cluster = z.output<typeof cluster>;
export type Source = Cluster['source'];
export type Check = z.output<typeof check>;
export type ConnectionReport = z.output<typeof report>;
export type UserErrors = z.output<typeof userErrors>;

/** Certificates and keys are PEM in base64. */
export interface ConnectionInput {
  server: string;
  source: Source;
  certificateAuthority: string | null;
  tlsServerName: string | null;
  insecureSkipTlsVerify: boolean;
  kubeletCertificateAuthority?: string;
  proxyUrl?: string;
  token?: string;
  clientCertificate?: string;
  clientKey?: string;
}

export const listClusters = {
  query: `query ($selector: String) { clusters(labelSelector: $selector) { ${CLUSTER} } }`,
  data: z.object({ clusters: z.array(cluster) }),
};

export const getCluster = {
  query: `query ($id: ID, $name: String) { cluster(id: $id, name: $name) { ${CLUSTER} } }`,
  data: z.object({ cluster: cluster.nullable() }),
};

export const getPermissions = {
  query: '{ permissions { role namespaces } }',
  data: z.object({ permissions: z.object({ role, namespaces: z.array(z.string()).nullable() }) }),
};

export const getManifest = {
  query: `query ($source: MetricSource!, $logs: Boolean) {
    manifest: clusterAccessManifest(source: $source, logs: $logs) }`,
  data: z.object({ manifest: z.string() }),
};

export const testConnection = {
  query: `mutation ($id: ID, $connection: ConnectionInput) {
    result: clusterConnectionTest(id: $id, connection: $connection) {
      report { ok allowedSources duplicateOf { name } checks { name ok required message remedy } }
      ${USER_ERRORS} } }`,
  data: z.object({ result: z.object({ report: report.nullable(), userErrors }) }),
};

export const getCreateErrors = {
  query:
    'query ($input: ClusterCreateInput!) { userErrors: clusterCreateErrors(input: $input) { code field message } }',
  data: z.object({ userErrors }),
};

export const createCluster = {
  query: `mutation ($input: ClusterCreateInput!) {
    result: clusterCreate(input: $input) { cluster { ${CLUSTER} } ${USER_ERRORS} } }`,
  data: saved,
};

export const updateCluster = {
  query: `mutation ($id: ID!, $input: ClusterUpdateInput!) {
    result: clusterUpdate(id: $id, input: $input) { cluster { ${CLUSTER} } ${USER_ERRORS} } }`,
  data: saved,
};

export const deleteCluster = {
  query: `mutation ($id: ID!) { result: clusterDelete(id: $id) { ${USER_ERRORS} } }`,
  data: z.object({ result: z.object({ userErrors }) }),
};

export const listKeys = {
  query: `query ($revoked: Boolean) { apiKeys(revoked: $revoked) { ${API_KEY} } clusters { id name } }`,
  data: z.object({ apiKeys: z.array(apiKey), clusters: z.array(cluster.pick({ id: true, name: true })) }),
};

export const createKey = {
  query: `mutation ($input: ApiKeyInput!) {
    result: apiKeyCreate(input: $input) { apiKey { ${API_KEY} } secret ${USER_ERRORS} } }`,
  data: z.object({
    result: z.object({ apiKey: apiKey.nullable(), secret: z.string().nullable(), userErrors }),
  }),
};

export const revokeKey = {
  query: `mutation ($id: ID!) { result: apiKeyRevoke(id: $id) { ${USER_ERRORS} } }`,
  data: z.object({ result: z.object({ userErrors }) }),
};
