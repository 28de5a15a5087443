import { ArgsType, Field, ID, Int } from '@nestjs/graphql';
import { ComponentFilter, TimeRange } from '#core/query';
import { Access, DurationScalar, OptionalText, PageArgs } from '#platform/api';
import { IncidentKind } from '../incident-kind.js';

export const DEFAULT_BEFORE_MS = 30 * 60_000;

@ArgsType()
export class IncidentsArgs extends PageArgs {
  @Field(() => [IncidentKind], {
    nullable: true,
    description: 'Only incidents of these kinds. All kinds, if omitted or empty.',
  })
  kinds?: IncidentKind[] | null;

  @Field(() => ComponentFilter, {
    nullable: true,
    description:
      "Filters by the incident's component. A pod, workload, namespace or node also matches the components in it.",
  })
  filter?: ComponentFilter | null;

  // A search reads the logs, so repeated guesses would reveal what they say.
  @OptionalText(
    "Text in the logs, events, message or reason, or in the namespace's, pod's or component's name. " +
      'It ignores case, and is not a pattern. Only namespaces whose logs you may read are searched.',
  )
  @Access('logs')
  search?: string | null;

  @Field(() => TimeRange, {
    nullable: true,
    description: 'Only incidents in this range. The last hour, if omitted.',
  })
  range?: TimeRange | null;

  @Field(() => Int, {
    nullable: true,
    description:
      'How many incidents to skip. Unlike a cursor, an offset does not pin the range, so later pages keep up with new incidents.',
  })
  offset?: number | null;
}

@ArgsType()
export class FleetIncidentsArgs extends IncidentsArgs {
  @Field(() => ID, { nullable: true, description: "Only this cluster's incidents." })
  clusterId?: string | null;

  @OptionalText("A Kubernetes label selector for the clusters' own labels. All clusters, if omitted.")
  clusterSelector?: string | null;
}

@ArgsType()
export class LeadUpArgs {
  @Field(() => DurationScalar, {
    nullable: true,
    defaultValue: DEFAULT_BEFORE_MS,
    description: 'How much time before the incident to include.',
  })
  before!: number | null;
}
