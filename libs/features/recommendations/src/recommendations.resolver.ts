import { Args, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import pLimit from 'p-limit';
import { z } from 'zod';
import { Cluster, ClusterRegistry } from '#core/clusters';
import { spanCursor } from '#core/query';
import {
  Access,
  BULK_PAGE_SIZE,
  CurrentCaller,
  cutPage,
  decodeCursor,
  RequestSignal,
  Execution,
  pageSize,
  selectorArgument,
  type Caller,
} from '#platform/api';
import { Clock } from '#platform/config';
import {
  Recommender,
  CLUSTERS_AT_ONCE,
  compareSortKeys,
  sortRecommendations,
  sortKeyOf,
} from './recommender.js';
import { SavingsTotal } from './savings-total.js';
import {
  FleetRecommendationsArgs,
  RecommendationPage,
  RecommendationsArgs,
  type Recommendation,
} from './recommendation.js';

const cursorSchema = z.object({
  now: spanCursor.shape.end,
  sortKey: z.tuple([z.int(), z.number(), z.int(), z.string()]),
});

/** Serves pages of recommendations for the fleet and for one cluster. */
@Resolver(() => Cluster)
export class RecommendationsResolver {
  constructor(
    private readonly recommender: Recommender,
    private readonly registry: ClusterRegistry,
    private readonly clock: Clock,
  ) {}

  @Query(() => RecommendationPage, {
    name: 'recommendations',
    description: 'Right-sizing recommendations for the workloads of all clusters.',
  })
  @Access('viewer')
  async ofFleet(
    @Args() args: FleetRecommendationsArgs,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
    @RequestSignal() signal: AbortSignal,
  ): Promise<RecommendationPage> {
    const clusters = await this.registry.visibleTo(
      caller,
      selectorArgument('clusterSelector', args.clusterSelector),
    );
    return this.page(clusters, args, request, signal);
  }

  @ResolveField(() => RecommendationPage, {
    nullable: true,
    description: "Right-sizing recommendations for the cluster's workloads.",
  })
  @Access('viewer')
  recommendations(
    @Parent() cluster: Cluster,
    @Args() args: RecommendationsArgs,
    @Execution() request: object,
    @RequestSignal() signal: AbortSignal,
  ): Promise<RecommendationPage> {
    return this.page([cluster], args, request, signal);
  }

  private async page(
    clusters: readonly Cluster[],
    args: RecommendationsArgs,
    request: object,
    signal: AbortSignal,
  ): Promise<RecommendationPage> {
    const size = pageSize(args.first);
    const cursor = decodeCursor(args.after, cursorSchema);
    const now = cursor?.now ?? this.clock.now();
    const isAfterCursor = (item: Recommendation): boolean =>
      !cursor || compareSortKeys(sortKeyOf(item, args.atRisk), cursor.sortKey) > 0;
    const isBulk = size >= BULK_PAGE_SIZE;
    const sums = { totalCount: 0, atRiskCount: 0 };
    const [cores, bytes] = [new SavingsTotal(), new SavingsTotal()];
    let firstItems: Recommendation[] = [];
    // Only one page of results is kept after each cluster, so memory does not grow with the fleet.
    await pLimit(CLUSTERS_AT_ONCE).map(clusters, async (cluster) => {
      const all = await this.recommender.recommend([cluster], args, { now, request, signal, isBulk });
      for (const { freedCpuCores, freedMemoryBytes, risks } of all) {
        sums.totalCount++;
        cores.add(freedCpuCores);
        bytes.add(freedMemoryBytes);
        if (risks.length > 0) sums.atRiskCount++;
      }
      firstItems = sortRecommendations(
        [...firstItems, ...all.filter(isAfterCursor).slice(0, size + 1)],
        args.atRisk,
      ).slice(0, size + 1);
    });
    return {
      ...cutPage(firstItems, size, (last) => ({ now, sortKey: sortKeyOf(last, args.atRisk) })),
      ...sums,
      freedCpuCores: cores.freed,
      neededCpuCores: cores.needed,
      netCpuCores: cores.net,
      freedMemoryBytes: bytes.freed,
      neededMemoryBytes: bytes.needed,
      netMemoryBytes: bytes.net,
    };
  }
}
