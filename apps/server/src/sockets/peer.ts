import type { IncomingMessage } from 'node:http';
import { isEqual } from 'es-toolkit';
import { CloseCode } from 'graphql-ws';
import type { WebSocket } from 'ws';
import type { Credential } from '#features/auth';
import type { Caller } from '#platform/api';

/** The limits on a client that has not yet sent a valid key. */
const UNAUTHENTICATED_TIMEOUT_MS = 5000;
const MAX_UNAUTHENTICATED_BYTES = 16 * 1024;
/**
 * A subscription waits for each event to be sent, so only a client that sends queries and never reads reaches this
 * limit.
 */
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;
/** How long a client has to answer a close frame. */
const CLOSE_TIMEOUT_MS = 1000;
/** Clients connect again after this close code. */
const SERVICE_RESTART = 1012;

/** The state of an authenticated socket. */
export interface Session {
  /** This is kept so that it can be checked again. */
  credential: Credential;
  caller: Caller;
  operations: () => number;
  isRunning: (id: string) => boolean;
}

/** One client's WebSocket, and the limits on the resources that it can use. */
export class Peer {
  /** This is null until the client has sent a valid key. */
  session: Session | null = null;
  readonly closed: Promise<void>;
  /** The size of the message that is being handled. */
  messageBytes = 0;
  /** The size in bytes of the message that started each operation, by operation id. */
  private readonly operationSizes = new Map<string, number>();
  private readonly authenticationTimer: NodeJS.Timeout;
  private unauthenticatedBytes = 0;
  private answeredPing = true;

  constructor(
    private readonly socket: WebSocket,
    readonly upgrade: IncomingMessage,
  ) {
    this.authenticationTimer = setTimeout(
      () => this.close(CloseCode.ConnectionInitialisationTimeout, 'Connection initialisation timeout'),
      UNAUTHENTICATED_TIMEOUT_MS,
    );
    // ws cannot raise its message size limit after authentication, so the lower limit is enforced on the raw
    // connection.
    upgrade.socket.on('data', this.countUnauthenticatedBytes);
    socket.on('pong', () => (this.answeredPing = true));
    // The error is a malformed frame or an oversized message. ws closes the socket with the matching code.
    socket.on('error', () => this.terminateSoon());
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
    socket.once('close', () => clearTimeout(this.authenticationTimer));
  }

  startSession(session: Session): void {
    this.session = session;
    clearTimeout(this.authenticationTimer);
    this.upgrade.socket.off('data', this.countUnauthenticatedBytes);
  }

  /**
   * Takes the result of checking the credential again. Closes the socket and returns why, unless the caller is the same
   * as before, because running subscriptions keep the rights that they started with.
   */
  closeUnlessSame(identity: Caller | string): string | null {
    if (isEqual(identity, this.session?.caller)) return null;
    const isRefused = typeof identity === 'string';
    const reason = isRefused ? identity : 'Your permissions have changed. Connect again.';
    this.close(isRefused ? CloseCode.Forbidden : SERVICE_RESTART, reason);
    return reason;
  }

  recordOperation(id: string): void {
    this.operationSizes.set(id, this.messageBytes);
  }

  /** The size of the messages whose operations are still waiting or running. */
  operationBytes(): number {
    let total = 0;
    for (const [id, bytes] of this.operationSizes) {
      if (this.session?.isRunning(id)) total += bytes;
      else this.operationSizes.delete(id);
    }
    return total;
  }

  /** Resolves when the message has been written to the socket, or has failed. This gives subscriptions backpressure. */
  readonly send = (message: string): Promise<void> => {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    return new Promise((resolve) => this.socket.send(message, () => resolve()));
  };

  readonly close = (code?: number, reason?: string): void => {
    this.socket.close(code, reason);
    this.terminateSoon();
  };

  /** Sends a ping, or disconnects the client if it has not answered the previous one. */
  ping(): void {
    if (this.answeredPing) this.socket.ping();
    else this.socket.terminate();
    this.answeredPing = false;
  }

  private terminateSoon(): void {
    setTimeout(() => this.socket.terminate(), CLOSE_TIMEOUT_MS).unref();
  }

  private readonly countUnauthenticatedBytes = (chunk: Buffer): void => {
    this.unauthenticatedBytes += chunk.length;
    if (this.unauthenticatedBytes > MAX_UNAUTHENTICATED_BYTES) this.socket.terminate();
  };
}
