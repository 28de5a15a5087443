import type { IncomingMessage } from 'node:http';
import { connect, type ClientHttp2Session } from 'node:http2';
import type { WebSocket } from 'ws';
import { SOURCE_NAMES, type SourceName } from '#platform/common';
import {
  CONNECTION_WINDOW_BYTES,
  HANDSHAKE,
  MAX_SESSION_MEGABYTES,
  SocketStream,
  STREAM_WINDOW_BYTES,
} from '#platform/kubernetes/light';

/** One relay's connection to this replica. */
export class RelayLink {
  readonly session: ClientHttp2Session;
  /** The UID of kube-system in the relay's cluster, or '' if the relay could not read it. */
  readonly clusterUid: string;
  /** The only source that the relay serves, if it is limited to one. */
  readonly source: SourceName | undefined;
  private readonly stream: SocketStream;
  private announced = '';

  constructor(
    private readonly socket: WebSocket,
    { headers }: IncomingMessage,
    readonly tokenHash: string,
    onClose: () => void,
  ) {
    this.clusterUid = String(headers[HANDSHAKE.clusterUid] ?? '');
    this.source = SOURCE_NAMES.find((name) => name === headers[HANDSHAKE.source]);
    this.stream = new SocketStream(socket).on('close', onClose);
    this.session = connect('http://relay', {
      createConnection: () => this.stream,
      maxSessionMemory: MAX_SESSION_MEGABYTES,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES },
    });
    this.session.on('connect', () => this.isOpen && this.session.setLocalWindowSize(CONNECTION_WINDOW_BYTES));
    for (const event of ['error', 'goaway', 'close']) this.session.on(event, () => this.close());
  }

  get isOpen(): boolean {
    return !this.stream.destroyed && !this.session.destroyed;
  }

  /** Tells the relay which replicas it must connect to, if that has changed. */
  announce(replicas: readonly string[]): void {
    const text = JSON.stringify(replicas);
    if (text !== this.announced) this.socket.send((this.announced = text));
  }

  close(): void {
    this.stream.destroy();
  }
}
