import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import pLimit from 'p-limit';
import { DataSource } from 'typeorm';
import { Clock, HOUR_MS, Log } from '#config';
import { underLock, type Lock } from '#database';
import { Retention } from './retention.js';
import { Sealer, type Period } from './sealer.js';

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

  /** Does all that is due. What it releases, the next pass drops. */
  pass(now: number): Promise<void> {
    const { sealer, retention } = this;
    const unlessBusy = ({ clusterId }: Period, job: Job): Promise<void> =>
      this.locked({ ...historyOf(clusterId), unlessBusy: true }, job);
    return this.oneAtATime(async () => {
      this.stopping.signal.throwIfAborted();
      for (const hour of await sealer.dueHours(now))
        await unlessBusy(hour, (signal) => sealer.seal(hour, signal));
      for (const day of await sealer.dueDays(now))
        await unlessBusy(day, (signal) => sealer.rollUp(day, signal));
      await this.locked({ ...RETENTION, unlessBusy: true }, async (signal) => {
        await retention.release(now, signal);
        await retention.drop();
      });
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
