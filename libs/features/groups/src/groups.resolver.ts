import { Args, Query, Resolver } from '@nestjs/graphql';
import { ClusterRegistry } from '#core/clusters';
import { Level } from '#core/processing';
import {
  Access,
  CostWeight,
  CurrentCaller,
  Execution,
  parseId,
  selectorArgument,
  type Caller,
} from '#platform/api';
import { parseKeys } from './group-keys.js';
import { GroupLister } from './group-lister.js';
import { GroupPage } from './schema/group.js';
import { GroupsArgs } from './schema/groups-args.js';

@Resolver()
export class GroupsResolver {
  constructor(
    private readonly registry: ClusterRegistry,
    private readonly lister: GroupLister,
  ) {}

  @Query(() => GroupPage, {
    description:
      'Totals across clusters, for each combination of the keys in `by`. Labels count as they were at the time, and `label:KEY` is inherited as in usage reports.',
  })
  @Access('viewer')
  @CostWeight(10_000)
  async groups(
    @Args() args: GroupsArgs,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<GroupPage> {
    const selector = selectorArgument('clusterSelector', args.clusterSelector);
    const { clusterId } = args;
    const clusters = await this.registry.visibleTo(caller, selector);
    const chosen = clusters.filter(({ id }) => !clusterId || id === parseId(clusterId));
    const whole = chosen.filter(({ visibleNamespaces }) => visibleNamespaces === null);
    // The other clusters have no nodes that the caller may see.
    const counted = args.level === Level.NODE && whole.length > 0 ? whole : chosen;
    const keys = parseKeys(args.by, args.level, counted.length === whole.length);
    return this.lister.list(request, counted, keys, args);
  }
}
