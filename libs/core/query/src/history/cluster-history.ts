import { uniq } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import type { Resource } from '#core/processing';
import type {
  Calendar,
  ComponentLocation,
  PopulationReader,
  Ranker,
  ReadingsReader,
  SeriesReader,
  Slot,
  Span,
  ComponentEntity,
  StoredReading,
  StoredForms,
  TotalReader,
} from '#core/storage';
import { batched, currentWork } from '#platform/api';
import { Memo } from '#platform/common';
import type { TimeRange, WindowArgs } from '../schema/inputs.js';
import type { CachedCatalog } from './cached-catalog.js';
import type { FillForecast } from './fill-forecast.js';
import { toRequestedRange, type RequestedRange } from './range.js';
import type { ReplyBudget } from './reply-budget.js';
import { WindowHistory } from './window-history.js';
import type { Plan, PlannedWindow, WindowPlanner } from './window-planner.js';

export interface HistoryServices {
  catalog: CachedCatalog;
  calendar: Calendar;
  series: SeriesReader;
  ranker: Ranker;
  totals: TotalReader;
  populations: PopulationReader;
  readings: ReadingsReader;
  planner: WindowPlanner;
  forecast: FillForecast;
}

/** The heap that a reading takes between being read and being sent. */
const READING_BYTES = 600;
const MIN_INTERVAL_MS = 10_000;

/** The key that sorts readings: slot, device. */
export type ReadingKey = [number, string];

/** One cluster's history, for one request. It uses a single `now`, and batches similar reads. */
export class ClusterHistory {
  readonly lastSlot: (shard: number) => Promise<Slot | undefined>;
  readonly component: (id: number) => Promise<ComponentEntity | undefined>;
  readonly componentByKey: (key: string) => Promise<ComponentEntity | undefined>;
  private readonly memo = new Memo<unknown>();

  constructor(
    readonly cluster: Cluster,
    readonly now: number,
    readonly budget: ReplyBudget,
    readonly services: HistoryServices,
  ) {
    this.lastSlot = batched(async (shards) => {
      const slots = await services.catalog.lastSlots(cluster.id, uniq(shards));
      return shards.map((shard) => slots.get(shard));
    });
    this.component = batched(async (ids) => {
      const found = new Map(
        (await services.catalog.byIds(cluster.id, ids)).map((stored) => [stored.id, stored]),
      );
      return ids.map((id) => found.get(id));
    });
    this.componentByKey = batched(async (keys) => {
      const found = new Map(
        (await services.catalog.byKeys(cluster.id, keys)).map((stored) => [stored.key, stored]),
      );
      return keys.map((key) => found.get(key));
    });
  }

  /** Computes a value once per request. The key's first item names the kind of value. */
  memoize<Value>(key: [string, ...unknown[]], make: () => Value): Value {
    return this.memo.get(key, make) as Value;
  }

  /**
   * Returns the history over the window that a cursor has pinned, or else over the window that the arguments request.
   */
  inWindow({ range, step }: WindowArgs, pinned?: PlannedWindow): Promise<WindowHistory> {
    if (!pinned) return this.inPlannedWindow(toRequestedRange(range, this.now), step);
    return this.memoize(['pinned window', pinned], async () =>
      this.historyFor({ window: pinned, storedForms: await this.storedForms(pinned) }),
    );
  }

  /** Returns the history over the window that `last: lengthMs` would have given at an earlier time. */
  inWindowBefore(time: number, lengthMs: number): Promise<WindowHistory> {
    return this.inPlannedWindow(toRequestedRange({ last: lengthMs }, time));
  }

  roundAlignedSpan(range: TimeRange | null | undefined): Promise<Span> {
    const requested = toRequestedRange(range, this.now);
    return this.memoize(['whole rounds', requested], async () =>
      this.services.planner.alignToRounds(this.cluster.id, requested, await this.storedForms(requested)),
    );
  }

  /** Returns the oldest readings after `after`: at least `count`, if that many exist. */
  readings(
    component: ComponentLocation,
    resource: Resource,
    span: Span,
    count: number,
    after?: ReadingKey,
  ): Promise<StoredReading[]> {
    this.budget.points.spend(count);
    const [afterSlot, afterDevice] = after ?? [-1, ''];
    const load = this.memoize(['readings', resource.name, span, count, after], () =>
      batched(async (components: readonly ComponentLocation[]) => {
        this.budget.points.check();
        const rounds = Math.ceil((span.end - span.start) / MIN_INTERVAL_MS);
        const reply = currentWork()?.reply;
        reply?.expect(components.length * Math.min(count, rounds) * READING_BYTES);
        await reply?.charge();
        const source = { clusterId: this.cluster.id, resource, storedForms: await this.storedForms(span) };
        const remaining = { start: Math.max(span.start, afterSlot), end: span.end };
        return this.services.readings.readings(source, remaining, components, {
          count,
          accept: (slot, device) => slot > afterSlot || device > afterDevice,
        });
      }),
    );
    return load(component);
  }

  countReadings(component: ComponentLocation, resource: Resource, span: Span): Promise<number> {
    const count = this.memoize(['count of readings', resource.name, span], () =>
      batched(async (components: readonly ComponentLocation[]) => {
        const source = { clusterId: this.cluster.id, resource, storedForms: await this.storedForms(span) };
        return this.services.readings.count(source, span, components);
      }),
    );
    return count(component);
  }

  private inPlannedWindow(range: RequestedRange, stepMs?: number | null): Promise<WindowHistory> {
    return this.memoize(['window', range, stepMs], async () => {
      const storedForms = await this.storedForms(range);
      return this.historyFor(
        await this.services.planner.plan(this.cluster.id, range, stepMs, this.now, storedForms),
      );
    });
  }

  private historyFor(plan: Plan): WindowHistory {
    return new WindowHistory(this.cluster.id, plan, this.budget, this.services);
  }

  private storedForms({ start, end }: Span): Promise<StoredForms> {
    return this.memoize(['stored forms', start, end], () => {
      const reading = this.services.calendar.storedForms(this.cluster.id, { start, end });
      this.services.catalog.useVersionOf(reading);
      return reading;
    });
  }
}
