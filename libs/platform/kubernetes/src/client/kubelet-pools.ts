import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { serverNameOptions } from '#platform/common';
import { ConnectionPool } from './connection-pool.js';
import { prepareCredentials, tunnelTo, type Connection } from './connection.js';
import { ErrorWithRemedy } from './kube-error.js';
import { holdsPublicCa } from './public-ca.js';
import { TlsDialer } from './tls-dialer.js';

const SET_KUBELET_CA =
  "Set kubeletCertificateAuthority to the CA that signs the kubelets' certificates, usually ca.crt in " +
  "the token's Secret.";

/**
 * Returns the CA that verifies kubelets, or an error if there is none. A node chooses its own address, and anyone can
 * get a public certificate for a name that they own. So only a private CA is trusted, and verification is never
 * skipped, whatever the settings for the API server are.
 */
export function kubeletCa(connection: Connection): string | ErrorWithRemedy {
  const { kubeletCertificateAuthority, certificateAuthority, insecureSkipTlsVerify } = connection;
  if (kubeletCertificateAuthority) return kubeletCertificateAuthority;
  if (certificateAuthority && !holdsPublicCa(certificateAuthority)) return certificateAuthority;
  const reason = insecureSkipTlsVerify
    ? 'insecureSkipTlsVerify applies to the API server only'
    : 'public CAs are not trusted for kubelets';
  return new ErrorWithRemedy('tls', `There is no CA to verify the kubelet with: ${reason}.`, SET_KUBELET_CA);
}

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
    const tls = {
      ...serverNameOptions(url.hostname),
      rejectUnauthorized: true,
      // A kubelet's self-signed certificate has its node's name, but none of its addresses.
      checkServerIdentity: (host: string, certificate: PeerCertificate) =>
        checkServerIdentity(node, certificate) && checkServerIdentity(host, certificate),
    };
    return new ConnectionPool(new TlsDialer(url, contexts, tls, tunnelTo(url, connection)), headers);
  };
}
