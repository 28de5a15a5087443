import type { Cluster } from '#clusters';
import type { Resource } from '#processing';
import type {
  Catalogue,
  HistoryReader,
  Location,
  Rounds,
  Span,
  StoredComponent,
  StoredReading,
} from '#storage';
import type { TimeRange, WindowArgs } from '../schema/inputs.js';
import { batched, Memo } from './batch.js';
import type { PointBudget } from './point-budget.js';
import { toSpan } from './range.js';
import { Timeline } from './timeline.js';
import type { PlannedWindow, WindowPlanner } from './window-planner.js';

export interface HistoryServices {
  catalogue: Catalogue;
  reader: HistoryReader;
  rounds: Rounds;
  planner: WindowPlanner;
}

/** A reading's place in order: slot, device. */
export type ReadingKey = [number, string];

/** One cluster's history as one request sees it: with one `now`, and with like reads gathered into one. */
export class ClusterHistory {
  readonly lastSlot: (shard: number) => Promise<Date | undefined>;
  readonly component: (id: number) => Promise<StoredComponent | undefined>;
  readonly componentByKey: (key: string) => Promise<StoredComponent | undefined>;
  private readonly windows = new Memo<Promise<PlannedWindow>>();
  private readonly spans = new Memo<Promise<Span>>();
  private readonly timelines = new Memo<Timeline>();
  private readonly readingLoaders = new Memo<(component: Location) => Promise<StoredReading[]>>();
  private readonly readingCounters = new Memo<(component: Location) => Promise<number>>();

  constructor(
    readonly cluster: Cluster,
    readonly now: number,
    private readonly budget: PointBudget,
    readonly services: HistoryServices,
  ) {
    this.lastSlot = batched(async (shards) => {
      const slots = await services.catalogue.lastSlots(cluster.id, [...new Set(shards)]);
      return shards.map((shard) => slots.get(shard));
    });
    this.component = batched(async (ids) => {
      const found = new Map(
        (await services.catalogue.byIds(cluster.id, ids)).map((stored) => [stored.id, stored]),
      );
      return ids.map((id) => found.get(id));
    });
    this.componentByKey = batched(async (keys) => {
      const found = new Map(
        (await services.catalogue.byKeys(cluster.id, keys)).map((stored) => [stored.key, stored]),
      );
      return keys.map((key) => found.get(key));
    });
  }

  async timeline({ range, step }: WindowArgs): Promise<Timeline> {
    const span = toSpan(range, this.now);
    const plan = () => this.services.planner.plan(this.cluster.id, span, step, this.now);
    return this.timelineOver(await this.windows.get([span, step], plan));
  }

  timelineOver(window: PlannedWindow): Timeline {
    return this.timelines.get(
      window,
      () => new Timeline(this.cluster.id, window, this.budget, this.services),
    );
  }

  wholeRounds(range: TimeRange | null | undefined): Promise<Span> {
    const span = toSpan(range, this.now);
    return this.spans.get(span, () => this.services.planner.wholeRounds(this.cluster.id, span, this.now));
  }

  /** At least `count` readings, oldest first, if there are so many after `after`. */
  readings(
    component: Location,
    resource: Resource,
    span: Span,
    count: number,
    after?: ReadingKey,
  ): Promise<StoredReading[]> {
    this.budget.spend(count);
    const [afterSlot, afterDevice] = after ?? [-1, ''];
    const load = this.readingLoaders.get([resource.name, span, count, after], () =>
      batched(async (components) => {
        this.budget.check();
        const remaining = { start: Math.max(span.start, afterSlot), end: span.end };
        return this.services.reader.readings(
          { clusterId: this.cluster.id, resource },
          remaining,
          components,
          {
            count,
            accept: (slot, device) => slot > afterSlot || device > afterDevice,
          },
        );
      }),
    );
    return load(component);
  }

  countReadings(component: Location, resource: Resource, span: Span): Promise<number> {
    const count = this.readingCounters.get([resource.name, span], () =>
      batched((components) =>
        this.services.reader.countReadings({ clusterId: this.cluster.id, resource }, span, components),
      ),
    );
    return count(component);
  }
}
