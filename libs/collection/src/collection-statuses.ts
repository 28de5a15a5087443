import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import type { Cluster } from '#clusters';
import { Clock } from '#config';
import { Rounds, type LastRound, type Problem } from '#storage';
import { notStored, toCollectionStatus, type CollectionStatus } from './collection-status.js';
import { Collector } from './collector.js';
import { Leases } from './leases/leases.js';
import { OverdueRounds } from './overdue-rounds.js';

interface Stored {
  last: LastRound | undefined;
  /** As the cluster's collector has saved it. */
  problem: Problem | undefined;
}

/** Builds `Cluster.collection`. Any server can answer for any cluster, whether it collects that cluster or not. */
@Injectable()
export class CollectionStatuses {
  // It only batches and keeps nothing, so requests can share it.
  private readonly stored: DataLoader<number, Stored>;

  constructor(
    private readonly collector: Collector,
    private readonly overdue: OverdueRounds,
    rounds: Rounds,
    leases: Leases,
    clock: Clock,
  ) {
    this.stored = new DataLoader(
      async (ids) => {
        const [last, problems] = await Promise.all([rounds.last(ids, clock.now()), leases.storageProblems()]);
        return ids.map((id) => ({ last: last.get(id), problem: problems.get(id) }));
      },
      { cache: false },
    );
  }

  /** Calls that are made together share their statements. */
  async of(cluster: Cluster): Promise<CollectionStatus> {
    const { last, problem: saved } = await this.stored.load(cluster.id);
    const status = toCollectionStatus(cluster.enabled, last);
    if (!cluster.enabled) return status;
    const problem =
      this.collector.storageProblem(cluster.id) ?? saved ?? this.overdue.problem(cluster, last?.round);
    return problem ? notStored(status, problem) : status;
  }
}
