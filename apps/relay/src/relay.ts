import { createServer } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import { parseJson } from '#platform/common';
import { Backoff, HANDSHAKE, MAX_SESSION_MEGABYTES, SocketStream } from '#platform/kubernetes/light';
import { dial } from './dial.js';
import { Forwarder } from './forward.js';
import { LocalCluster } from './local-cluster.js';
import type { RelayLog } from './relay-log.js';
import type { RelaySettings } from './settings.js';

/** The longest wait is below the shortest interval, so a server that comes back waits less than a round for its relay. */
const BACKOFF = { initialMs: 100, maxMs: 7000 };
/** A connection that ends sooner than this does not reset the backoff. */
const STABLE_AFTER_MS = 10_000;
const UID_TIMEOUT_MS = 3000;
/** A round reads up to 256 nodes at once, besides watches and followed logs. */
const MAX_STREAMS = 2048;

interface ReplicaConnection {
  stream: SocketStream;
  /** The replicas that exist, as this one last said. */
  replicas: string[];
}

/** Stays connected to every replica of the server, and answers their requests. */
export class Relay {
  private readonly connections = new Map<string, ReplicaConnection>();
  private readonly backoff = new Backoff(BACKOFF);
  private readonly stopping = new AbortController();
  /** Aborted when a connection ends or the replicas change. */
  private change = new AbortController();
  private readonly http2 = createServer({
    maxSessionMemory: MAX_SESSION_MEGABYTES,
    settings: { maxConcurrentStreams: MAX_STREAMS },
  });
  private readonly cluster: LocalCluster;
  private readonly dialing: Promise<void>;
  private uid: string | null = null;
  private lastFailure = '';

  constructor(
    private readonly settings: RelaySettings,
    private readonly log: RelayLog,
    onPassed: (bytes: number) => void = () => undefined,
  ) {
    this.cluster = new LocalCluster(settings);
    const forwarder = new Forwarder(this.cluster, settings, log, onPassed);
    this.http2.on('stream', (stream, headers) => void forwarder.forward(stream, headers));
    this.dialing = this.keepDialing();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.change.abort();
    await this.dialing;
    for (const { stream } of this.connections.values()) stream.destroy();
    this.cluster.close();
  }

  private get lacksReplica(): boolean {
    const replicas = [...this.connections.values()].flatMap((connection) => connection.replicas);
    return this.connections.size === 0 || replicas.some((name) => !this.connections.has(name));
  }

  /** A load balancer chooses the replica, so the only way to reach all of them is to keep dialing. */
  private async keepDialing(): Promise<void> {
    while (!this.stopping.signal.aborted) {
      const { signal } = (this.change = new AbortController());
      if (this.lacksReplica) await this.dialOnce();
      await sleep(this.lacksReplica ? this.backoff.nextMs() : BACKOFF.maxMs, null, { signal }).catch(
        () => null,
      );
      // Even a server that accepts every connection and drops it at once is dialed at a limited rate.
      if (signal.aborted && this.connections.size === 0)
        await sleep(this.backoff.nextMs(), null, { signal: this.stopping.signal }).catch(() => null);
    }
  }

  private async dialOnce(): Promise<void> {
    try {
      // The relay connects even if the API server is down, so that the server can show why.
      this.uid ??= await this.cluster.uid(AbortSignal.timeout(UID_TIMEOUT_MS));
      const headers = {
        [HANDSHAKE.connectedTo]: [...this.connections.keys()].join(),
        [HANDSHAKE.clusterUid]: this.uid ?? '',
        [HANDSHAKE.source]: this.settings.source ?? '',
      };
      await dial(this.settings, headers, this.stopping.signal, (socket, replica) =>
        this.serve(socket, replica),
      );
      this.lastFailure = '';
    } catch (error) {
      const { message, code = '' } = error as NodeJS.ErrnoException;
      const cause = message || code;
      if (cause !== this.lastFailure && !this.stopping.signal.aborted)
        this.log.warn(
          { url: this.settings.url, cause },
          'Cannot connect to the server, and will keep trying',
        );
      this.lastFailure = cause;
    }
  }

  private serve(socket: WebSocket, replica: string): void {
    const connection: ReplicaConnection = { stream: new SocketStream(socket), replicas: [] };
    const openedAt = performance.now();
    this.connections.get(replica)?.stream.destroy();
    this.connections.set(replica, connection);
    this.log.info({ replica }, 'Connected to the server');

    // A text message lists the server's replicas.
    socket.on('message', (data: Buffer, isBinary) => {
      const names = isBinary ? null : parseJson(data.toString());
      if (!Array.isArray(names)) return;
      connection.replicas = names.map(String);
      if (this.lacksReplica || performance.now() - openedAt > STABLE_AFTER_MS) this.backoff.reset();
      this.change.abort();
    });
    connection.stream.on('close', () => {
      if (this.connections.get(replica) === connection) this.connections.delete(replica);
      if (performance.now() - openedAt > STABLE_AFTER_MS) this.backoff.reset();
      if (!this.stopping.signal.aborted) this.log.warn({ replica }, 'Lost the connection to the server');
      this.change.abort();
    });
    this.http2.emit('connection', connection.stream);
  }
}
