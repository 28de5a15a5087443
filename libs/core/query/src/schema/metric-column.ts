import { Field, Float, ObjectType } from '@nestjs/graphql';
import { Statistic, type Figure } from '#core/storage';
import { AllFields, CostWeight, DateTimeScalar } from '#platform/api';

const column = (description: string) => Field(() => [Float], { nullable: 'items', description });

@ObjectType({
  description:
    'The statistics of one metric for every item of a page, as in a Series. Each list is in the order of the items, ' +
    'and has null where nothing was measured.',
})
@AllFields('viewer')
@CostWeight(2000)
export class MetricColumn {
  constructor(private readonly read: (figure: Figure) => Promise<(number | null)[]>) {}

  @column('The newest sample.')
  get latest(): Promise<(number | null)[]> {
    return this.read(Statistic.LATEST);
  }

  @Field(() => [DateTimeScalar], {
    nullable: 'items',
    description: "The start of the newest sample's round.",
  })
  get latestAt(): Promise<(number | null)[]> {
    return this.read('LATEST_AT');
  }

  @column('The time-weighted average, over the time that was measured. For restarts, their number.')
  get average(): Promise<(number | null)[]> {
    return this.read(Statistic.AVERAGE);
  }

  @column('The lowest sample.')
  get min(): Promise<(number | null)[]> {
    return this.read(Statistic.MIN);
  }

  @column('The highest sample.')
  get max(): Promise<(number | null)[]> {
    return this.read(Statistic.MAX);
  }

  @column('Value times seconds. For restarts, their number.')
  get total(): Promise<(number | null)[]> {
    return this.read(Statistic.TOTAL);
  }
}
