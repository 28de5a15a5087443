import { ConnectionPool } from './connection-pool.js';
import { prepareCredentials, tunnelTo, type Connection } from './connection.js';
import { ErrorWithRemedy } from './kube-error.js';
import { kubeletCa, kubeletTlsOptions } from './kubelet-trust.js';
import { TlsDialer } from './tls-dialer.js';

/** Opens a pool to the kubelet of the named node. */
export type KubeletPools = (node: string, url: URL) => ConnectionPool;

/** All of a cluster's kubelet pools share their TLS contexts, since the CA can be a bundle with one entry per node. */
export function kubeletPools(connection: Connection): KubeletPools {
  const ca = kubeletCa(connection);
  let credentials: ReturnType<typeof prepareCredentials> | undefined;
  return (node, url) => {
    if (ca instanceof ErrorWithRemedy) throw ca;
    credentials ??= prepareCredentials({ ...connection, certificateAuthority: ca });
    const { contexts, headers } = credentials;
    return new ConnectionPool(
      new TlsDialer(url, contexts, kubeletTlsOptions(node, url), tunnelTo(url, connection)),
      headers,
    );
  };
}
