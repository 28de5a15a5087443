import { Args, Query, Resolver } from '@nestjs/graphql';
import { ClusterRegistry, type Cluster } from '#core/clusters';
import { Access, badInput, CurrentCaller, RequestSignal, selectorArgument, type Caller } from '#platform/api';
import { UsageArgs } from './usage-args.js';
import { UsageReport } from './usage-report.js';
import { UsageReporter } from './usage-reporter.js';

@Resolver()
export class UsageResolver {
  constructor(
    private readonly reporter: UsageReporter,
    private readonly registry: ClusterRegistry,
  ) {}

  @Query(() => UsageReport, {
    description:
      'A usage and cost report: core-hours, GiB-hours, GPU-hours and bytes sent, by group and period. It reaches as far back as hourly rollups are kept.',
  })
  @Access('viewer')
  async usage(
    @Args() args: UsageArgs,
    @CurrentCaller() caller: Caller,
    @RequestSignal() signal: AbortSignal,
  ): Promise<UsageReport> {
    return this.reporter.report(await this.clustersOf(args, caller), args, caller, signal);
  }

  private async clustersOf({ clusterId, clusterSelector }: UsageArgs, caller: Caller): Promise<Cluster[]> {
    if (!clusterId)
      return this.registry.visibleTo(caller, selectorArgument('clusterSelector', clusterSelector));
    if (clusterSelector?.trim()) throw badInput('Give either clusterId or clusterSelector, but not both.');
    const cluster = await this.registry.findVisible(caller, clusterId);
    if (!cluster) throw badInput('No cluster has that id.');
    return [cluster];
  }
}
