import { Args, Query, Resolver } from '@nestjs/graphql';
import { CurrentCaller, Departure, selectorArgument, type Caller } from '#api';
import { ClusterRegistry } from '#clusters';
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
      'Core-hours, GiB-hours and bytes sent, by group and period. It works for as long as hourly figures are kept.',
  })
  async usage(
    @Args() args: UsageArgs,
    @CurrentCaller() caller: Caller,
    @Departure() signal: AbortSignal,
  ): Promise<UsageReport> {
    const clusters = await this.registry.visibleTo(
      caller,
      selectorArgument('clusterSelector', args.clusterSelector),
    );
    return this.reporter.report(clusters, args, signal);
  }
}
