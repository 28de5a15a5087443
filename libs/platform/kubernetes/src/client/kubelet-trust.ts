import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { serverNameOptions } from '#platform/common';
import { ErrorWithRemedy } from './kube-error.js';
import { holdsPublicCa } from './public-ca.js';

const SET_KUBELET_CA =
  "Set kubeletCertificateAuthority to the CA that signs the kubelets' certificates, usually ca.crt in " +
  "the token's Secret.";

interface TrustSettings {
  kubeletCertificateAuthority?: string;
  certificateAuthority?: string;
  insecureSkipTlsVerify?: boolean;
}

/**
 * Returns the CA that verifies kubelets, or an error if there is none. A node chooses its own address, and anyone can
 * get a public certificate for a name that they own. So only a private CA is trusted, and verification is never
 * skipped, whatever the settings for the API server are.
 */
export function kubeletCa(connection: TrustSettings): string | ErrorWithRemedy {
  const { kubeletCertificateAuthority, certificateAuthority, insecureSkipTlsVerify } = connection;
  if (kubeletCertificateAuthority) return kubeletCertificateAuthority;
  if (certificateAuthority && !holdsPublicCa(certificateAuthority)) return certificateAuthority;
  const reason = insecureSkipTlsVerify
    ? 'insecureSkipTlsVerify applies to the API server only'
    : 'public CAs are not trusted for kubelets';
  return new ErrorWithRemedy('tls', `There is no CA to verify the kubelet with: ${reason}.`, SET_KUBELET_CA);
}

/** The TLS options that verify the named node's kubelet. */
export const kubeletTlsOptions = (
  node: string,
  url: URL,
): ConnectionOptions & { rejectUnauthorized: true } => ({
  ...serverNameOptions(url.hostname),
  rejectUnauthorized: true,
  // A kubelet's self-signed certificate has its node's name, but none of its addresses.
  checkServerIdentity: (host, certificate) =>
    checkServerIdentity(node, certificate) && checkServerIdentity(host, certificate),
});
