import { Args, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Cluster, ClusterRegistry } from '#core/clusters';
import { Component } from '#core/query';
import {
  Access,
  CostWeight,
  CurrentCaller,
  Execution,
  parseId,
  selectorArgument,
  type Caller,
} from '#platform/api';
import { ChangePage } from './schema/change.js';
import { ComponentTimelineArgs, FleetTimelineArgs, TimelineArgs } from './schema/inputs.js';
import { Timeline } from './timeline.js';

@Resolver(() => Cluster)
export class ClusterTimelineResolver {
  constructor(
    private readonly changes: Timeline,
    private readonly registry: ClusterRegistry,
  ) {}

  @Query(() => ChangePage, {
    name: 'timeline',
    description:
      "The fleet's rollouts, scaling, node changes, Warning events and incidents, the newest first.",
  })
  @Access('viewer')
  async fleetTimeline(
    @Args() args: FleetTimelineArgs,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<ChangePage> {
    const { clusterId, clusterSelector } = args;
    const clusters = await this.registry.visibleTo(
      caller,
      selectorArgument('clusterSelector', clusterSelector),
    );
    return this.changes.page(
      request,
      clusters.filter(({ id }) => !clusterId || id === parseId(clusterId)),
      args,
    );
  }

  @ResolveField(() => ChangePage, {
    nullable: true,
    description: 'Its rollouts, scaling, node changes, Warning events and incidents, the newest first.',
  })
  @Access('viewer')
  timeline(
    @Parent() cluster: Cluster,
    @Args() args: TimelineArgs,
    @Execution() request: object,
  ): Promise<ChangePage> {
    return this.changes.page(request, [cluster], args);
  }
}

@Resolver(() => Component)
export class ComponentTimelineResolver {
  constructor(private readonly changes: Timeline) {}

  @ResolveField(() => ChangePage, {
    nullable: true,
    description:
      "The entries about it and about what it contains, the newest first. A workload also has those of its pods' " +
      'nodes, and a pod or container those of its workload and its node.',
  })
  @Access('viewer')
  @CostWeight(500)
  timeline(
    @Parent() { cluster, stored }: Component,
    @Args() args: ComponentTimelineArgs,
    @Execution() request: object,
  ): Promise<ChangePage> {
    return this.changes.page(request, [cluster], args, stored);
  }
}
