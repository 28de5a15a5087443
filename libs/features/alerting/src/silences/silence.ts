import { ArgsType, Field, ID, InputType, ObjectType, PickType } from '@nestjs/graphql';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import {
  AlertFilter,
  AlertFilterInput,
  ScopeField,
  seesWhole,
  type Confinement,
} from '#features/notifications';
import {
  AllFields,
  DateTimeScalar,
  DeletePayload,
  DurationScalar,
  NotSecret,
  OptionalText,
  Payload,
  FilteredByScope,
  type Rights,
} from '#platform/api';

const RULE = { nullable: true, description: "Matches only this rule's alerts. Null matches all rules." };
const CLUSTER = {
  nullable: true,
  description: "Matches only this cluster's alerts. Null matches all clusters.",
};
const FILTER = 'Matches only alerts about these components, at any level.';
const COMMENT = 'A note on why the silence exists and who created it.';

@Entity('silence')
@ObjectType({
  description:
    'Mutes the notifications of matching alerts until it ends. The alerts still fire and are listed.',
})
@AllFields('viewer')
@FilteredByScope(withoutHiddenText)
export class Silence {
  @PrimaryGeneratedColumn({ primaryKeyConstraintName: 'silence_pkey' })
  @Field(() => ID, { description: "The silence's id, which is never reused." })
  id!: number;

  @Column('integer', { name: 'rule_id', nullable: true })
  @Field(() => ID, RULE)
  ruleId!: number | null;

  @Column('integer', { name: 'cluster_id', nullable: true })
  @Field(() => ID, CLUSTER)
  clusterId!: number | null;

  @Column('jsonb')
  @Field(() => AlertFilter, { description: FILTER })
  filter!: AlertFilter;

  @Column('jsonb', { nullable: true })
  @ScopeField()
  scope!: Confinement;

  @Column('text', { nullable: true })
  @OptionalText(COMMENT)
  comment!: string | null;

  @Column('timestamptz', { name: 'created_at' })
  @Field(() => DateTimeScalar, { description: 'When it began.' })
  createdAt!: Date;

  @Column('timestamptz', { name: 'ends_at' })
  @Field(() => DateTimeScalar, { description: 'When it ends.' })
  endsAt!: Date;
}

/** A limited caller can reach any silence through an alert, and these fields may name what it may not see. */
function withoutHiddenText(rights: Rights, silence: Silence): Silence {
  if (seesWhole(rights, silence)) return silence;
  const filter = Object.assign({}, silence.filter, { namespaces: null, labelSelector: null });
  return Object.assign(new Silence(), silence, { filter, comment: null, scope: null });
}

@InputType({ description: 'A silence that begins at once. Give either endsAt or duration.' })
export class SilenceInput {
  @Field(() => ID, RULE)
  ruleId?: string | null;

  @Field(() => ID, CLUSTER)
  clusterId?: string | null;

  @Field(() => AlertFilterInput, { nullable: true, description: FILTER })
  filter?: AlertFilterInput | null;

  @OptionalText(COMMENT)
  @NotSecret()
  comment?: string | null;

  @Field(() => DateTimeScalar, { nullable: true, description: 'When it ends, within a year.' })
  endsAt?: number | null;

  @Field(() => DurationScalar, { nullable: true, description: 'How long it lasts, up to a year.' })
  duration?: number | null;
}

@ArgsType()
export class SilenceConditionArgs extends PickType(
  SilenceInput,
  ['ruleId', 'clusterId', 'filter'],
  ArgsType,
) {}

@ObjectType({ description: 'The result of creating a silence.' })
@AllFields('operator')
export class SilencePayload extends Payload {
  @Field(() => Silence, {
    nullable: true,
    description: 'The silence as saved. Null if there are userErrors.',
  })
  silence!: Silence | null;
}

@ObjectType({ description: 'The result of ending a silence.' })
@AllFields('operator')
export class SilenceDeletePayload extends DeletePayload {}
