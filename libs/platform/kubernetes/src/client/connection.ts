import type { RequestOptions } from 'node:https';
import type { SecureContext } from 'node:tls';
import { KubeConfig } from '@kubernetes/client-node';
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

const base64 = (pem: string | undefined) => pem && Buffer.from(pem).toString('base64');

/** Only inline fields are given, so the Kubernetes client has no file to read and no command to run. */
function toKubeConfig(connection: Connection): KubeConfig {
  const name = 'kubetide';
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: [{ name, server: connection.server }],
    users: [
      {
        name,
        token: connection.token,
        certData: base64(connection.clientCertificate),
        keyData: base64(connection.clientKey),
      },
    ],
    contexts: [{ name, cluster: name, user: name }],
    currentContext: name,
  });
  return config;
}

/** Turns the CA and the client certificate into TLS contexts, and the token into headers. */
export async function prepareCredentials(
  connection: Connection,
): Promise<{ contexts: SecureContext[]; headers: RequestHeaders }> {
  const options: RequestOptions & { headers: RequestHeaders } = { headers: {} };
  await toKubeConfig(connection).applyToHTTPSOptions(options);
  const { cert, key, headers } = options;
  return { contexts: trustContexts(connection.certificateAuthority || undefined, { cert, key }), headers };
}

export async function createPool(connection: Connection): Promise<ConnectionPool> {
  const { contexts, headers } = await prepareCredentials(connection);
  const server = new URL(connection.server);
  const dialer = new TlsDialer(server, contexts, {
    rejectUnauthorized: connection.insecureSkipTlsVerify !== true,
    ...serverNameOptions(connection.tlsServerName || server.hostname),
  });
  return new ConnectionPool(dialer, headers);
}
