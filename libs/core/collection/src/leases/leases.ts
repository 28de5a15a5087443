import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Any, type Repository } from 'typeorm';
import type { RoundProblem } from '#core/storage';
import { Broadcast, Membership } from '#platform/replicas';
import { balance } from './balance.js';
import { LeaseEntity } from './lease.entity.js';
import { ClusterLease } from './cluster-lease.js';

/** A lease that this replica holds. */
export interface HeldLease {
  lease: ClusterLease;
  /** The replica that should take the cluster over to balance the load, or null if it should stay. */
  successor: string | null;
}

/** A cluster that needs a lease holder. Paused and deleted clusters need one too. */
export interface LeaseCandidate {
  clusterId: number;
  collected: boolean;
  /** The cluster's number of nodes, or null if this replica has not counted them. */
  nodes: number | null;
  /** The replicas that the cluster's relay is connected to. */
  connectedTo?: readonly string[];
}

/** Distributes the clusters among the replicas, with one lease for each cluster. */
@Injectable()
export class Leases {
  /** The names of the replicas at the last time that every cluster had a holder, joined with commas. */
  private settledFor = '';

  constructor(
    @InjectRepository(LeaseEntity) private readonly rows: Repository<LeaseEntity>,
    private readonly membership: Membership,
    private readonly broadcast: Broadcast,
  ) {}

  /** Whether every cluster has been given a holder since the set of replicas last changed. */
  isSettledFor(members: readonly string[]): boolean {
    return members.join() === this.settledFor;
  }

  /** Assigns a holder to each cluster that has none. Returns the leases that this replica holds, by cluster id. */
  async settle(candidates: readonly LeaseCandidate[]): Promise<Map<number, HeldLease>> {
    this.settledFor = '';
    const self = this.membership.name;
    const byId = new Map(candidates.map((candidate) => [candidate.clusterId, candidate]));
    // The leases are read before the members, so that a holder that has only just joined is among the members.
    const stored = await this.findOrCreate(new Set(byId.keys()));
    const members = await this.membership.refresh();
    const isFree = ({ holder }: LeaseEntity): boolean => holder === null || !members.includes(holder);

    const counted = stored.map((row) => ({ ...row, nodes: byId.get(row.clusterId)?.nodes ?? row.nodes }));
    const wanted = balance(
      members,
      // Adding 1 also spreads the clusters whose nodes have not been counted yet.
      counted.map((row) => ({
        ...row,
        weight: byId.get(row.clusterId)?.collected ? row.nodes + 1 : 0,
        connectedTo: byId.get(row.clusterId)?.connectedTo,
      })),
    );
    const saved = await this.save(
      counted.flatMap((row, index) => {
        if (isFree(row)) return { ...row, holder: wanted.get(row.clusterId) ?? self };
        return row.holder === self && row.nodes !== stored[index]?.nodes ? row : [];
      }),
    );

    const current = stored.map((row) => saved.get(row.clusterId) ?? row);
    if (current.some((row, index) => row.holder !== stored[index]?.holder && row.holder !== self))
      this.broadcast.send('leases-changed');
    if (!current.some(isFree)) this.settledFor = members.join();
    return new Map(
      current
        .filter(({ holder }) => holder === self)
        .map((row) => {
          const successor = wanted.get(row.clusterId) ?? self;
          const lease = new ClusterLease({ ...row, holder: self });
          return [row.clusterId, { lease, successor: successor === self ? null : successor }];
        }),
    );
  }

  /** Gives a lease to another replica. The caller must have finished all writes under it. */
  async handOver({ granted }: ClusterLease, successor: string): Promise<void> {
    await this.save([{ ...granted, holder: successor }]);
    this.broadcast.send('leases-changed');
  }

  /** Does nothing if the lease has passed to another replica. */
  async saveStorageProblem(lease: ClusterLease, storageProblem: RoundProblem | null): Promise<void> {
    await lease.update(this.rows.manager, { storageProblem });
  }

  /** Returns the saved storage problems, by cluster id. */
  async storageProblems(): Promise<Map<number, RoundProblem>> {
    const rows = await this.rows.query<{ id: number; problem: RoundProblem }[]>(
      'SELECT cluster_id AS id, storage_problem AS problem FROM lease WHERE storage_problem IS NOT NULL',
    );
    return new Map(rows.map(({ id, problem }) => [id, problem]));
  }

  async dropOrphans(): Promise<void> {
    await this.rows.query('DELETE FROM lease WHERE NOT EXISTS (SELECT FROM cluster WHERE id = cluster_id)');
  }

  /** Reads the leases of these clusters, and creates any that are missing. */
  private async findOrCreate(clusterIds: ReadonlySet<number>): Promise<Readonly<LeaseEntity>[]> {
    const all = await this.rows.find();
    const known = all.filter(({ clusterId }) => clusterIds.has(clusterId));
    if (known.length < all.length) await this.dropOrphans();
    if (known.length === clusterIds.size) return known;
    const ids = [...clusterIds];
    await this.rows.query(
      'INSERT INTO lease (cluster_id) SELECT unnest($1::integer[]) ORDER BY 1 ON CONFLICT DO NOTHING',
      [ids],
    );
    return this.rows.findBy({ clusterId: Any(ids) });
  }

  /** Skips any lease whose holder has changed since it was read, or that an open transaction is using. */
  private async save(changes: readonly LeaseEntity[]): Promise<Map<number, LeaseEntity>> {
    if (changes.length === 0) return new Map();
    const [saved] = await this.rows.query<[LeaseEntity[]]>(
      `UPDATE lease SET holder = free.holder, nodes = free.nodes,
         term = term + (lease.holder IS DISTINCT FROM free.holder)::integer
       FROM (
         SELECT cluster_id AS id, given.holder, given.nodes
         FROM lease JOIN jsonb_to_recordset($1) AS given ("clusterId" integer, holder text, term integer, nodes integer)
           ON cluster_id = "clusterId" AND lease.term = given.term
         FOR UPDATE OF lease SKIP LOCKED) AS free
       WHERE cluster_id = free.id
       RETURNING cluster_id AS "clusterId", lease.holder, term, lease.nodes`,
      [JSON.stringify(changes)],
    );
    return new Map(saved.map((row) => [row.clusterId, row]));
  }
}
