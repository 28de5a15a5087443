import { perResource, type ResourceName } from '#processing';
import {
  stepCount,
  type Device,
  type HistoryReader,
  type Location,
  type Rounds,
  type SeriesRequest,
  type SeriesResult,
} from '#storage';
import { batched } from './batch.js';
import type { PointBudget } from './point-budget.js';
import type { PlannedWindow } from './window-planner.js';

/**
 * One cluster's history over one window, for one request. Fields ask for what they need, and all that is asked of a
 * resource together is one scan; a resource that no field asks for is not read.
 */
export class Timeline {
  readonly series: Record<ResourceName, (request: SeriesRequest) => Promise<SeriesResult>>;
  readonly devices: Record<ResourceName, (component: Location) => Promise<Device[]>>;
  private knownCoverage: Promise<number[]> | undefined;

  constructor(
    private readonly clusterId: number,
    readonly window: PlannedWindow,
    private readonly budget: PointBudget,
    private readonly services: { reader: HistoryReader; rounds: Rounds },
  ) {
    const { reader } = services;
    this.series = perResource((resource) =>
      batched(async (requests) => {
        budget.check();
        return reader.series({ clusterId, resource }, window, requests);
      }),
    );
    this.devices = perResource((resource) =>
      batched((components) => reader.devices({ clusterId, resource }, window, components)),
    );
  }

  /** Charges the reply for one value per step. */
  spendPoints(): void {
    this.budget.spend(stepCount(this.window));
  }

  /** One value for each step, from its start in ms since the epoch and its index. */
  eachStep<Value>(valueAt: (time: number, index: number) => Value): Value[] {
    const { start, stepMs } = this.window;
    return Array.from({ length: stepCount(this.window) }, (_, index) =>
      valueAt(start + index * stepMs, index),
    );
  }

  coverage(): Promise<number[]> {
    const { stepMs, settledUntil } = this.window;
    const settled = { start: this.window.start, end: Math.min(this.window.end, settledUntil) };
    return (this.knownCoverage ??= this.services.rounds
      .coveredSeconds(this.clusterId, settled, stepMs)
      .then((covered) =>
        this.eachStep((time, index) => {
          const seconds = Math.min(stepMs, settledUntil - time) / 1000;
          return seconds > 0 ? Math.min(1, (covered.get(index) ?? 0) / seconds) : 0;
        }),
      ));
  }
}
