import type { Repository } from 'typeorm';
import { parseId, type InputErrors } from '#platform/api';
import type { CredentialCipher } from '#platform/secrets';
import type { ClusterEntity } from './cluster.entity.js';
import { AuthenticationKind, authenticationKind, credentialsExpiry } from './credentials.js';
import type { FileConnection } from './file-connection/file-connection.js';
import type { ConnectionSetup, StoredSetup } from './input/merge-connection.js';
import { isOwnCluster } from './own-cluster/own-cluster.js';
import { isRelayed, WITHOUT_RELAY } from './relay/relay-setup.js';

/** Finds the row that the `id` argument names. If there is none, adds an error and returns null. */
export async function findRow(
  rows: Repository<ClusterEntity>,
  idArgument: string,
  errors: InputErrors,
): Promise<ClusterEntity | null> {
  const id = parseId(idArgument);
  const row = id === null ? null : await rows.findOneBy({ id });
  if (!row) errors.at('id').addNotFound('cluster');
  return row;
}

/** Reads the connection from a row, and decrypts its credentials. A cluster with a relay has no stored connection. */
export function setupOfRow(row: ClusterEntity, cipher: CredentialCipher): StoredSetup | null {
  if (isRelayed(row)) return null;
  const {
    server,
    certificateAuthority,
    tlsServerName,
    insecureSkipTlsVerify,
    kubeletCertificateAuthority,
    proxyUrl,
    source,
  } = row;
  return {
    endpoint: {
      server,
      certificateAuthority,
      tlsServerName,
      insecureSkipTlsVerify,
      kubeletCertificateAuthority,
      proxyUrl,
    },
    source,
    credentials: cipher.open(row.sealedCredentials, server),
    ...(isOwnCluster(row) && { isOwnCluster: true }),
    ...(row.authentication === AuthenticationKind.FILE && { isFromFile: true }),
  };
}

/** Turns a connection into columns, and encrypts its credentials. */
export function columnsOfSetup({ endpoint, source, credentials }: ConnectionSetup, cipher: CredentialCipher) {
  return {
    ...endpoint,
    ...WITHOUT_RELAY,
    source,
    authentication: authenticationKind(credentials),
    sealedCredentials: cipher.seal(credentials, endpoint.server),
    credentialsExpireAt: credentialsExpiry(credentials),
  } satisfies Partial<ClusterEntity>;
}

/** The endpoint is stored only for display, and any stored credentials are removed. */
export function columnsOfFile({ endpoint, source }: FileConnection) {
  return {
    ...endpoint,
    ...WITHOUT_RELAY,
    source,
    authentication: AuthenticationKind.FILE,
    sealedCredentials: null,
    credentialsExpireAt: null,
  } satisfies Partial<ClusterEntity>;
}
