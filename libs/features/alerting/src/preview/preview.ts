import { Field, Float, Int, ObjectType } from '@nestjs/graphql';
import { Component } from '#core/query';
import { AllFields, ComputedAsReport, CostWeight, DateTimeScalar } from '#platform/api';

export const MAX_PREVIEWED_COMPONENTS = 100;
export const MAX_LISTED_FIRINGS = 100;

@ObjectType({ description: 'An alert that a rule would have fired.' })
@AllFields('rules')
export class PreviewedAlert {
  @Field(() => Component, { description: 'The component that the alert would have been about.' })
  component!: Component;

  @Field(() => DateTimeScalar, {
    description: "The start of the first round in which the rule's condition was met.",
  })
  since!: number;

  @Field(() => DateTimeScalar, { description: 'When it would have fired.' })
  firedAt!: number;

  @Field(() => DateTimeScalar, {
    nullable: true,
    description: 'When it would have resolved. Null if it was still firing at the end of the range.',
  })
  resolvedAt!: number | null;

  @Field(() => Float, { description: "The value furthest past the threshold, in the metric's unit." })
  worstValue!: number;
}

@ObjectType({ description: 'The alerts that a rule would have fired in a past range.' })
@AllFields('rules')
@CostWeight(50_000)
@ComputedAsReport()
export class AlertRulePreview {
  @Field(() => Int, { description: 'How many times it would have fired.' })
  firings!: number;

  @Field({
    description: `False if over ${MAX_PREVIEWED_COMPONENTS} components crossed the threshold. Only those furthest past it are then replayed, so firings is a lower bound.`,
  })
  complete!: boolean;

  @Field(() => DateTimeScalar, {
    nullable: true,
    description:
      'The start of the range, or of the stored samples if that is later. Null if no cluster has samples.',
  })
  start!: number | null;

  @Field(() => DateTimeScalar, { description: 'The end of the range.' })
  end!: number;

  @Field(() => [PreviewedAlert], {
    description: `The last ${MAX_LISTED_FIRINGS} alerts to fire, the newest first.`,
  })
  alerts!: PreviewedAlert[];
}
