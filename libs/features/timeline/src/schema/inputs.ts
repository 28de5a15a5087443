import { ArgsType, Field, ID } from '@nestjs/graphql';
import { ComponentFilter, TimeRange } from '#core/query';
import { OptionalText, PageArgs } from '#platform/api';
import { ChangeKind } from '../change-kind.js';

@ArgsType()
export class ComponentTimelineArgs extends PageArgs {
  @Field(() => [ChangeKind], {
    nullable: true,
    description: 'Only entries of these kinds. All kinds, if omitted or empty.',
  })
  kinds?: ChangeKind[] | null;

  @OptionalText(
    "Text in what changed, or in the namespace's, workload's or object's name. It ignores the case of ASCII " +
      'letters, and is not a pattern.',
  )
  search?: string | null;

  @Field(() => TimeRange, {
    nullable: true,
    description:
      'Only entries that happened, or were still repeating, in this range. The last hour, if omitted.',
  })
  range?: TimeRange | null;
}

@ArgsType()
export class TimelineArgs extends ComponentTimelineArgs {
  @Field(() => ComponentFilter, {
    nullable: true,
    description:
      "Filters by the entry's component. A pod, workload, namespace or node also matches the components in it. " +
      '`alive` is not allowed.',
  })
  filter?: ComponentFilter | null;
}

@ArgsType()
export class FleetTimelineArgs extends TimelineArgs {
  @Field(() => ID, { nullable: true, description: "Only this cluster's entries." })
  clusterId?: string | null;

  @OptionalText("A Kubernetes label selector for the clusters' own labels. All clusters, if omitted.")
  clusterSelector?: string | null;
}
