import type { IncomingMessage } from 'node:http';
import { CloseCode } from 'graphql-ws';
import type { WebSocket } from 'ws';

/** What a client may take, in time and bytes, before it has shown the key. */
const STRANGER_MS = 5000;
const STRANGER_BYTES = 16 * 1024;
/** A subscription waits for each event to be sent, so only replies to a client that asks and never reads get here. */
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;
/** How long a client has to answer a close frame. */
const CLOSING_MS = 1000;

export interface Admission {
  /** As it was given, to be checked again. */
  authorization: string | undefined;
  keyId: number | null;
  operations: () => number;
  isRunning: (id: string) => boolean;
}

/** One client's WebSocket, and the bounds on what it can cost. */
export class Peer {
  /** Null until it has shown a key. */
  admission: Admission | null = null;
  readonly closed: Promise<void>;
  /** The size of the message that is being handled. */
  messageBytes = 0;
  /** By id, the size of the message that started each operation. */
  private readonly operationSizes = new Map<string, number>();
  private readonly strangerTimer: NodeJS.Timeout;
  private strangerBytes = 0;
  private answeredPing = true;

  constructor(
    private readonly socket: WebSocket,
    readonly upgrade: IncomingMessage,
  ) {
    this.strangerTimer = setTimeout(
      () => this.close(CloseCode.ConnectionInitialisationTimeout, 'Connection initialisation timeout'),
      STRANGER_MS,
    );
    // The cap that ws has on a message cannot be raised later, so a stranger's is kept on the connection.
    upgrade.socket.on('data', this.countStrangerBytes);
    socket.on('pong', () => (this.answeredPing = true));
    // A broken frame or an oversized message; ws closes the socket with the code for it.
    socket.on('error', () => this.terminateSoon());
    this.closed = new Promise((resolve) => socket.once('close', () => resolve()));
    socket.once('close', () => clearTimeout(this.strangerTimer));
  }

  admit(admission: Admission): void {
    this.admission = admission;
    clearTimeout(this.strangerTimer);
    this.upgrade.socket.off('data', this.countStrangerBytes);
  }

  noteOperation(id: string): void {
    this.operationSizes.set(id, this.messageBytes);
  }

  /** The size of the messages whose operations are still waiting or running. */
  operationBytes(): number {
    let total = 0;
    for (const [id, bytes] of this.operationSizes) {
      if (this.admission?.isRunning(id)) total += bytes;
      else this.operationSizes.delete(id);
    }
    return total;
  }

  /** Resolves when the system has taken the message, or never will. That is a subscription's back-pressure. */
  readonly send = (message: string): Promise<void> => {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    return new Promise((resolve) => this.socket.send(message, () => resolve()));
  };

  readonly close = (code?: number, reason?: string): void => {
    this.socket.close(code, reason);
    this.terminateSoon();
  };

  /** Drops a client that has not answered the ping before. */
  ping(): void {
    if (this.answeredPing) this.socket.ping();
    else this.socket.terminate();
    this.answeredPing = false;
  }

  private terminateSoon(): void {
    setTimeout(() => this.socket.terminate(), CLOSING_MS).unref();
  }

  private readonly countStrangerBytes = (chunk: Buffer): void => {
    this.strangerBytes += chunk.length;
    if (this.strangerBytes > STRANGER_BYTES) this.socket.terminate();
  };
}
