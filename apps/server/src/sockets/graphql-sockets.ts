import type { IncomingMessage, Server as HttpServer } from 'node:http';
import type { Duplex } from 'node:stream';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { GraphQLSchemaHost } from '@nestjs/graphql';
import { Interval } from '@nestjs/schedule';
import { sumBy } from 'es-toolkit';
import { CloseCode, handleProtocols, type Server } from 'graphql-ws';
import { auditTime, type Subscription } from 'rxjs';
import { WebSocketServer, type WebSocket } from 'ws';
import { RelayEndpoint } from '#core/clusters';
import { Authenticator } from '#features/auth';
import { createErrorFormatter, RequestBudget, type Caller } from '#platform/api';
import { Log, Settings } from '#platform/config';
import { mayOpenSocket } from '../cross-origin.js';
import { explainError } from '../explain-error.js';
import { MAX_BODY_BYTES } from '../graphql-body.js';
import { declineUpgrade } from './decline-upgrade.js';
import { Peer } from './peer.js';
import { createProtocol } from './protocol.js';

/** Pings also keep an idle socket open through proxies, which commonly time out after 60 s. */
const PING_MS = 20_000;
/** Changes come in bursts, and one check serves them all. */
const RECHECK_DELAY_MS = 200;
const GOING_AWAY = 1001;
const FOREIGN_ORIGIN = 'That origin is in neither KUBETIDE_PUBLIC_URL nor KUBETIDE_ALLOWED_ORIGINS.';

const isWebSocketUpgrade = ({ url = '', headers }: IncomingMessage): boolean =>
  /^\/graphql\/?(\?|$)/.test(url) && headers.upgrade?.toLowerCase() === 'websocket';

/**
 * Serves GraphQL over WebSockets. Nest's built-in support is not used: it has no limits for unauthenticated clients,
 * prints errors to the console, and waits 30 s for an unresponsive client at shutdown.
 */
@Injectable()
export class GraphqlSockets implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly peers = new Set<Peer>();
  private rechecks?: Subscription;
  private readonly sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_BODY_BYTES,
    handleProtocols,
    verifyClient: ({ req }, answer) => answer(mayOpenSocket(req, this.settings), 403, FOREIGN_ORIGIN),
  });

  constructor(
    private readonly adapterHost: HttpAdapterHost,
    private readonly schemaHost: GraphQLSchemaHost,
    private readonly authenticator: Authenticator,
    private readonly budget: RequestBudget,
    private readonly relays: RelayEndpoint,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    this.rechecks = this.authenticator.changes
      .pipe(auditTime(RECHECK_DELAY_MS))
      .subscribe(() => void this.closeSocketsOfInvalidKeys());
    const formatter = createErrorFormatter(this.log, explainError);
    const protocol = createProtocol(
      this.schemaHost.schema,
      this.authenticator,
      this.peers,
      this.budget,
      formatter,
    );
    const server = this.adapterHost.httpAdapter.getHttpServer() as HttpServer;
    server.on('upgrade', (request: IncomingMessage, connection: Duplex, rest: Buffer) => {
      if (this.relays.handle(request, connection, rest)) return;
      if (!isWebSocketUpgrade(request)) declineUpgrade(server, request, connection, rest);
      else this.sockets.handleUpgrade(request, connection, rest, (ws) => this.serve(protocol, ws, request));
    });
  }

  async onModuleDestroy(): Promise<void> {
    this.rechecks?.unsubscribe();
    this.sockets.close();
    for (const peer of this.peers) peer.close(GOING_AWAY, 'The server is stopping.');
    await Promise.all([...this.peers].map(({ closed }) => closed));
  }

  usage(): { sockets: number; operations: number } {
    const operations = sumBy([...this.peers], ({ session }) => session?.operations() ?? 0);
    return { sockets: this.peers.size, operations };
  }

  @Interval(PING_MS)
  pingPeers(): void {
    for (const peer of this.peers) peer.ping();
  }

  /**
   * Closes the sockets whose key or session has ended, or whose rights have changed. While the database is down, they
   * cannot be checked and stay open.
   */
  @Interval(PING_MS)
  async closeSocketsOfInvalidKeys(): Promise<void> {
    const identities = new Map<string, Promise<Caller | string | null>>();
    for (const peer of this.peers) {
      if (!peer.session) continue;
      const { credential } = peer.session;
      const id = JSON.stringify(credential);
      const lookup = identities.get(id) ?? this.authenticator.identify(credential).catch(() => null);
      identities.set(id, lookup);
      const identity = await lookup;
      if (identity) peer.closeUnlessSame(identity);
    }
  }

  private serve(protocol: Server<Peer>, socket: WebSocket, upgrade: IncomingMessage): void {
    const peer = new Peer(socket, upgrade);
    const fail = (error: unknown): void => {
      this.log.error({ err: error }, 'A WebSocket failed');
      peer.close(CloseCode.InternalServerError, "Internal error. The server's log has the cause.");
    };
    // The first message carries the key, which is checked asynchronously, so later messages wait for it.
    let firstMessage: Promise<void> | undefined;
    const endOperations = protocol.opened(
      {
        protocol: socket.protocol,
        send: peer.send,
        close: peer.close,
        onMessage: (handle) =>
          socket.on('message', (message: Buffer) => {
            const handleMessage = () => {
              peer.messageBytes = message.length;
              return socket.readyState === socket.OPEN ? handle(message.toString()) : undefined;
            };
            const handled = (firstMessage ?? Promise.resolve()).then(handleMessage).catch(fail);
            firstMessage ??= handled;
          }),
      },
      peer,
    );
    this.peers.add(peer);
    socket.once('close', () => {
      this.peers.delete(peer);
      endOperations().catch(fail);
    });
  }
}
