import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import pLimit from 'p-limit';
import { DataSource } from 'typeorm';
import { Clock, Log } from '#config';
import { Retention } from './retention.js';
import { Sealer } from './sealer.js';

const PASS_EVERY_MS = 60_000;

/** Seals, expires and erases history: one job at a time, among all the servers of a database. */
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
    return this.exclusively(async (signal) => {
      await this.sealer.sealDue(now, signal);
      await this.retention.drop();
      await this.retention.release(now, signal);
    });
  }

  /** The cluster must no longer be collected. */
  erase(clusterId: number): Promise<void> {
    return this.exclusively((signal) => this.retention.erase(clusterId, signal));
  }

  /** The signal aborts when the server stops. */
  exclusively(job: (signal: AbortSignal) => Promise<void>): Promise<void> {
    return this.oneAtATime(() => {
      this.stopping.signal.throwIfAborted();
      return this.dataSource.transaction(async (lockHolder) => {
        await lockHolder.query(`SELECT pg_advisory_xact_lock(hashtext('kubetide upkeep'))`);
        await job(this.stopping.signal);
      });
    });
  }

  async onModuleDestroy(): Promise<void> {
    await this.stop();
  }

  /** Cuts the jobs short, and waits for that. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.oneAtATime(() => undefined);
  }
}
