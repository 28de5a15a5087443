import { Field, Float, ObjectType } from '@nestjs/graphql';
import { WHOLE, type Resource, type SeriesField } from '#core/processing';
import { Statistic, type ComponentLocation, type Figure, type SeriesResult } from '#core/storage';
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
export abstract class Series {
  constructor(private readonly axis: Pick<WindowHistory, 'chargePoints' | 'eachStep'>) {}

  @statistic('The newest sample.')
  get latest(): Promise<number | null> {
    return this.figure(Statistic.LATEST);
  }

  @Field(() => DateTimeScalar, { nullable: true, description: "The start of the newest sample's round." })
  get latestAt(): Promise<number | null> {
    return this.figure('LATEST_AT');
  }

  @statistic('The time-weighted average, over the time that was measured. For restarts, their number.')
  get average(): Promise<number | null> {
    return this.figure(Statistic.AVERAGE);
  }

  @statistic('The lowest sample.')
  get min(): Promise<number | null> {
    return this.figure(Statistic.MIN);
  }

  @statistic('The highest sample.')
  get max(): Promise<number | null> {
    return this.figure(Statistic.MAX);
  }

  @statistic(
    'Value times seconds: bytes for a byte rate, core-seconds for cores. For restarts, their number.',
  )
  get total(): Promise<number | null> {
    return this.figure(Statistic.TOTAL);
  }

  @Field(() => Float, { description: 'How many seconds of the window have a sample.' })
  get measuredSeconds(): Promise<number> {
    return this.seconds();
  }

  values(by: Statistic): Promise<(number | null)[]> {
    return this.steps(by, VALUE_BYTES, (_time, value) => value);
  }

  points(by: Statistic): Promise<Point[]> {
    return this.steps(by, POINT_BYTES, (time, value) => ({ time, value }));
  }

  abstract percentile(percent: number): Promise<number | null>;

  protected abstract figure(figure: Figure): Promise<number | null>;

  protected abstract seconds(): Promise<number>;

  /** Returns a function from the index of a step to its value. */
  protected abstract stepValues(by: Statistic): Promise<(index: number) => number | null>;

  private async steps<Item>(
    by: Statistic,
    bytesEach: number,
    toItem: (time: number, value: number | null) => Item,
  ): Promise<Item[]> {
    this.axis.chargePoints(bytesEach);
    const valueOf = await this.stepValues(by);
    return this.axis.eachStep((time, index) => toItem(time, valueOf(index)));
  }
}

/** A series that is stored for one component. */
export class ComponentSeries extends Series {
  private stepped = false;
  private result: Promise<SeriesResult> | undefined;

  constructor(
    private readonly scope: SeriesScope,
    private readonly field: SeriesField,
  ) {
    super(scope.windowHistory);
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

  protected figure(figure: Figure): Promise<number | null> {
    const { windowHistory, component, device } = this.scope;
    const ranking = windowHistory.ranked.find(
      ({ field, statistic }) => field === this.field && statistic === figure,
    );

    const rank = device === WHOLE ? ranking?.ranks.find(({ id }) => id === component.id) : undefined;
    return rank ? Promise.resolve(rank.value) : this.read(false).then(({ whole }) => whole.figure(figure));
  }

  protected seconds(): Promise<number> {
    return this.read(false).then(({ whole }) => whole.seconds);
  }

  protected stepValues(by: Statistic): Promise<(index: number) => number | null> {
    return this.read(true).then(
      ({ steps }) =>
        (index) =>
          steps.get(index, by),
    );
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
