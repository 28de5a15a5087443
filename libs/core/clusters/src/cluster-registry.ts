import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import type { Observable } from 'rxjs';
import { IsNull, Not, QueryFailedError, Repository } from 'typeorm';
import { isId, nameKey, nameProblem, parseId, normalizeName, type Scope } from '#platform/api';
import { hasPriorityWork } from '#platform/common';
import {
  entityColumns,
  noteSnapshot,
  readPrepared,
  readSnapshotAhead,
  recentSnapshot,
  snapshotArrival,
  SNAPSHOT_SQL,
} from '#platform/database';
import { matchesSelector, type Connection, type LabelSelector } from '#platform/kubernetes';
import { CredentialCipher } from '#platform/secrets';
import { ClusterChanges } from './cluster-changes.js';
import { ClusterEntity } from './cluster.entity.js';
import { withinScope, toCluster, type Cluster } from './cluster.js';
import { CredentialsError, UNREADABLE_CREDENTIALS } from './credentials-error.js';
import { AuthenticationKind } from './credentials.js';
import { toConnection } from './endpoint.js';
import { FileConnections } from './file-connection/file-connections.js';
import { identityProblem } from './identity.js';
import { isOwnCluster, OwnCluster } from './own-cluster/own-cluster.js';
import { isRelayed } from './relay/relay-setup.js';
import { Relays } from './relay/relays.js';

const UNIQUE_VIOLATION = '23505';

const isUniqueViolation = (error: unknown): boolean =>
  error instanceof QueryFailedError && 'code' in error && error.code === UNIQUE_VIOLATION;

/** Whether a lookup must see every commit until now, or only those that its request's snapshot has. */
type Freshness = 'now' | 'request';

/** Looks up registered clusters for the other libraries. */
@Injectable()
export class ClusterRegistry {
  /** Emits a cluster's id after any replica has created, updated or deleted it. One change may be emitted twice. */
  readonly changes: Observable<number>;
  private readonly select: string;
  /** The results of the lookups that saw the latest snapshot. */
  private recent: { snapshot: string; rows: Map<string, readonly ClusterEntity[]> } | undefined;

  constructor(
    @InjectRepository(ClusterEntity) private readonly rows: Repository<ClusterEntity>,
    private readonly cipher: CredentialCipher,
    private readonly clusterChanges: ClusterChanges,
    private readonly own: OwnCluster,
    private readonly files: FileConnections,
    private readonly relays: Relays,
  ) {
    this.changes = clusterChanges.ids;
    this.select = `SELECT ${entityColumns(rows.manager.dataSource, ClusterEntity)}, ${SNAPSHOT_SQL} AS snapshot FROM cluster`;
  }

  /**
   * Prepares for the current request's first lookup, which the snapshot alone can answer if nothing was committed. That
   * is never so on Citus, and rarely during a round.
   */
  expectLookup(): void {
    if (this.recent && !hasPriorityWork()) readSnapshotAhead(this.rows.manager.dataSource);
  }

  /** Lists the clusters in name order, including paused ones. */
  async list(selector?: LabelSelector, freshness?: Freshness): Promise<Cluster[]> {
    const rows = await this.findRows(freshness);
    return rows
      .filter(({ labels }) => !selector || matchesSelector(selector, labels))
      .sort((a, b) => (a.nameKey < b.nameKey ? -1 : 1))
      .map(toCluster);
  }

  /** Lists the clusters in a caller's scope, each limited to the namespaces that the caller may see. */
  async visibleTo(scope: Scope, selector?: LabelSelector): Promise<Cluster[]> {
    return (await this.list(selector, 'request')).flatMap((cluster) => withinScope(scope, cluster) ?? []);
  }

  /** Finds a cluster by an id from a caller. Returns null both for an unknown cluster and for one outside the scope. */
  async findVisible(scope: Scope, id: string): Promise<Cluster | null> {
    const cluster = await this.find(parseId(id) ?? 0, 'request');
    return cluster && withinScope(scope, cluster);
  }

  async find(id: number, freshness?: Freshness): Promise<Cluster | null> {
    const row = await this.row(id, freshness);
    return row && toCluster(row);
  }

