import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { RELAY_AWAITED, type Cluster } from '#core/clusters';
import { Rounds, type LastRound, type RoundProblem } from '#core/storage';
import { currentRequest } from '#platform/common';
import { Clock } from '#platform/config';
import {
  awaitingRelay,
  withStorageProblem,
  toCollectionStatus,
  type CollectionStatus,
} from './collection-status.js';
import { Collector } from '../scheduling/collector.js';
import { Leases } from '../leases/leases.js';
import { OverdueRounds } from './overdue-rounds.js';

interface StoredStatus {
  last: LastRound | undefined;
  /** The storage problem that the replica collecting the cluster has saved. */
  problem: RoundProblem | undefined;
}

/** Builds `Cluster.collection`. Any replica can answer for any cluster, whether it collects that cluster or not. */
@Injectable()
export class CollectionStatuses {
  /**
   * Each request has its own loader, because a batch runs within the request that began it and fails if that request
   * ends.
   */
  private readonly loaders = new WeakMap<object, DataLoader<number, StoredStatus>>();

  constructor(
    private readonly collector: Collector,
    private readonly overdue: OverdueRounds,
    private readonly rounds: Rounds,
    private readonly leases: Leases,
    private readonly clock: Clock,
  ) {}

  /** Calls that one request makes together share their SQL queries. */
  async of(cluster: Cluster): Promise<CollectionStatus> {
    const { last, problem: saved } = await this.loader().load(cluster.id);
    const status = toCollectionStatus(cluster.enabled, last);
    if (!cluster.enabled) return status;
    if (cluster.awaitsRelay)
      return awaitingRelay(status, {
        node: null,
        message: RELAY_AWAITED,
        since: cluster.createdAt.getTime(),
      });
    const problem =
      this.collector.storageProblem(cluster.id) ?? saved ?? this.overdue.problem(cluster, last?.round);
    return problem ? withStorageProblem(status, problem) : status;
  }

  private loader(): DataLoader<number, StoredStatus> {
    const owner = currentRequest() ?? this;
    const loader =
      this.loaders.get(owner) ?? new DataLoader((ids: readonly number[]) => this.read(ids), { cache: false });
    this.loaders.set(owner, loader);
    return loader;
  }

  private async read(ids: readonly number[]): Promise<StoredStatus[]> {
    const [last, problems] = await Promise.all([
      this.rounds.last(ids, this.clock.now()),
      this.leases.storageProblems(),
    ]);
    return ids.map((id) => ({ last: last.get(id), problem: problems.get(id) }));
  }
}
