import { setMaxListeners } from 'node:events';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import pLimit from 'p-limit';
import { ClusterRegistry } from '#clusters';
import { Clock, HOUR_MS, Log, Settings } from '#config';
import { isDatabaseOutage } from '#database';
import { floorTo, Rounds } from '#storage';
import { Cursor } from './cursor.entity.js';
import { Cursors, type LeasedCursor } from './cursors.js';
import { afterFailure, afterRefusals, afterStep } from './outcomes.js';
import { hasStopped, StepPlanner } from './step-planner.js';
import { StepSender } from './step-sender.js';
import { Store, StoreFailure, type Refusal } from './store.js';

const TICK_MS = 2000;
const CLUSTERS_AT_ONCE = 4;

class LeaseLost extends Error {}

const isWaiting = ({ retryAt }: Cursor, now: number): boolean => retryAt !== null && retryAt.getTime() > now;

/** Sends each cluster's finished rounds in order, from the database. Collection knows nothing of it. */
@Injectable()
export class RemoteWriter implements OnModuleDestroy {
  /** Null while remote write is off. */
  readonly store: Store | null;
  /** By cluster. */
  private readonly runs = new Map<number, Promise<void>>();
  private readonly turns = pLimit(CLUSTERS_AT_ONCE);
  private readonly stopping = new AbortController();

  constructor(
    private readonly registry: ClusterRegistry,
    private readonly rounds: Rounds,
    private readonly cursors: Cursors,
    private readonly planner: StepPlanner,
    private readonly sender: StepSender,
    private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.store = settings.remoteWriteUrl ? new Store(settings) : null;
    setMaxListeners(0, this.stopping.signal);
  }

  @Interval('remote write', TICK_MS)
  async tick(): Promise<void> {
    await this.startRuns().catch(this.report);
  }

  /** Of the enabled cluster that is furthest behind. Null if nothing is being sent. */
  async lagMs(now: number): Promise<number | null> {
    if (!this.store) return null;
    const cursors = await this.cursors.all();
    const reached = (await this.registry.list())
      .flatMap(({ id, enabled }) => (enabled ? (cursors.get(id) ?? []) : []))
      .map(({ sentUntil, slot }) => (sentUntil ?? slot).getTime());
    return reached.length > 0 ? Math.max(0, now - Math.min(...reached)) : null;
  }

  /** Resolves when the runs under way have sent all that they can. */
  async idle(): Promise<void> {
    await Promise.all(this.runs.values());
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.idle();
    this.store?.close();
  }

  private async startRuns(): Promise<void> {
    const { store, settings } = this;
    if (!store) return;
    const now = this.clock.now();
    const clusters = await this.registry.list();
    const cursors = await this.cursors.all();
    const newest = await this.rounds.last(
      clusters.map(({ id }) => id),
      now,
    );
    for (const cluster of clusters) {
      const { id } = cluster;
      const cursor = cursors.get(id);
      if (!cursor) {
        const start = floorTo(
          now - (settings.remoteWriteHistoryMs ?? settings.intervalMs),
          settings.intervalMs,
        );
        await this.cursors.begin(id, Math.max(0, start - 1));
      } else {
        const isBehind = (newest.get(id)?.round.slot ?? cursor.slot) > cursor.slot;
        if (isWaiting(cursor, now) || !(isBehind || hasStopped(cluster, cursor, now))) continue;
      }
      if (this.runs.has(id)) continue;
      const run = this.run(id, store).catch(this.report);
      this.runs.set(
        id,
        run.finally(() => this.runs.delete(id)),
      );
    }
  }

  /** A turn is one round, so that a cluster that is catching up does not hold the others back. */
  private async run(clusterId: number, store: Store): Promise<void> {
    let more = true;
    while (more) more = await this.turns(() => this.turn(clusterId, store));
  }

  /** Returns whether there may be more to send. */
  private async turn(clusterId: number, store: Store): Promise<boolean> {
    const cursor = this.stopping.signal.aborted ? null : await this.cursors.take(clusterId);
    if (!cursor) return false;
    const refusals: Refusal[] = [];
    let changes: Partial<Cursor> | null = null;
    try {
      changes = await this.advance(cursor, store, refusals);
      return changes !== null;
    } catch (error) {
      if (this.stopping.signal.aborted || error instanceof LeaseLost) return false;
      if (!(error instanceof StoreFailure)) this.report(error);
      changes = afterFailure(cursor, error, this.clock.now());
      return false;
    } finally {
      const outcome = { ...changes, ...afterRefusals(cursor, refusals, this.clock.now()) };
      await this.cursors.release(cursor, outcome);
      this.logChanges(cursor, Object.assign(new Cursor(), cursor, outcome));
    }
  }

  /** Null if there is nothing to do. */
  private async advance(
    cursor: LeasedCursor,
    store: Store,
    refusals: Refusal[],
  ): Promise<Partial<Cursor> | null> {
    const { clusterId } = cursor;
    const cluster = await this.registry.find(clusterId);
    const step =
      cluster && !isWaiting(cursor, this.clock.now()) && (await this.planner.next(cluster, cursor));
    if (!step) return null;
    if (step === 'expired') {
      this.log.warn(
        { clusterId, after: cursor.sentUntil },
        'Rounds may have expired before remote write sent them',
      );
      return { openAs: null };
    }
    const holdLease = async (): Promise<void> => {
      if (!(await this.cursors.extend(cursor))) throw new LeaseLost();
    };
    await this.sender.send(clusterId, step, { store, signal: this.stopping.signal, holdLease, refusals });
    return afterStep(step);
  }

  /** So that a lasting problem is one line, and not one for each attempt. */
  private logChanges(before: Cursor, now: Cursor): void {
    const { clusterId, failure, lastRefusal } = now;
    if (failure !== before.failure) {
      if (failure) this.log.warn({ clusterId, cause: failure }, 'Remote write is held up');
      else this.log.info({ clusterId }, 'Remote write goes on');
    }
    const samples = now.refusedSamples - before.refusedSamples;
    const quietMs = Number(now.lastRefusalAt) - Number(before.lastRefusalAt);
    if (samples > 0 && (lastRefusal !== before.lastRefusal || quietMs > HOUR_MS))
      this.log.warn({ clusterId, samples, cause: lastRefusal }, 'Remote write passes over refused samples');
  }

  /** The collector reports an outage of the database, and less often. */
  private readonly report = (error: unknown): void => {
    const quiet = this.stopping.signal.aborted || isDatabaseOutage(error);
    this.log[quiet ? 'debug' : 'error']({ err: error }, 'Remote write will be retried');
  };
}
