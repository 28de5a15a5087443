import { ArgsType, Field, ID, InputType, ObjectType } from '@nestjs/graphql';
import { DeletePayload, NotSecret, OptionalText, Payload } from '#platform/api';
import { AmountField, Price } from './price.js';

const TIME_ZONE = 'The IANA time zone in which months begin, such as Europe/Berlin. The default is UTC.';
const CHANGE_FINISHED_MONTHS = {
  nullable: true,
  description: 'Allows a change to the cost of a month that has ended, which is otherwise refused.',
};

/** What every change says about finished months. */
export interface MonthOptions {
  timeZone?: string | null;
  changeFinishedMonths?: boolean | null;
}

@InputType({ description: 'The cluster and nodes whose price changes, and when.' })
export class PriceChangeInput implements MonthOptions {
  @Field(() => ID, { nullable: true, description: 'Only this cluster. All clusters, if omitted.' })
  clusterId?: string | null;

  @OptionalText('A Kubernetes label selector for nodes. All nodes, if omitted.')
  @NotSecret()
  nodeSelector?: string | null;

  @OptionalText(
    'A month, day or time in `timeZone`, such as 2026-11, 2026-11-15 or 2026-11-15T08:00. It is moved back to a whole hour of UTC. The default is the current hour.',
  )
  @NotSecret()
  from?: string | null;

  @OptionalText(TIME_ZONE)
  @NotSecret()
  timeZone?: string | null;

  @Field(() => Boolean, CHANGE_FINISHED_MONTHS)
  changeFinishedMonths?: boolean | null;
}

@InputType({
  description:
    'A price, in the same currency as all the others. It keeps none of the amounts of the price that it replaces.',
})
export class PriceInput extends PriceChangeInput {
  @AmountField('nodeHour')
  nodeHour?: number | null;

  @AmountField('coreHour')
  coreHour?: number | null;

  @AmountField('gibHour')
  gibHour?: number | null;

  @AmountField('gpuHour')
  gpuHour?: number | null;

  @AmountField('claimGibHour')
  claimGibHour?: number | null;

  @AmountField('sentGib')
  sentGib?: number | null;
}

@ArgsType()
export class PriceDeleteArgs implements MonthOptions {
  @Field(() => ID, { description: "The price's id." })
  id!: string;

  @OptionalText(TIME_ZONE)
  @NotSecret()
  timeZone?: string | null;

  @Field(() => Boolean, CHANGE_FINISHED_MONTHS)
  changeFinishedMonths?: boolean | null;
}

@ObjectType({ description: 'The result of setting or ending a price.' })
export class PricePayload extends Payload {
  @Field(() => Price, { nullable: true, description: 'The price as saved. Null if there are userErrors.' })
  price!: Price | null;

  @Field(() => Price, {
    nullable: true,
    description: 'The price with the same cluster and selector that applied at `from` until now, if any.',
  })
  replaced!: Price | null;
}

@ObjectType({ description: 'The result of deleting a price.' })
export class PriceDeletePayload extends DeletePayload {}
