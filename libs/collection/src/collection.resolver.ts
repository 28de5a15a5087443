import { Parent, ResolveField, Resolver } from '@nestjs/graphql';
import DataLoader from 'dataloader';
import { Cluster } from '#clusters';
import { Clock, Settings } from '#config';
import { Rounds, type LastRound, type Problem } from '#storage';
import { CollectionStatus, failing, toCollectionStatus } from './collection-status.js';
import { Collector } from './collector.js';

/** Longer than a takeover and a slow round together. */
const OVERDUE_INTERVALS = 3;
const OVERDUE = 'No round is being stored. The log of the server that collects this cluster has the cause.';

@Resolver(() => Cluster)
export class CollectionResolver {
  // It only batches and keeps nothing, so requests can share it.
  private readonly lastRounds: DataLoader<number, LastRound | undefined>;

  constructor(
    private readonly collector: Collector,
    private readonly settings: Settings,
    private readonly clock: Clock,
    rounds: Rounds,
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
      : this.overdue(cluster, status);
    return unstored ? failing(status, unstored) : status;
  }

  /** Only the server that collects a cluster knows why its rounds cannot be stored. */
  private overdue({ enabled }: Cluster, { lastRoundAt }: CollectionStatus): Problem | null {
    const { intervalMs } = this.settings;
    const last = lastRoundAt?.getTime() ?? Infinity;
    const isOverdue = enabled && this.clock.now() > last + OVERDUE_INTERVALS * intervalMs;
    return isOverdue ? { node: null, message: OVERDUE, since: last + intervalMs } : null;
  }
}
