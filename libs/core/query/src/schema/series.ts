import { Field, Float, ObjectType } from '@nestjs/graphql';
import { WHOLE, type Resource, type SeriesField } from '#core/processing';
import { Statistic, type ComponentLocation, type SeriesResult } from '#core/storage';
import { AllFields, DateTimeScalar } from '#platform/api';
import type { WindowHistory } from '../history/window-history.js';

/** One resource of a component, or of one of its interfaces or filesystems. */
export interface SeriesScope {
  windowHistory: WindowHistory;
  component: ComponentLocation;
  resource: Resource;
  device: string;
}

@ObjectType({ description: 'One step of a series.' })
@AllFields('viewer')
export class Point {
  @Field(() => DateTimeScalar, { description: 'The start of the step.' })
  time!: number;

  @Field(() => Float, {
    nullable: true,
    description: 'The value, in the unit of the series; null where nothing was measured.',
  })
  value!: number | null;
}

/** The most heap that one step takes between being read and being sent, as measured. */
const VALUE_BYTES = 190;
const POINT_BYTES = 400;

const statistic = (description: string) => Field(() => Float, { nullable: true, description });

@ObjectType({
  description:
    'One metric over time, in the unit of the field that holds it. Its statistics cover the whole window, ' +
    'come from the samples and not from the steps, and are null if nothing was measured.',
})
@AllFields('viewer')
export class Series {
  private stepped = false;
  private result: Promise<SeriesResult> | undefined;

  constructor(
    private readonly scope: SeriesScope,
    private readonly field: SeriesField,
  ) {}

  @statistic('The newest sample.')
  get latest(): Promise<number | null> {
    return this.overall(Statistic.LATEST);
  }

  @Field(() => DateTimeScalar, { nullable: true, description: "The start of the newest sample's round." })
  get latestAt(): Promise<number | null> {
    return this.read(false).then(({ whole }) => whole.figure('LATEST_AT'));
  }

  @statistic('The time-weighted average, over the time that was measured. For restarts, their number.')
  get average(): Promise<number | null> {
    return this.overall(Statistic.AVERAGE);
  }

  @statistic('The lowest sample.')
  get min(): Promise<number | null> {
    return this.overall(Statistic.MIN);
  }

  @statistic('The highest sample.')
  get max(): Promise<number | null> {
    return this.overall(Statistic.MAX);
  }

  @statistic(
    'Value times seconds: bytes for a byte rate, core-seconds for cores. For restarts, their number.',
  )
  get total(): Promise<number | null> {
    return this.overall(Statistic.TOTAL);
  }

  @Field(() => Float, { description: 'How many seconds of the window have a sample.' })
  get measuredSeconds(): Promise<number> {
    return this.read(false).then(({ whole }) => whole.seconds);
  }

  values(by: Statistic): Promise<(number | null)[]> {
    return this.steps(by, VALUE_BYTES, (_time, value) => value);
  }

  points(by: Statistic): Promise<Point[]> {
    return this.steps(by, POINT_BYTES, (time, value) => ({ time, value }));
  }

  async percentile(percent: number): Promise<number | null> {
    const { windowHistory, resource, component, device } = this.scope;
    const [{ value, seconds }, measuredSeconds] = await Promise.all([
      windowHistory.percentiles[resource.name]({ component, device, field: this.field, percent }),
      windowHistory.hasExpiredSamples ? this.measuredSeconds : 0,
    ]);
    // Rollups are kept longer than samples, and a percentile of only the remaining samples would be misleading.
    return seconds < measuredSeconds ? null : value;
  }

  private async steps<Item>(
    by: Statistic,
    bytesEach: number,
    toItem: (time: number, value: number | null) => Item,
  ): Promise<Item[]> {
    const { windowHistory } = this.scope;
    windowHistory.chargePoints(bytesEach);
    const { steps } = await this.read(true);
    return windowHistory.eachStep((time, index) => toItem(time, steps.get(index, by)));
  }

  private overall(by: Statistic): Promise<number | null> {
    const { windowHistory, component, device } = this.scope;
    const ranking = windowHistory.ranked.find(
      ({ field, statistic }) => field === this.field && statistic === by,
    );

    const rank = device === WHOLE ? ranking?.ranks.find(({ id }) => id === component.id) : undefined;
    return rank ? Promise.resolve(rank.value) : this.read(false).then(({ whole }) => whole.get(by));
  }

  /** Reads the series at most once with steps and once without. A read with steps also provides the statistics. */
  private read(stepped: boolean): Promise<SeriesResult> {
    if (!this.result || (stepped && !this.stepped)) {
      const { windowHistory, resource, component, device } = this.scope;
      this.result = windowHistory.series[resource.name]({ component, device, field: this.field, stepped });
      this.stepped = stepped;
    }
    return this.result;
  }
}
