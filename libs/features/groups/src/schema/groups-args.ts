import { ArgsType, Field, ID, IntersectionType } from '@nestjs/graphql';
import { Level } from '#core/processing';
import { ComponentFilter, Ranking, WindowArgs } from '#core/query';
import { OptionalText, PageArgs } from '#platform/api';

@ArgsType()
export class GroupsArgs extends IntersectionType(WindowArgs, PageArgs) {
  @Field(() => Level, { description: 'The kind of component to add up.' })
  level!: Level;

  @Field(() => [String], {
    description:
      'Up to 8 keys: cluster, namespace, workload, pool, label:KEY, node-label:KEY or cluster-label:KEY. With none, there is one group.',
  })
  by!: string[];

  @Field(() => ID, { nullable: true, description: "Only this cluster's share of each group." })
  clusterId?: string | null;

  @OptionalText("A Kubernetes label selector for the clusters' present labels. All clusters, if omitted.")
  clusterSelector?: string | null;

  @Field(() => ComponentFilter, {
    nullable: true,
    description: 'Selects the members. Here, its labelSelector matches the labels as they were at the time.',
  })
  filter?: ComponentFilter | null;

  @Field(() => Ranking, {
    nullable: true,
    description: 'Sorts the groups by a metric. If omitted, they are sorted by their values.',
  })
  rankBy?: Ranking | null;
}
