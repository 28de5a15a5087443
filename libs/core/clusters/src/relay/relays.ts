import { EventEmitter, once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { ClientHttp2Session } from 'node:http2';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import pLimit from 'p-limit';
import { merge, type Subscription } from 'rxjs';
import { Any, Repository } from 'typeorm';
import type { WebSocket } from 'ws';
import type { SourceName } from '#platform/common';
import { Clock, Log } from '#platform/config';
import { Deadline, type Connection } from '#platform/kubernetes';
import { Broadcast, Membership } from '#platform/replicas';
import { ClusterEntity } from '../cluster.entity.js';
import { RelayLink } from './relay-link.js';
import { noRelayError, wrongClusterError } from './relay-problems.js';

/** A rollout has two pods. The limit keeps one token from using up the server's memory. */
const MAX_LINKS = 4;
/** A request waits this long for a relay that has just gone, or that has yet to find this new replica. */
const RECONNECT_WAIT_MS = 2000;
const EXPECT_RELAY_FOR_MS = 15_000;
/** Only messages use it, since the relay knows the real address. */
const API_SERVER = 'https://kubernetes.default.svc';

/** The connections that relays have opened to this replica. */
@Injectable()
export class Relays {
  /** By cluster id, oldest first. */
  private readonly links = new Map<number, RelayLink[]>();
  private readonly recordedUids = new Map<number, string | null>();
  /** When each cluster lost its last connection, on the monotonic clock. */
  private readonly lostAt = new Map<number, number>();
  private readonly startedAt = performance.now();
  private readonly arrivals = new EventEmitter().setMaxListeners(0);
  private readonly oneAtATime = pLimit(1);
  private readonly changes: Subscription;
  private hasHadLinks = false;

  constructor(
    @InjectRepository(ClusterEntity) private readonly rows: Repository<ClusterEntity>,
    private readonly membership: Membership,
    private readonly broadcast: Broadcast,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    // The heartbeat makes up for a broadcast that is lost.
    this.changes = merge(broadcast.of('cluster-changed'), membership.heartbeats).subscribe(() => this.sync());
  }

  /** Closes every connection, which the HTTP server would otherwise wait for. */
  closeAll(): void {
    this.changes.unsubscribe();
    for (const link of [...this.links.values()].flat()) link.close();
  }

  /** Takes over the socket of a relay whose token has been checked. */
  add({ id, name, uid, relayTokenHash }: ClusterEntity, socket: WebSocket, request: IncomingMessage): void {
    const link = new RelayLink(socket, request, relayTokenHash ?? '', () => {
      const others = this.links.get(id)?.filter((each) => each !== link) ?? [];
      if (others.length > 0) this.links.set(id, others);
      else this.links.delete(id);
      this.lostAt.set(id, performance.now());
      this.log.info({ cluster: name }, 'A relay disconnected');
      this.sync();
    });
    const links = [...(this.links.get(id) ?? []), link];
    this.links.set(id, links);
    for (const oldest of links.slice(0, -MAX_LINKS)) oldest.close();
    this.recordedUids.set(id, uid);
    this.hasHadLinks = true;
    this.log.info({ cluster: name, address: request.socket.remoteAddress }, 'A relay connected');
    this.arrivals.emit(String(id));
    this.sync();
  }

  connectionTo(id: number): Connection {
    return { server: API_SERVER, relay: () => this.session(id) };
  }

  /** The only source that the cluster's relay serves, if it is limited to one. */
  sourceOf(id: number): SourceName | undefined {
    return this.linkOf(id)?.source;
  }

  /** For each cluster id, the live replicas that its relay is connected to. */
  async replicasByCluster(): Promise<Map<number, string[]>> {
    const rows = await this.rows.query<{ id: number; names: string[] }[]>(
      `SELECT id, array_agg(name) AS names FROM replica, unnest(relayed_clusters) AS id
       WHERE alive_until > now() GROUP BY id`,
    );
    return new Map(rows.map(({ id, names }) => [id, names]));
  }

  /** Returns the oldest connection, which is the one that has the watches. A relay in another cluster is never used. */
  private linkOf(id: number): RelayLink | undefined {
    const recorded = this.recordedUids.get(id);
    return this.links
      .get(id)
      ?.find(({ isOpen, clusterUid }) => isOpen && (!recorded || !clusterUid || clusterUid === recorded));
  }

  private async session(id: number): Promise<ClientHttp2Session> {
    const isExpected = performance.now() - (this.lostAt.get(id) ?? this.startedAt) < EXPECT_RELAY_FOR_MS;
    if (!this.links.get(id)?.some(({ isOpen }) => isOpen) && isExpected) {
      const deadline = new Deadline(RECONNECT_WAIT_MS, '');
      await once(this.arrivals, String(id), { signal: deadline.signal }).catch(() => undefined);
      deadline.release();
    }
    return this.linkOf(id)?.session ?? this.sessionAfterReading(id);
  }

  /** Reads the cluster again, since it may just have been accepted as rebuilt, and otherwise explains the failure. */
  private async sessionAfterReading(id: number): Promise<ClientHttp2Session> {
    const [row, replicas] = await Promise.all([this.rows.findOneBy({ id }), this.replicasByCluster()]).catch(
      () => [undefined, undefined],
    );
    if (row) this.recordedUids.set(id, row.uid);
    const link = this.linkOf(id);
    if (link) return link.session;
    if (this.links.get(id)?.some(({ isOpen }) => isOpen)) throw wrongClusterError();
    throw noRelayError(row, replicas?.get(id)?.some((name) => name !== this.membership.name) ?? false);
  }

  private sync(): void {
    // A run that is still queued will see every change made so far.
    if (!this.hasHadLinks || this.changes.closed || this.oneAtATime.pendingCount > 0) return;
    this.oneAtATime(async () => {
      await this.checkTokens();
      await this.publish();
    }).catch((error: unknown) => this.log.debug({ err: error }, "Cannot record the relays' connections"));
  }

  /** Closes the connections whose token was replaced or revoked, and records a cluster's first connection. */
  private async checkTokens(): Promise<void> {
    const checked = [...this.links];
    const rows = await this.rows.find({
      select: { id: true, uid: true, relayTokenHash: true, relayFirstConnectedAt: true },
      where: { id: Any(checked.map(([id]) => id)) },
    });
    const byId = new Map(rows.map((row) => [row.id, row]));
    for (const [id, links] of checked) {
      const row = byId.get(id);
      this.recordedUids.set(id, row?.uid ?? null);
      for (const link of links) if (link.tokenHash !== row?.relayTokenHash) link.close();
    }
    for (const { id, relayFirstConnectedAt } of rows) {
      if (relayFirstConnectedAt || !this.linkOf(id)) continue;
      // The lease must find this replica before collection begins.
      await this.publish();
      await this.rows.update(id, { relayFirstConnectedAt: new Date(this.clock.now()) });
      this.broadcast.send('cluster-changed', id);
    }
  }

  /** Tells the other replicas which clusters this one can read, and tells the relays which replicas there are. */
  private async publish(): Promise<void> {
    const ids = [...this.links.keys()].filter((id) => this.linkOf(id)).sort((a, b) => a - b);
    const [, changed] = await this.rows.query<[unknown, number]>(
      'UPDATE replica SET relayed_clusters = $2 WHERE name = $1 AND relayed_clusters <> $2',
      [this.membership.name, ids],
    );
    if (changed > 0) this.broadcast.send('leases-changed');
    const replicas = await this.rows.query<{ name: string }[]>(
      'SELECT name FROM replica WHERE alive_until > now() ORDER BY name',
    );
    for (const link of [...this.links.values()].flat()) link.announce(replicas.map(({ name }) => name));
  }
}
