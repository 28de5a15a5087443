import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import type { Cluster } from '#clusters';
import { Clock } from '#config';
import { Rounds, type LastRound } from '#storage';
import { notStored, toCollectionStatus, type CollectionStatus } from './collection-status.js';
import { Collector } from './collector.js';
import { OverdueRounds } from './overdue-rounds.js';

/** Builds `Cluster.collection`. Any server can answer for any cluster, whether it collects that cluster or not. */
@Injectable()
export class CollectionStatuses {
  // It only batches and keeps nothing, so requests can share it.
  private readonly lastRounds: DataLoader<number, LastRound | undefined>;

  constructor(
    private readonly collector: Collector,
    private readonly overdue: OverdueRounds,
    rounds: Rounds,
    clock: Clock,
  ) {
    this.lastRounds = new DataLoader(
      async (ids) => {
        const found = await rounds.last(ids, clock.now());
        return ids.map((id) => found.get(id));
      },
      { cache: false },
    );
  }

  /** Calls that are made together share one statement. */
  async of(cluster: Cluster): Promise<CollectionStatus> {
    const status = toCollectionStatus(cluster.enabled, await this.lastRounds.load(cluster.id));
    const problem =
      this.collector.storageProblem(cluster.id) ?? this.overdue.problem(cluster, status.lastRoundAt);
    return problem ? notStored(status, problem) : status;
  }
}
