import { perResource, WHOLE, type Resource, type ResourceName, type SeriesField } from '#core/processing';
import {
  stepCount,
  stepStart,
  visibleSpan,
  type Calendar,
  type Device,
  type ComponentLocation,
  type Percentile,
  type PercentileRequest,
  type Rank,
  type ReadingsReader,
  type SeriesReader,
  type SeriesRequest,
  type SeriesResult,
  type ResourceHistory,
  type Statistic,
} from '#core/storage';
import { neverSettles, batched, currentWork } from '#platform/api';
import { DAY_MS } from '#platform/config';
import type { FillForecast, Forecast } from './fill-forecast.js';
import type { ReplyBudget } from './reply-budget.js';
import type { Plan, PlannedWindow } from './window-planner.js';

/** The most GraphQL fields of one Series that can wait for its statistics. */
const FIELDS_PER_SERIES = 7;

/** One field of all the components of a page. */
interface ColumnRequest extends Pick<SeriesRequest, 'field' | 'isBulk'> {
  components: readonly ComponentLocation[];
}

/**
 * One cluster's history over one window, for one request. The reads that GraphQL fields request are batched into one
 * scan for each resource. A resource that no field selects is not read.
 */
export class WindowHistory {
  readonly window: PlannedWindow;
  readonly series: Record<ResourceName, (request: SeriesRequest) => Promise<SeriesResult>>;
  /** Like `series`, without steps. A column takes one promise, which costs far less than one for each component. */
  readonly columns: Record<ResourceName, (request: ColumnRequest) => Promise<SeriesResult[]>>;
  readonly percentiles: Record<ResourceName, (request: PercentileRequest) => Promise<Percentile>>;
  readonly devices: Record<ResourceName, (component: ComponentLocation) => Promise<Device[]>>;
  /** Forecasts as of the window's last round. */
  readonly forecast: (component: ComponentLocation) => Promise<Forecast | null>;
  /** The results of rankings, kept so that selecting the ranked value needs no second read. */
  readonly ranked: {
    field: SeriesField;
    statistic: Statistic;
    ranks: readonly Rank[];
  }[] = [];
  private cachedTimestamps: Promise<number[]> | undefined;
  private cachedCoverage: Promise<number[]> | undefined;

  constructor(
    private readonly clusterId: number,
    private readonly plan: Plan,
    private readonly budget: ReplyBudget,
    private readonly services: {
      series: SeriesReader;
      readings: ReadingsReader;
      calendar: Calendar;
      forecast: FillForecast;
    },
  ) {
    const window = (this.window = plan.window);
    this.series = perResource((resource) => batched((requests) => this.readSeries(resource, requests)));
    this.columns = perResource((resource) => batched((requests) => this.readColumns(resource, requests)));
    this.percentiles = perResource((resource) =>
      batched((requests) => services.series.percentiles(this.source(resource), window, requests)),
    );
    this.forecast = batched((components) =>
      services.forecast.of(clusterId, components, visibleSpan(window).end),
    );
    this.devices = perResource((resource) =>
      batched((components) =>
        services.readings.devices(this.source(resource), visibleSpan(window), components),
      ),
    );
  }

  get hasExpiredSamples(): boolean {
    const { start, end } = this.window;
    return this.plan.storedForms.days.some(
      (day) => !day.hasSamples && day.start < end && day.start + DAY_MS > start,
    );
  }

  source(resource: Resource): ResourceHistory {
    return { clusterId: this.clusterId, resource, storedForms: this.plan.storedForms };
  }

  /** Counts one point per step against the reply's limit, and expects each to take about `bytesEach` of memory. */
  chargePoints(bytesEach = 0): void {
    const count = stepCount(this.window);
    this.budget.points.spend(count);
    currentWork()?.reply.expect(count * bytesEach);
  }

  /** Builds one value for each step, from the step's start in ms since the epoch and its index. */
  eachStep<Value>(valueAt: (time: number, index: number) => Value): Value[] {
    this.budget.points.check();
    const values: Value[] = [];
    for (let index = 0, count = stepCount(this.window); index < count; index++)
      values.push(valueAt(stepStart(this.window, index), index));
    return values;
  }

  /** Builds the list in a later microtask, after the page's other items have been counted against the limit. */
  timestamps(): Promise<number[]> {
    return (this.cachedTimestamps ??= Promise.resolve().then(() => this.eachStep((time) => time)));
  }

  coverage(): Promise<number[]> {
    return (this.cachedCoverage ??= this.readCoverage());
  }

  /** Results are released gradually, because all the fields that wait for them would otherwise resolve at once. */
  private async readSeries(resource: Resource, requests: readonly SeriesRequest[]) {
    const results = await this.read(resource, requests, requests.length);
    const valuesOf = (index: number): number =>
      FIELDS_PER_SERIES + (requests[index]?.stepped ? stepCount(this.window) / 10 : 0);
    return currentWork()?.reply.pace(results, valuesOf) ?? results;
  }

  private async readColumns(resource: Resource, columns: readonly ColumnRequest[]) {
    const requests = columns.flatMap(({ components, field, isBulk }) =>
      components.map((component) => ({ component, device: WHOLE, field, stepped: false, isBulk })),
    );
    const results = await this.read(resource, requests, columns.length);
    let end = 0;
    const byColumn = columns.map(({ components }) => results.slice(end, (end += components.length)));
    return currentWork()?.reply.pace(byColumn, (index) => byColumn[index]?.length ?? 0) ?? byColumn;
  }

  private read(resource: Resource, requests: readonly SeriesRequest[], waitingFields: number) {
    return this.withinBudget(waitingFields, () =>
      this.services.series.read(this.source(resource), this.window, requests),
    );
  }

  /** Starts a read once the reply fits its limits. `waitingFields` is the number of GraphQL fields that fail if it does. */
  async withinBudget<Result>(waitingFields: number, read: () => Promise<Result>): Promise<Result> {
    const work = currentWork();
    try {
      this.budget.points.check();
      await work?.reply.charge();
      return await read();
    } catch (error) {
      work?.noteFailures(waitingFields, error);
      if (work?.signal.aborted) return neverSettles();
      throw error;
    }
  }

  private async readCoverage(): Promise<number[]> {
    const { start, end, stepMs, settledUntil } = this.window;
    const settled = { start, end: Math.min(end, settledUntil) };
    const covered = await this.services.calendar.cachedCoveredSeconds(
      this.clusterId,
      settled,
      stepMs,
      this.plan.storedForms,
    );
    return this.eachStep((time, index) => {
      const seconds = (Math.min(stepStart(this.window, index + 1), settledUntil) - time) / 1000;
      return seconds > 0 ? Math.min(1, (covered.get(index) ?? 0) / seconds) : 0;
    });
  }
}
