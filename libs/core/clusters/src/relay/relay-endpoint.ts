import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { WebSocketServer } from 'ws';
import { Log } from '#platform/config';
import {
  ALREADY_CONNECTED,
  HANDSHAKE,
  MAX_MESSAGE_BYTES,
  RELAY_PATH,
  RELAY_PROTOCOL,
  relayTokenProblem,
  REPLICA_HEADER,
} from '#platform/kubernetes/light';
import { Membership } from '#platform/replicas';
import { ClusterEntity } from '../cluster.entity.js';
import { relayTokenHash } from './relay-token.js';
import { Relays } from './relays.js';

function refuse(connection: Duplex, status: number): void {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`;
  connection.end(head, () => connection.destroy());
}

/** Accepts the WebSockets of relays. It is the only place that accepts a relay's token. */
@Injectable()
export class RelayEndpoint implements BeforeApplicationShutdown {
  private readonly sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_MESSAGE_BYTES,
    // Requests are small, so only the relay needs to remember what it has compressed.
    perMessageDeflate: { serverNoContextTakeover: true, threshold: Infinity },
    handleProtocols: () => RELAY_PROTOCOL,
  });

  constructor(
    @InjectRepository(ClusterEntity) private readonly rows: Repository<ClusterEntity>,
    private readonly relays: Relays,
    private readonly membership: Membership,
    private readonly log: Log,
  ) {
    this.sockets.on('headers', (headers) => headers.push(`${REPLICA_HEADER}: ${membership.name}`));
  }

  /** Collection has stopped by now, so no round fails for want of its relay. */
  beforeApplicationShutdown(): void {
    this.sockets.close();
    this.relays.closeAll();
  }

  /** Returns false if the upgrade request is not a relay's. */
  handle(request: IncomingMessage, connection: Duplex, rest: Buffer): boolean {
    if (request.url !== RELAY_PATH || request.headers.upgrade?.toLowerCase() !== 'websocket') return false;
    connection.on('error', () => undefined);
    this.admit(request).then(
      (row) => {
        if (typeof row === 'number') refuse(connection, row);
        else
          this.sockets.handleUpgrade(request, connection, rest, (socket) =>
            this.relays.add(row, socket, request),
          );
      },
      (error: unknown) => {
        this.log.debug({ err: error }, "Cannot check a relay's token");
        refuse(connection, 503);
      },
    );
    return true;
  }

  /** Returns the relay's cluster, or the status to refuse it with. */
  private async admit({ headers, headersDistinct }: IncomingMessage): Promise<ClusterEntity | number> {
    const token = /^Bearer (.*)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    const row =
      !relayTokenProblem(token) && (await this.rows.findOneBy({ relayTokenHash: relayTokenHash(token) }));
    if (!row) return 401;
    const listed = (name: string): string[] => headersDistinct[name]?.join().split(/\s*,\s*/) ?? [];
    if (!listed('sec-websocket-protocol').includes(RELAY_PROTOCOL)) return 426;
    return listed(HANDSHAKE.connectedTo).includes(this.membership.name) ? ALREADY_CONNECTED : row;
  }
}