  /** Ignores case. */
  async findByName(text: string): Promise<Cluster | null> {
    const name = normalizeName(text);
    const row = nameProblem(name) ? null : await this.findRowBy('name_key', nameKey(name), 'request');
    return row && toCluster(row);
  }

  /** Throws a CredentialsError if the cluster was deleted or its credentials cannot be decrypted. */
  async connectionOf(id: number): Promise<Connection> {
    const row = await this.row(id);
    if (!row) throw new CredentialsError('The cluster has been deleted.');
    if (isRelayed(row)) return this.relays.connectionTo(id);
    if (isOwnCluster(row)) return this.own.connectionFor(row);
    if (row.authentication === AuthenticationKind.FILE)
      return this.files.connectionFor(row.server, row.source);
    const credentials = this.cipher.open(row.sealedCredentials, row.server);
    if (!credentials) {
      throw new CredentialsError(`${UNREADABLE_CREDENTIALS.message} ${UNREADABLE_CREDENTIALS.remedy}`);
    }
    return toConnection(row, credentials);
  }

  /**
   * Records the UID of kube-system if none is recorded yet. Returns the reason why the cluster must not be collected,
   * or null. A UID that was read through an outdated connection is never recorded.
   */
  async recordIdentity(cluster: Cluster, uid: string): Promise<string | null> {
    const { id, connectionVersion } = cluster;
    const row = await this.row(id);
    if (!row) return null;
    const problem = await identityProblem(this.rows, row, uid);
    if (problem) return `${problem.message} ${problem.remedy}`;
    if (row.uid !== null || row.connectionVersion !== connectionVersion) return null;

    try {
      await this.rows.update({ id, connectionVersion, uid: IsNull(), deletedAt: IsNull() }, { uid });
    } catch (error) {
      if (!isUniqueViolation(error)) throw error;
    }
    // Another writer may have recorded a UID first, so check again against what is stored now.
    return this.recordIdentity(cluster, uid);
  }

  /** Lists the deleted clusters whose history has not been erased yet. */
  async deletedIds(): Promise<number[]> {
    const rows = await this.rows.find({
      select: { id: true },
      where: { deletedAt: Not(IsNull()) },
      order: { id: 'ASC' },
      withDeleted: true,
    });
    return rows.map(({ id }) => id);
  }

  /** Removes the row of a deleted cluster. Does nothing to a cluster that is not deleted. */
  async purgeDeleted(id: number): Promise<void> {
    await this.rows.delete({ id, deletedAt: Not(IsNull()) });
  }

  private async row(id: number, freshness?: Freshness): Promise<ClusterEntity | null> {
    return isId(id) ? this.findRowBy('id', id, freshness) : null;
  }

  private async findRowBy(
    column: 'id' | 'name_key',
    value: number | string,
    freshness?: Freshness,
  ): Promise<ClusterEntity | null> {
    const [row] = await this.findRows(freshness, `${column} = $1`, [value]);
    if (row) this.clusterChanges.noteUse(row);
    return row ?? null;
  }

  /** Nearly every API query begins with this lookup, so it is prepared, and also fetches the database's snapshot. */
  private async findRows(
    freshness: Freshness = 'now',
    condition = 'true',
    values: unknown[] = [],
  ): Promise<readonly ClusterEntity[]> {
    const key = `${condition} ${values.join()}`;
    if (freshness === 'request') await snapshotArrival();
    const known =
      freshness === 'request' && this.recent?.snapshot === recentSnapshot() && this.recent.rows.get(key);
    if (known) return known;
    const text = `${this.select} WHERE ${condition} AND deleted_at IS NULL`;
    const rows = await readPrepared<ClusterEntity & { snapshot: string | null }>(
      this.rows.manager.dataSource,
      text,
      values,
    );
    const snapshot = rows[0]?.snapshot;
    if (!snapshot) return rows;
    noteSnapshot(snapshot);
    if (this.recent?.snapshot !== snapshot) this.recent = { snapshot, rows: new Map() };
    this.recent.rows.set(key, rows);
    return rows;
  }
}
