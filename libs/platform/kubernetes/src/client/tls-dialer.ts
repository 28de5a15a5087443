import type { Socket } from 'node:net';
import { connect, type ConnectionOptions, type SecureContext, type TLSSocket } from 'node:tls';
import { lookupAllowed } from './refused-address.js';
import { isUntrustedCertificate } from './transport-error.js';

/** How long a connection is idle before TCP probes it. NATs and load balancers drop one after a minute or more. */
export const TCP_KEEP_ALIVE_MS = 15_000;
/** Node's default of 250 ms abandons the first address of a server that is merely far away. */
export const NEXT_ADDRESS_AFTER_MS = 1000;

export interface Address {
  host: string;
  port: number;
}

/** Another route than a direct connection, such as through a proxy. */
export interface Tunnel {
  open: (address: Address, signal: AbortSignal) => Promise<Socket>;
  /** Words that name the route in a message, with a leading space. */
  description: string;
}

/** Returns a URL's host, without the brackets of an IPv6 address, and its port. */
export const addressOf = ({ protocol, hostname, port }: URL): Address => ({
  host: hostname.replace(/^\[|\]$/g, ''),
  port: Number(port) || (protocol === 'http:' || protocol === 'ws:' ? 80 : 443),
});

/** Opens TLS connections to one server. Each resumes the session of an earlier one, if the server allows it. */
export class TlsDialer {
  private contextIndex = 0;
  private session: Buffer | undefined;

  /**
   * When one of the `contexts` does not trust the server, new connections use the next.
   * `rejectUnauthorized` must be stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
   */
  constructor(
    readonly server: URL,
    readonly contexts: readonly SecureContext[],
    private readonly tls: ConnectionOptions & { rejectUnauthorized: boolean },
    readonly tunnel?: Tunnel,
  ) {}

  /** Resolves when the server has been verified. The signal destroys the socket, before or after that. */
  async dial(signal: AbortSignal): Promise<TLSSocket> {
    const address = addressOf(this.server);
    const index = this.contextIndex;
    const options = {
      ...address,
      ...this.tls,
      socket: await this.tunnel?.open(address, signal),
      secureContext: this.contexts[index],
      session: this.session,
      lookup: lookupAllowed,
      autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
      signal,
    };
    const socket = connect(options);
    socket.once('connect', () => socket.setNoDelay().setKeepAlive(true, TCP_KEEP_ALIVE_MS));
    socket.on('session', (session) => (this.session = session));
    return new Promise((resolve, reject) => {
      socket.once('secureConnect', () => resolve(socket));
      socket.on('error', (error: Error) => {
        if (!socket.authorized) this.session = undefined;
        if (isUntrustedCertificate(error)) this.contextIndex = (index + 1) % this.contexts.length;
        reject(error);
      });
    });
  }
}
