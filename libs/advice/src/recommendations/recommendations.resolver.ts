import { Args, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { z } from 'zod';
import { cutPage, decodeCursor, Departure, Execution, pageSize, selectorArgument } from '#api';
import { Cluster, ClusterRegistry } from '#clusters';
import { Clock } from '#config';
import { spanCursor } from '#query';
import { Adviser, compareStandings, standingOf } from './adviser.js';
import { FleetRecommendationsArgs, RecommendationPage, RecommendationsArgs } from './recommendation.js';

const cursorSchema = z.object({
  now: spanCursor.shape.end,
  standing: z.tuple([z.int(), z.number(), z.int(), z.string()]),
});

@Resolver(() => Cluster)
export class RecommendationsResolver {
  constructor(
    private readonly adviser: Adviser,
    private readonly registry: ClusterRegistry,
    private readonly clock: Clock,
  ) {}

  @Query(() => RecommendationPage, {
    name: 'recommendations',
    description: "Right-sizing for the whole fleet's workloads.",
  })
  async ofFleet(
    @Args() args: FleetRecommendationsArgs,
    @Execution() request: object,
    @Departure() signal: AbortSignal,
  ): Promise<RecommendationPage> {
    const clusters = await this.registry.list(selectorArgument('clusterSelector', args.clusterSelector));
    return this.page(clusters, args, request, signal);
  }

  @ResolveField(() => RecommendationPage, { nullable: true, description: 'Right-sizing for its workloads.' })
  recommendations(
    @Parent() cluster: Cluster,
    @Args() args: RecommendationsArgs,
    @Execution() request: object,
    @Departure() signal: AbortSignal,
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
    const all = await this.adviser.recommend(clusters, args, { now, request, signal });
    const remaining = cursor
      ? all.filter((item) => compareStandings(standingOf(item, args.atRisk), cursor.standing) > 0)
      : all;
    const freed = (resource: 'freedCpuCores' | 'freedMemoryBytes'): number =>
      all.reduce((sum, item) => sum + Math.max(0, item[resource] ?? 0), 0);
    return {
      ...cutPage(remaining, size, (last) => ({ now, standing: standingOf(last, args.atRisk) })),
      totalCount: all.length,
      freedCpuCores: freed('freedCpuCores'),
      freedMemoryBytes: freed('freedMemoryBytes'),
      atRiskCount: all.filter(({ risks }) => risks.length > 0).length,
    };
  }
}
