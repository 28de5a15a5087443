import { Agent, type AgentOptions, type RequestOptions } from 'node:https';
import type { SecureContext, TLSSocket } from 'node:tls';
import { lookupAllowed } from './refused-address.js';
import { isUntrustedCertificate } from './transport-error.js';

/** How long a connection is idle before TCP probes it. NATs and load balancers drop one after a minute or more. */
export const TCP_KEEP_ALIVE_MS = 15_000;
/** Node's default of 250 ms abandons the first address of a server that is merely far away. */
const NEXT_ADDRESS_AFTER_MS = 1000;

/** An HTTPS agent that reuses connections. The Kubernetes client's agent makes a TLS handshake for every request. */
export class KeepAliveAgent extends Agent {
  private contextIndex = 0;

  /**
   * When one of the `contexts` does not trust the server, new connections use the next.
   * `rejectUnauthorized` must be stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
   */
  constructor(
    readonly contexts: readonly SecureContext[],
    tls: AgentOptions & { rejectUnauthorized: boolean },
  ) {
    super({
      keepAlive: true,
      keepAliveMsecs: TCP_KEEP_ALIVE_MS,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
      lookup: lookupAllowed,
      ...tls,
    });
  }

  override createConnection(options: RequestOptions): TLSSocket {
    const index = this.contextIndex;
    const withContext = { ...options, secureContext: this.contexts[index] };
    const socket = super.createConnection(withContext) as TLSSocket;
    // Node turns TCP keep-alive on only when a socket becomes idle, which never happens for a watch or a log stream.
    socket.once('connect', () => socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS));
    socket.once('error', (error) => {
      if (isUntrustedCertificate(error)) this.contextIndex = (index + 1) % this.contexts.length;
    });
    return socket;
  }
}
