import type { SecureContext } from 'node:tls';
import { serverNameOptions, trustContexts } from '#platform/common';
import { ConnectionPool, type RequestHeaders } from './connection-pool.js';
import { TlsDialer } from './tls-dialer.js';

/** The address of an API server, and the credentials and TLS settings for it. */
export interface Connection {
  /** A normalized https URL without a trailing slash. It may have a path. */
  server: string;
  token?: string;
  /** PEM, like the client certificate and key. Without it, Node's default CAs are trusted. */
  certificateAuthority?: string;
  clientCertificate?: string;
  clientKey?: string;
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
  /** PEM. It is trusted for kubelets instead of `certificateAuthority`, and never for the API server. */
  kubeletCertificateAuthority?: string;
  /** Returns the current token and CA, if they rotate. It is called before each request. */
  latest?: () => Pick<Connection, 'token' | 'certificateAuthority'>;
}

/** Turns the CA and the client certificate into TLS contexts, and the token into headers. */
export function prepareCredentials({
  token,
  certificateAuthority,
  clientCertificate,
  clientKey,
}: Connection): {
  contexts: SecureContext[];
  headers: RequestHeaders;
} {
  const identity = { cert: clientCertificate || undefined, key: clientKey || undefined };
  return {
    contexts: trustContexts(certificateAuthority || undefined, identity),
    headers: token ? { Authorization: `Bearer ${token}` } : {},
  };
}

export function createPool(connection: Connection): ConnectionPool {
  const { contexts, headers } = prepareCredentials(connection);
  const server = new URL(connection.server);
  const dialer = new TlsDialer(server, contexts, {
    rejectUnauthorized: connection.insecureSkipTlsVerify !== true,
    ...serverNameOptions(connection.tlsServerName || server.hostname),
  });
  return new ConnectionPool(dialer, headers);
}
