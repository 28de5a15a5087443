import { sources, type Connection } from '#platform/kubernetes';
import type { Credentials } from './credentials.js';
import type { MetricSource } from './metric-source.js';

/** The part of a connection that is not secret: the API server's address, and how TLS certificates are verified. */
export interface Endpoint {
  server: string;
  certificateAuthority: string | null;
  tlsServerName: string | null;
  insecureSkipTlsVerify: boolean;
  kubeletCertificateAuthority: string | null;
  /** The proxy's URL without its login, or DIRECT. Null means that HTTPS_PROXY applies. */
  proxyUrl: string | null;
}

export function toConnection(endpoint: Endpoint, credentials: Credentials): Connection {
  const { server, certificateAuthority, tlsServerName, insecureSkipTlsVerify, kubeletCertificateAuthority } =
    endpoint;
  return {
    server,
    ...(endpoint.proxyUrl && { proxyUrl: endpoint.proxyUrl }),
    ...credentials,
    // A stored CA is not used while verification is off.
    ...(certificateAuthority && !insecureSkipTlsVerify && { certificateAuthority }),
    ...(tlsServerName && { tlsServerName }),
    insecureSkipTlsVerify,
    ...(kubeletCertificateAuthority && { kubeletCertificateAuthority }),
  };
}

function exposingEndpointChange(before: Endpoint, after: Endpoint): string | null {
  if (after.server !== before.server) return 'the server changes';
  if (after.proxyUrl !== before.proxyUrl) return 'the proxy changes';
  if (after.tlsServerName !== before.tlsServerName) return 'tlsServerName changes';
  if (after.kubeletCertificateAuthority !== before.kubeletCertificateAuthority) {
    return 'kubeletCertificateAuthority changes';
  }
  if (before.insecureSkipTlsVerify) return null;
  if (after.insecureSkipTlsVerify) return 'TLS verification is turned off';
  if (after.certificateAuthority !== before.certificateAuthority) return 'the CA certificate changes';
  return null;
}

/** The settings that determine who receives the credentials. */
interface CredentialRecipients {
  endpoint: Endpoint;
  source: MetricSource;
}

/** Describes a change that could send the stored credentials to someone new. Returns null if there is none. */
export function exposingChange(before: CredentialRecipients, after: CredentialRecipients): string | null {
  if (sources[after.source].sendsCredentialsToNodes && !sources[before.source].sendsCredentialsToNodes) {
    return `the source becomes ${after.source}, which sends them to every node`;
  }
  return exposingEndpointChange(before.endpoint, after.endpoint);
}
