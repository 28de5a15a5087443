import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import pLimit from 'p-limit';
import { DataSource } from 'typeorm';
import { Clock, HOUR_MS, Log } from '#config';
import { isDatabaseOutage, underLock, type Lock } from '#database';
import { Retention } from './retention.js';
import { Sealer } from './sealer.js';

const PASS_EVERY_MS = 60_000;
const RETENTION: Lock = { name: 'kubetide retention' };
const historyOf = (clusterId: number): Lock => ({ name: 'kubetide history', id: clusterId });

type Job = (signal: AbortSignal) => Promise<void>;

export interface SealingBacklog {
  /** Counting each cluster's. */
  hours: number;
  /** Since the oldest of them ended; 0 if none is due. */
  lagMs: number;
}

/** Seals, expires and erases history, one job at a time. Several servers each seal what no other is at. */
@Injectable()
export class Upkeep implements OnModuleDestroy {
  private readonly oneAtATime = pLimit(1);
  private readonly stopping = new AbortController();

  constructor(
    private readonly dataSource: DataSource,
    private readonly sealer: Sealer,
    private readonly retention: Retention,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  @Interval(PASS_EVERY_MS)
  async passIfIdle(): Promise<void> {
    if (this.oneAtATime.activeCount > 0) return;
    await this.pass(this.clock.now()).catch((error: unknown) => {
      if (!this.stopping.signal.aborted) this.log.warn({ err: error }, 'Upkeep of history will be retried');
    });
  }

  /**
   * Does all that is due. What it releases, the next pass drops. A job that fails holds up no other, so that retention
   * goes on beside a damaged hour or on a full disk; the first failure is thrown at the end.
   */
  pass(now: number): Promise<void> {
    const { sealer, retention } = this;
    const failures: unknown[] = [];
    const attempt = (lock: Lock, job: Job): Promise<void> =>
      this.locked({ ...lock, unlessBusy: true }, job).catch((error: unknown) => {
        if (this.stopping.signal.aborted || isDatabaseOutage(error)) throw error;
        failures.push(error);
      });
    return this.oneAtATime(async () => {
      this.stopping.signal.throwIfAborted();
      for (const hour of await sealer.dueHours(now))
        await attempt(historyOf(hour.clusterId), (signal) => sealer.seal(hour, signal));
      for (const day of await sealer.dueDays(now))
        await attempt(historyOf(day.clusterId), (signal) => sealer.rollUp(day, signal));
      await attempt(RETENTION, (signal) => retention.release(now, signal));
      await attempt(RETENTION, () => retention.drop());
      if (failures.length > 0) throw failures[0];
    });
  }

  async backlog(now: number): Promise<SealingBacklog> {
    const due = await this.sealer.dueHours(now);
    return { hours: due.length, lagMs: due[0] ? now - due[0].start.getTime() - HOUR_MS : 0 };
  }

  /** The cluster must no longer be collected. */
  erase(clusterId: number): Promise<void> {
    return this.oneAtATime(() =>
      this.locked(historyOf(clusterId), (signal) => this.retention.erase(clusterId, signal)),
    );
  }

  /** Runs a job while no partition can be dropped. The signal aborts when the server stops. */
  withoutRetention(job: Job): Promise<void> {
    return this.oneAtATime(() => this.locked(RETENTION, job));
  }

  async onModuleDestroy(): Promise<void> {
    await this.stop();
  }

  /** Cuts the jobs short, and waits for that. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.oneAtATime(() => undefined);
  }

  private locked(lock: Lock, job: Job): Promise<void> {
    return underLock(this.dataSource, lock, this.stopping.signal, job);
  }
}
