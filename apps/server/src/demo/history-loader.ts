import type { INestApplicationContext } from '@nestjs/common';
import { sumBy } from 'es-toolkit';
import { Backfill, Collector } from '#core/collection';
import { endOf, floorTo, Rounds, slotOf } from '#core/storage';
import { Clock, DAY_MS, HOUR_MS, Settings } from '#platform/config';
import { planHistory, roundsIn, type RoundSpan } from './history-plan.js';
import type { Registration } from './registrations.js';

type Task = Registration & { span: RoundSpan };

/** A forecast needs a week. That takes long to load, so only a cluster that has a growing pool gets it. */
const usualHistoryMs = ({ model }: Registration): number =>
  model.topology.world.growing ? 7 * DAY_MS : 25 * HOUR_MS;

/** Backfills the missing history of the simulated clusters, which must be paused. */
export class HistoryLoader {
  constructor(
    private readonly app: INestApplicationContext,
    private readonly registrations: readonly Registration[],
    private readonly historyMs: number | undefined,
  ) {}

  /**
   * Stores the history up to and including the current round, so that live collection has a whole interval in which to
   * take over.
   */
  async load(signal: AbortSignal, onProgress: (fraction: number) => void): Promise<void> {
    // The collector first finishes any rounds that an earlier run left open.
    await this.app.get(Collector).settled();
    await this.store(await this.missingHistory(), signal, onProgress);
    // A second pass covers the time that the first one took.
    await this.store(await this.missingHistory(), signal);
  }

  /** Returns the spans to store, sorted by their end, because storing a span seals every cluster's earlier hours. */
  private async missingHistory(): Promise<Task[]> {
    const now = this.app.get(Clock).now();
    const { intervalMs } = this.app.get(Settings);
    const ids = this.registrations.map(({ cluster }) => cluster.id);
    const lastRounds = await this.app.get(Rounds).last(ids, now);
    return this.registrations
      .flatMap((registration) => {
        const last = lastRounds.get(registration.cluster.id)?.round;
        const oldest = floorTo(now - (this.historyMs ?? usualHistoryMs(registration)), HOUR_MS);
        const start = Math.max(oldest, last ? endOf(slotOf(last)) : 0);
        return planHistory(start, now, intervalMs).map((span) => ({ ...registration, span }));
      })
      .sort((a, b) => a.span.end - b.span.end);
  }

  private async store(
    tasks: Task[],
    signal: AbortSignal,
    onProgress?: (fraction: number) => void,
  ): Promise<void> {
    const total = sumBy(tasks, ({ model, span }) => model.nodeNames.length * roundsIn(span));
    let done = 0;
    for (const { cluster, model, span } of tasks) {
      await this.app.get(Backfill).replay(cluster, span, model, () => {
        // Throwing rolls back the hour in progress, so the next start can resume from the last complete one.
        signal.throwIfAborted();
        onProgress?.(done / total);
        done += model.nodeNames.length;
      });
    }
  }
}
