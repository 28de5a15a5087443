import { Parent, ResolveField, Resolver } from '@nestjs/graphql';
import DataLoader from 'dataloader';
import { Cluster } from '#clusters';
import { Clock } from '#config';
import { Rounds, type LastRound } from '#storage';
import { CollectionStatus, failing, toCollectionStatus } from './collection-status.js';
import { Collector } from './collector.js';
import { OverdueRounds } from './overdue-rounds.js';

@Resolver(() => Cluster)
export class CollectionResolver {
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

  @ResolveField(() => CollectionStatus, {
    description: 'Whether its nodes are being collected, and if not, why.',
  })
  async collection(@Parent() cluster: Cluster): Promise<CollectionStatus> {
    const status = toCollectionStatus(cluster.enabled, await this.lastRounds.load(cluster.id));
    const unstored = this.collector.collects(cluster.id)
      ? this.collector.storageProblem(cluster.id)
      : this.overdue.problem(cluster, status.lastRoundAt);
    return unstored ? failing(status, unstored) : status;
  }
}
