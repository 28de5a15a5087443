import { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { MAX_MESSAGE_BYTES } from './protocol.js';

/** Pings also keep the connection open through NATs and load balancers. */
const HEARTBEAT_MS = 4000;
const SILENT_HEARTBEATS_BEFORE_CLOSING = 3;

const SAMPLE_EVERY_BYTES = 251;

/** Half the bytes of a reply that is already compressed are not ASCII. Compressing it again would only cost CPU. */
function hasText(data: Buffer): boolean {
  let ascii = 0;
  for (let index = 0; index < data.length; index += SAMPLE_EVERY_BYTES)
    if (data.readUInt8(index) < 128) ascii++;
  return ascii > (0.6 * data.length) / SAMPLE_EVERY_BYTES;
}

/**
 * The binary messages of a WebSocket as a stream, which is destroyed when the socket closes or goes silent. The stream
 * of the `ws` library would send, and compress, every 9-byte header of HTTP/2 as a message of its own.
 */
export class SocketStream extends Duplex {
  private silentHeartbeats = 0;
  private readonly heartbeat: NodeJS.Timeout;
  private readonly message = Buffer.allocUnsafeSlow(MAX_MESSAGE_BYTES);

  constructor(
    private readonly socket: WebSocket,
    heartbeatMs = HEARTBEAT_MS,
  ) {
    super();
    const heard = (): void => void (this.silentHeartbeats = 0);
    socket.on('ping', heard).on('pong', heard);
    socket.on('message', (data: Buffer, isBinary) => {
      heard();
      if (isBinary && !this.destroyed && !this.push(data)) socket.pause();
    });
    socket.on('error', () => this.destroy()).on('close', () => this.destroy());
    // Beats are counted instead of time, so that a process that was itself stalled does not blame the other end.
    this.heartbeat = setInterval(() => {
      if (this.silentHeartbeats++ < SILENT_HEARTBEATS_BEFORE_CLOSING) socket.ping();
      else this.destroy();
    }, heartbeatMs);
  }

  override _read(): void {
    this.socket.resume();
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    void this.sendAll(chunks).then(done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearInterval(this.heartbeat);
    this.socket.terminate();
    done(error);
  }

  private async sendAll(chunks: { chunk: Buffer }[]): Promise<void> {
    let filled = 0;
    for (const { chunk } of chunks) {
      for (let copied = 0; copied < chunk.length;) {
        const count = chunk.copy(this.message, filled, copied);
        copied += count;
        filled += count;
        if (filled < this.message.length) continue;
        await this.send(filled);
        filled = 0;
      }
    }
    if (filled > 0) await this.send(filled);
  }

  /** A failure to send also closes the socket, which destroys this stream. */
  private send(bytes: number): Promise<void> {
    const data = this.message.subarray(0, bytes);
    return new Promise((resolve) => this.socket.send(data, { compress: hasText(data) }, () => resolve()));
  }
}
