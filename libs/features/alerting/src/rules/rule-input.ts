import { Field, Float, InputType, ObjectType } from '@nestjs/graphql';
import { LabelInput } from '#core/clusters';
import { Level } from '#core/processing';
import { metricEnum } from '#core/query';
import { AlertFilterInput, Severity } from '#features/notifications';
import { DeletePayload, DurationScalar, NotSecret, OptionalText, Payload, AllFields } from '#platform/api';
import { RULE_DESCRIPTIONS, AlertRule } from './rule.js';
import { AlertSignal, Comparison } from './signals.js';

const optional = (description: string, fallback?: string) => ({
  nullable: true,
  description: fallback ? `${description} Defaults to ${fallback}.` : description,
});

@InputType({
  description:
    'A new rule, or changes to one. An omitted field is left unchanged, and null clears a field. A new rule needs a name, and for the signal METRIC also a level, a metric and a threshold.',
})
export class AlertRuleInput {
  @OptionalText(RULE_DESCRIPTIONS.name)
  @NotSecret()
  name?: string | null;

  @OptionalText(RULE_DESCRIPTIONS.description)
  @NotSecret()
  description?: string | null;

  @Field(() => [LabelInput], optional(`${RULE_DESCRIPTIONS.labels} The list replaces all of them.`))
  labels?: LabelInput[] | null;

  // The audit trail withholds it, because a refused URL may hold a password.
  @OptionalText(RULE_DESCRIPTIONS.runbookUrl)
  runbookUrl?: string | null;

  @Field(() => Boolean, optional(RULE_DESCRIPTIONS.enabled, 'true'))
  enabled?: boolean | null;

  @Field(() => Severity, optional(RULE_DESCRIPTIONS.severity, 'WARNING'))
  severity?: Severity | null;

  @Field(() => AlertSignal, optional(RULE_DESCRIPTIONS.signal, 'METRIC'))
  signal?: AlertSignal | null;

  @Field(
    () => Level,
    optional(`${RULE_DESCRIPTIONS.level} Required only if the signal allows several levels.`),
  )
  level?: Level | null;

  @Field(() => metricEnum.type, optional(RULE_DESCRIPTIONS.metric))
  metric?: string | null;

  @Field(() => Comparison, optional(RULE_DESCRIPTIONS.comparison, 'ABOVE'))
  comparison?: Comparison | null;

  @Field(() => Float, optional(RULE_DESCRIPTIONS.threshold))
  threshold?: number | null;

  @Field(() => DurationScalar, optional(RULE_DESCRIPTIONS.within))
  within?: number | null;

  @Field(() => DurationScalar, optional(RULE_DESCRIPTIONS.duration))
  duration?: number | null;

  @Field(() => AlertFilterInput, optional(`${RULE_DESCRIPTIONS.filter} It replaces the whole filter.`))
  filter?: AlertFilterInput | null;

  @OptionalText(RULE_DESCRIPTIONS.clusterSelector)
  @NotSecret()
  clusterSelector?: string | null;
}

@ObjectType({ description: 'The result of saving a rule.' })
@AllFields('operator')
export class AlertRulePayload extends Payload {
  @Field(() => AlertRule, { nullable: true, description: 'The rule as saved. Null if there are userErrors.' })
  rule!: AlertRule | null;
}

@ObjectType({ description: 'The result of deleting a rule.' })
@AllFields('operator')
export class AlertRuleDeletePayload extends DeletePayload {}
