// A small query needs the thread several times, once after each database trip. If a round processed a node in each
// gap, the query would take as long as those nodes together. So the round waits for it, briefly.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Release } from './request-scope.js';

/** A request that has taken longer than this is not a small one. */
const HEAD_START_MS = 30;
/** The largest fraction of the time that a round waits, so that a flood of requests cannot stall it. */
const MAX_SHARE = 0.15;
/** Time in which the round waited less than that is saved for later, up to this much. */
const MAX_CREDIT_MS = 100;

export class HeadStarts {
  private readonly requests = new Set<{ startedAt: number }>();
  private creditMs = MAX_CREDIT_MS;
  private creditedAt: number;

  constructor(
    private readonly now = () => performance.now(),
    private readonly pause: () => Promise<void> = () => sleep(1),
  ) {
    this.creditedAt = now();
  }

  /** Call it when a request arrives, and call the result when the request has been answered. */
  begin(): Release {
    const request = { startedAt: this.now() };
    this.requests.add(request);
    return () => this.requests.delete(request);
  }

  /** Resolves when no request is new, or when waiting has used up its share of the time. */
  async wait(): Promise<void> {
    for (let time = this.now(); this.mustWaitAt(time);) {
      await this.pause();
      const before = time;
      time = this.now();
      this.creditMs -= time - before;
    }
  }

  private mustWaitAt(time: number): boolean {
    this.creditMs = Math.min(this.creditMs + MAX_SHARE * (time - this.creditedAt), MAX_CREDIT_MS);
    this.creditedAt = time;
    return this.creditMs > 0 && [...this.requests].some(({ startedAt }) => time - startedAt < HEAD_START_MS);
  }
}

/** The thread is shared by the whole process, so this is too. */
export const headStarts = new HeadStarts();
