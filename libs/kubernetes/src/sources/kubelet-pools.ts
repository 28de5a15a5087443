import { X509Certificate } from 'node:crypto';
import { checkServerIdentity, rootCertificates } from 'node:tls';
import { keepAliveAgent, prepareCredentials, type Connection, type Pool } from '../connection.js';
import { SourceError } from './source.js';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const SET_AUTHORITY =
  "Set kubeletCertificateAuthority to the authority that signs the kubelets' certificates, usually ca.crt in " +
  "the token's Secret.";

const fingerprint = (pem: string): string => new X509Certificate(pem).fingerprint256;
let publicRoots: Set<string> | undefined;

function holdsPublicRoot(bundle: string): boolean {
  const roots = (publicRoots ??= new Set(rootCertificates.map(fingerprint)));
  return bundle.match(CERTIFICATE)?.some((pem) => roots.has(fingerprint(pem))) ?? false;
}

/**
 * A node chooses its own address, and anyone can get a public certificate for a name of theirs. So only an authority
 * of the cluster's own is trusted, and never an unverified peer, whatever holds for the API server.
 */
export function kubeletAuthority(connection: Connection): string | SourceError {
  const { kubeletCertificateAuthority, certificateAuthority, insecureSkipTlsVerify } = connection;
  if (kubeletCertificateAuthority) return kubeletCertificateAuthority;
  if (certificateAuthority && !holdsPublicRoot(certificateAuthority)) return certificateAuthority;
  const reason = insecureSkipTlsVerify
    ? 'insecureSkipTlsVerify applies to the API server only'
    : 'public authorities are not trusted for kubelets';
  return new SourceError(
    'tls',
    `There is no authority to verify the kubelet with: ${reason}.`,
    SET_AUTHORITY,
  );
}

/** Opens a pool to the kubelet of the named node. */
export type KubeletPools = (node: string) => Promise<Pool>;

/** All of a cluster's pools share one TLS context, since the authority can be a bundle with a part for each node. */
export function kubeletPools(connection: Connection): KubeletPools {
  const authority = kubeletAuthority(connection);
  let credentials: ReturnType<typeof prepareCredentials> | undefined;
  return async (node) => {
    if (authority instanceof SourceError) throw authority;
    credentials ??= prepareCredentials({ ...connection, certificateAuthority: authority });
    const { secureContext, headers } = await credentials;
    const agent = keepAliveAgent({
      secureContext,
      rejectUnauthorized: true,
      // A certificate that the kubelet made for itself names its node, and none of its addresses.
      checkServerIdentity: (host, certificate) =>
        checkServerIdentity(node, certificate) && checkServerIdentity(host, certificate),
    });
    return { agent, headers };
  };
}
