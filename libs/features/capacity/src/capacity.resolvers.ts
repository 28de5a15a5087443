import { Args, Float, Int, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Cluster } from '#core/clusters';
import { ClusterNode } from '#core/live';
import { poolOf } from '#core/processing';
import { WindowArgs } from '#core/query';
import { Access, CostWeight, DateTimeScalar, Execution, RequestSignal } from '#platform/api';
import { Settings } from '#platform/config';
import { forecastOf } from './forecast/forecast.js';
import { NodePoolMetrics } from './node-pool-metrics.js';
import { KeptNode, NodePool, NodePoolsArgs, PlacementArgs } from './node-pool.js';
import { PoolCosts } from './pool-costs.js';
import { PoolFinder } from './pool-finder.js';
import { PoolHistories } from './pool-histories.js';
import { PoolPlacements } from './pool-placements.js';

const PLACEMENT_WEIGHT = 100;
const IF_UNREAD = 'Null if the cluster cannot be read.';

@Resolver(() => Cluster)
export class ClusterPoolsResolver {
  constructor(private readonly finder: PoolFinder) {}

  @ResolveField(() => [NodePool], {
    nullable: true,
    description:
      'Its node pools, in name order. Null until a node has been collected, and for a key that is limited to namespaces.',
  })
  @Access('viewer')
  @CostWeight(50)
  async nodePools(
    @Parent() cluster: Cluster,
    @Args() { name, range }: NodePoolsArgs,
    @Execution() request: object,
  ): Promise<NodePool[] | null> {
    if (cluster.visibleNamespaces !== null) return null;
    const pools = await this.finder.find(request, cluster, range);
    const wanted = name?.trim();
    return pools?.filter((pool) => !wanted || pool.name === wanted).map((pool) => new NodePool(pool)) ?? null;
  }
}

@Resolver(() => ClusterNode)
export class NodesPoolResolver {
  constructor(private readonly settings: Settings) {}

  @ResolveField(() => String, {
    nullable: true,
    description: 'The name of its node pool. Null if its labels name no pool or instance type.',
  })
  @Access('viewer')
  pool(@Parent() { object }: ClusterNode): string | null {
    return poolOf(object.metadata?.labels ?? {}, this.settings.poolLabels);
  }
}

@Resolver(() => NodePool)
export class NodePoolResolver {
  constructor(
    private readonly histories: PoolHistories,
    private readonly placements: PoolPlacements,
    private readonly costs: PoolCosts,
  ) {}

  @ResolveField(() => NodePoolMetrics, {
    description: 'The sum of the nodes that it had at each time, including those that are gone.',
  })
  @Access('viewer')
  metrics(@Parent() { pool }: NodePool, @Args() args: WindowArgs): Promise<NodePoolMetrics> {
    return this.histories.of(pool, args);
  }

  @ResolveField(() => DateTimeScalar, {
    nullable: true,
    description:
      'When the trend of its CPU, memory or GPU requests reaches allocatable. Null if that is not expected within a year.',
  })
  @Access('viewer')
  @CostWeight(10)
  async fullAt(@Parent() { pool }: NodePool): Promise<number | null> {
    return (await forecastOf(pool, this.histories)).fullAt;
  }

  @ResolveField(() => String, { description: 'Which resource fills first, or why `fullAt` is null.' })
  @Access('viewer')
  @CostWeight(10)
  async fullAtReason(@Parent() { pool }: NodePool): Promise<string> {
    return (await forecastOf(pool, this.histories)).reason;
  }

  @ResolveField(() => Int, {
    nullable: true,
    description: `How many nodes could be removed with every pod still placed in the pool. ${IF_UNREAD}`,
  })
  @Access('viewer')
  @CostWeight(PLACEMENT_WEIGHT)
  async removableNodes(
    @Parent() pool: NodePool,
    @Args() args: PlacementArgs,
    @RequestSignal() signal: AbortSignal,
  ): Promise<number | null> {
    return (await this.place(pool, args, signal)).nodes?.length ?? null;
  }

  @ResolveField(() => [String], {
    nullable: true,
    description: `The removable nodes, in the order in which to remove them. ${IF_UNREAD}`,
  })
  @Access('viewer')
  @CostWeight(PLACEMENT_WEIGHT)
  async removableNodeNames(
    @Parent() pool: NodePool,
    @Args() args: PlacementArgs,
    @RequestSignal() signal: AbortSignal,
  ): Promise<string[] | null> {
    return (await this.place(pool, args, signal)).nodes;
  }

  @ResolveField(() => [KeptNode], { nullable: true, description: `The other nodes. ${IF_UNREAD}` })
  @Access('viewer')
  @CostWeight(PLACEMENT_WEIGHT)
  async keptNodes(
    @Parent() pool: NodePool,
    @Args() args: PlacementArgs,
    @RequestSignal() signal: AbortSignal,
  ): Promise<KeptNode[] | null> {
    return (await this.place(pool, args, signal)).kept;
  }

  @ResolveField(() => String, { description: 'Why no more nodes can be removed, or why that is unknown.' })
  @Access('viewer')
  @CostWeight(PLACEMENT_WEIGHT)
  async reason(
    @Parent() pool: NodePool,
    @Args() args: PlacementArgs,
    @RequestSignal() signal: AbortSignal,
  ): Promise<string> {
    return (await this.place(pool, args, signal)).reason;
  }

  @ResolveField(() => Float, {
    nullable: true,
    description:
      "What its present nodes cost in 730 hours, at today's prices. Null if none of them has a price.",
  })
  @Access('viewer')
  @CostWeight(10)
  monthlyCost(@Parent() { pool }: NodePool): Promise<number | null> {
    return this.costs.monthly(pool);
  }

  @ResolveField(() => Int, {
    description:
      'How many nodes its costs leave out: those that have no price, are virtual, or have not been read today or yesterday.',
  })
  @Access('viewer')
  @CostWeight(10)
  unpricedNodes(@Parent() { pool }: NodePool): Promise<number> {
    return this.costs.countUnpriced(pool);
  }

  @ResolveField(() => Float, {
    nullable: true,
    description:
      "The removable nodes' part of `monthlyCost`. Null if that or `removableNodes` is, or if none of them has a price.",
  })
  @Access('viewer')
  @CostWeight(PLACEMENT_WEIGHT)
  async monthlySavings(
    @Parent() pool: NodePool,
    @Args() args: PlacementArgs,
    @RequestSignal() signal: AbortSignal,
  ): Promise<number | null> {
    const { nodes } = await this.place(pool, args, signal);
    return nodes && this.costs.monthly(pool.pool, nodes);
  }

  private place({ pool }: NodePool, { withRecommendations }: PlacementArgs, signal: AbortSignal) {
    return this.placements.of(pool, withRecommendations ?? false, signal);
  }
}
