import type { OutgoingHttpHeaders } from 'node:http';
import { Agent, type AgentOptions, type RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import {
  checkServerIdentity,
  createSecureContext,
  type ConnectionOptions,
  type SecureContext,
} from 'node:tls';
import { KubeConfig } from '@kubernetes/client-node';
import { lookupAllowed } from './refused-address.js';

export interface Connection {
  /** A normalised https URL without a trailing slash. It may have a path. */
  server: string;
  token?: string;
  /** PEM, as are the client's certificate and key. Without it, Node's own authorities are trusted. */
  certificateAuthority?: string;
  clientCertificate?: string;
  clientKey?: string;
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
  /** PEM. Trusted for kubelets in place of `certificateAuthority`, and never for the API server. */
  kubeletCertificateAuthority?: string;
  /** For a token and an authority that rotate: what they are now. It is asked before each request. */
  latest?: () => Pick<Connection, 'token' | 'certificateAuthority'>;
}

export interface Pool {
  agent: Agent;
  /** The headers that authenticate a request. */
  headers: OutgoingHttpHeaders;
}

const TCP_KEEP_ALIVE_MS = 15_000;
/** Node's 250 ms gives up on the first address of a server that is merely far away. */
const NEXT_ADDRESS_AFTER_MS = 1000;

const base64 = (pem: string | undefined) => pem && Buffer.from(pem).toString('base64');

/** Only inline fields are given, so the Kubernetes client has no file to read and no command to run. */
function toKubeConfig(connection: Connection): KubeConfig {
  const name = 'kubetide';
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: [
      {
        name,
        server: connection.server,
        caData: base64(connection.certificateAuthority),
      },
    ],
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

function expectedName(name: string | undefined): ConnectionOptions {
  if (!name) return {};
  if (!isIP(name)) return { servername: name };
  // TLS has no way to ask for an IP address, but the certificate can still be checked against one.
  return { checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate) };
}

/** The authority and client certificate as a TLS context, and the token as headers. */
export async function prepareCredentials(
  connection: Connection,
): Promise<{ secureContext: SecureContext; headers: OutgoingHttpHeaders }> {
  const options: RequestOptions & { headers: OutgoingHttpHeaders } = { headers: {} };
  await toKubeConfig(connection).applyToHTTPSOptions(options);
  const { ca, cert, key, headers } = options;
  return { secureContext: createSecureContext({ ca, cert, key }), headers };
}

/**
 * The agent that the Kubernetes client supplies would shake hands for every request.
 * `rejectUnauthorized` must be stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
 */
export function keepAliveAgent(tls: AgentOptions & { rejectUnauthorized: boolean }): Agent {
  return new Agent({
    keepAlive: true,
    keepAliveMsecs: TCP_KEEP_ALIVE_MS,
    autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
    lookup: lookupAllowed,
    ...tls,
  });
}

/** Lets the requests under way finish, and keeps none of their connections. */
export function retirePool({ agent }: Pool): void {
  agent.maxFreeSockets = 0;
  dropIdleSockets(agent);
}

export function dropIdleSockets(agent: Agent): void {
  for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
}

export async function createPool(connection: Connection): Promise<Pool> {
  const { secureContext, headers } = await prepareCredentials(connection);
  const agent = keepAliveAgent({
    secureContext,
    rejectUnauthorized: connection.insecureSkipTlsVerify !== true,
    ...expectedName(connection.tlsServerName),
  });
  return { agent, headers };
}
