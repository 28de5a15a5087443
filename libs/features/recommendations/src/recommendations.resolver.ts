import { Args, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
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
import { OrderedRecommendations, sortKeyOf } from './ordered-recommendations.js';
import { Recommender } from './recommender.js';
import { SavingsTotal } from './savings-total.js';
import { FleetRecommendationsArgs, RecommendationPage, RecommendationsArgs } from './recommendation.js';

const cursorSchema = z.object({
  now: spanCursor.shape.end,
  sortKey: z.tuple([z.int(), z.number(), z.number(), z.int(), z.string()]),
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
    const occasion = { now, request, signal, isBulk: size >= BULK_PAGE_SIZE };
    const sums = { totalCount: 0, atRiskCount: 0 };
    const [cores, bytes, money] = [new SavingsTotal(), new SavingsTotal(), new SavingsTotal()];
    const first = new OrderedRecommendations(args.atRisk, size + 1, cursor?.sortKey);
    await this.recommender.visitMatches(clusters, args, occasion, (item) => {
      sums.totalCount++;
      cores.add(item.freedCpuCores);
      bytes.add(item.freedMemoryBytes);
      money.add(item.monthlySavings);
      if (item.risks.length > 0) sums.atRiskCount++;
      first.add(item);
    });
    return {
      ...cutPage(first.list(), size, (last) => ({ now, sortKey: sortKeyOf(last, args.atRisk) })),
      ...sums,
      freedCpuCores: cores.freed,
      neededCpuCores: cores.needed,
      netCpuCores: cores.net,
      freedMemoryBytes: bytes.freed,
      neededMemoryBytes: bytes.needed,
      netMemoryBytes: bytes.net,
      netMonthlySavings: money.isKnown ? money.net : null,
    };
  }
}
