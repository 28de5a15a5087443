import { ArgsType, Field, ID, InputType, Int, IntersectionType } from '@nestjs/graphql';
import { Level } from '#core/processing';
import { Statistic } from '#core/storage';
import { CostWeight, DateTimeScalar, DurationScalar, NotSecret, OptionalText, PageArgs } from '#platform/api';
import { metricEnum, resourceEnum } from './enums.js';

@InputType({
  description:
    'A time range. Give either last or start; end defaults to now. The default range is the last hour. For history, times are rounded to the nearest boundary between rounds, and last without end includes every round that it overlaps.',
})
export class TimeRange {
  @Field(() => DurationScalar, {
    nullable: true,
    description: 'The length of the range, counted back from its end.',
  })
  last?: number | null;

  @Field(() => DateTimeScalar, { nullable: true, description: 'The start of the range, inclusive.' })
  start?: number | null;

  @Field(() => DateTimeScalar, { nullable: true, description: 'The end of the range, exclusive.' })
  end?: number | null;
}

@InputType({
  description:
    'Selects components. Conditions are combined with AND. A condition that does not apply to the level is an error.',
})
export class ComponentFilter {
  @OptionalText('The name of the node. For nodes, pods and containers.')
  @NotSecret()
  node?: string | null;

  @OptionalText('The name of the namespace. For all levels except cluster and node.')
  @NotSecret()
  namespace?: string | null;

  @Field(() => [String], {
    nullable: true,
    description:
      'Matches any of these namespaces. An empty list is ignored. For all levels except cluster and node.',
  })
  namespaces?: string[] | null;

  @OptionalText('The kind of the top controller, case-insensitive. For workloads, pods and containers.')
  @NotSecret()
  workloadKind?: string | null;

  @OptionalText('The name of the top controller. For workloads, pods and containers.')
  @NotSecret()
  workload?: string | null;

  @OptionalText('The name of the pod. For pods and containers.')
  @NotSecret()
  pod?: string | null;

  @Field(() => ID, {
    nullable: true,
    description:
      'The id of the pod, which distinguishes it from other pods with the same name. For pods and containers. Not allowed in alerts.',
  })
  podId?: string | null;

  @Field(() => ID, { nullable: true, description: "The component's own id. Not allowed in alerts." })
  id?: string | null;

  @OptionalText("The component's own name, exactly.")
  @NotSecret()
  name?: string | null;

  @OptionalText("A case-insensitive substring of the component's own name.")
  @NotSecret()
  search?: string | null;

  @OptionalText(
    "A Kubernetes label selector. It matches the labels last seen, including inherited ones: the workload's, or else the pod's, or else the namespace's. A match comes with all its history, even from before a relabel. For what a label's value used at the time, use `groups` or `usage`.",
  )
  @NotSecret()
  labelSelector?: string | null;

  @Field(() => Boolean, {
    nullable: true,
    description:
      'True matches only components that are still reported; false matches only those that are not.',
  })
  alive?: boolean | null;
}

@InputType({ description: 'Ranks every match, not only the page. Components with no value come last.' })
export class Ranking {
  @Field(() => metricEnum.type, {
    description: 'The metric to rank by. A metric that the level never has is an error.',
  })
  metric!: string;

  @Field(() => Statistic, {
    nullable: true,
    defaultValue: Statistic.AVERAGE,
    description: 'The statistic to rank by, computed over the whole window.',
  })
  by!: Statistic | null;

  @Field(() => Boolean, {
    nullable: true,
    defaultValue: true,
    description: 'Whether the highest comes first.',
  })
  descending!: boolean | null;
}

@ArgsType()
class RangeArgs {
  @Field(() => TimeRange, { nullable: true, description: 'The last hour, if omitted.' })
  range?: TimeRange | null;
}

@ArgsType()
export class WindowArgs extends RangeArgs {
  @Field(() => DurationScalar, {
    nullable: true,
    description:
      'The time between points, rounded up to a multiple of the interval, or to whole hours where samples have expired. The default gives at most about 300 points.',
  })
  step?: number | null;
}

@ArgsType()
class MatchArgs {
  @Field(() => Level, { description: 'The kind of component.' })
  level!: Level;

  @Field(() => ComponentFilter, {
    nullable: true,
    description: 'If omitted, every component of the level matches.',
  })
  filter?: ComponentFilter | null;
}

@ArgsType()
export class ComponentsArgs extends IntersectionType(IntersectionType(MatchArgs, RangeArgs), PageArgs) {}

@ArgsType()
export class MetricsArgs extends IntersectionType(IntersectionType(MatchArgs, WindowArgs), PageArgs) {
  @Field(() => Ranking, {
    nullable: true,
    description: 'Sorts the items by a metric. If omitted, they are sorted by name.',
  })
  @CostWeight(2000)
  rankBy?: Ranking | null;

  @Field(() => Boolean, {
    nullable: true,
    description: 'Reverses the name order. It cannot be used with rankBy.',
  })
  namesDescending?: boolean | null;

  @Field(() => Int, {
    nullable: true,
    description:
      'How many items to skip. Unlike a cursor, it does not fix the window, so a later page can show newer data.',
  })
  offset?: number | null;
}

@ArgsType()
export class TopArgs extends IntersectionType(MatchArgs, WindowArgs) {
  @Field(() => Ranking, { description: 'What to rank by.' })
  rankBy!: Ranking;

  @OptionalText("A Kubernetes label selector for the clusters' own labels. All clusters, if omitted.")
  clusterSelector?: string | null;

  @Field(() => Int, {
    nullable: true,
    defaultValue: 10,
    description: 'The most items to return, up to 1000.',
  })
  first!: number | null;
}

@ArgsType()
export class ReadingsArgs extends IntersectionType(RangeArgs, PageArgs) {
  @Field(() => resourceEnum.type, { description: 'The resource whose readings to return.' })
  resource!: string;
}

@ArgsType()
export class StatisticArgs {
  @Field(() => Statistic, {
    nullable: true,
    defaultValue: Statistic.AVERAGE,
    description: 'How the samples in each step become its value.',
  })
  by!: Statistic | null;
}
