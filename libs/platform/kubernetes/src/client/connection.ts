import type { SecureContext } from 'node:tls';
import { serverNameOptions, trustContexts } from '#platform/common';
import { chooseProxy, throughProxy } from '../proxy/choose-proxy.js';
import { openTunnel } from '../proxy/tunnel.js';
import { RelayPool, type RelaySession } from '../relay/relay-pool.js';
import { ConnectionPool, type Pool, type RequestHeaders } from './connection-pool.js';
import { TlsDialer, type Tunnel } from './tls-dialer.js';

/** The address of an API server, and the credentials and TLS settings for it. */
export interface Connection {
  /** A normalized https URL without a trailing slash. It may have a path. */
  server: string;
  /** If it is set, requests go through the cluster's relay, and `server` only names the API server in messages. */
  relay?: RelaySession;
  token?: string;
  /** PEM, like the client certificate and key. Without it, Node's default CAs are trusted. */
  certificateAuthority?: string;
  clientCertificate?: string;
  clientKey?: string;
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
  /** PEM. It is trusted for kubelets instead of `certificateAuthority`, and never for the API server. */
  kubeletCertificateAuthority?: string;
  /** A proxy's URL, which may hold a password, or DIRECT. Without it, HTTPS_PROXY and NO_PROXY apply. */
  proxyUrl?: string;
  /** More headers for each request, such as those for impersonation. */
  headers?: RequestHeaders;
  /** If set, it supplies all of the other settings but `server`. */
  renewal?: Renewal;
  /** Returns the current token and CA, if they rotate. It is called before each request. */
  latest?: () => Pick<Connection, 'token' | 'certificateAuthority'>;
}

/** Supplies a connection whose credentials expire. */
export interface Renewal {
  /** It is called before each request, and returns the same object until something changes. Rejects with a KubeError. */
  current: () => Promise<Connection>;
  /** Reports that the server answered 401 to these credentials. Returns whether `current` may now have others. */
  refused: (connection: Connection) => boolean;
}

/** Returns the tunnel to the API server or to one of its kubelets, or undefined for a direct connection. */
export function tunnelTo(target: URL, { server, proxyUrl }: Connection): Tunnel | undefined {
  // NO_PROXY seldom lists the nodes of a cluster whose API server it lists.
  const proxy = chooseProxy(new URL(server), proxyUrl) && chooseProxy(target, proxyUrl);
  if (!proxy) return undefined;
  return { open: (address, signal) => openTunnel(proxy, address, signal), description: throughProxy(proxy) };
}

/** Turns the CA and the client certificate into TLS contexts, and the token into headers. */
export function prepareCredentials({
  token,
  certificateAuthority,
  clientCertificate,
  clientKey,
  headers,
}: Connection): {
  contexts: SecureContext[];
  headers: RequestHeaders;
} {
  const identity = { cert: clientCertificate || undefined, key: clientKey || undefined };
  return {
    contexts: trustContexts(certificateAuthority || undefined, identity),
    headers: { ...headers, ...(token && { Authorization: `Bearer ${token}` }) },
  };
}

export function createPool(connection: Connection): Pool {
  if (connection.relay) return new RelayPool(connection.relay);
  const { contexts, headers } = prepareCredentials(connection);
  const server = new URL(connection.server);
  const tls = {
    rejectUnauthorized: connection.insecureSkipTlsVerify !== true,
    ...serverNameOptions(connection.tlsServerName || server.hostname),
  };
  return new ConnectionPool(new TlsDialer(server, contexts, tls, tunnelTo(server, connection)), headers);
}
