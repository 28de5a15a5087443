import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { clamp } from 'es-toolkit';
import { hasPriorityWork, REQUEST_SLICE_MS } from '#platform/common';
import type { KeyId } from './fair-pool.js';

/**
 * While a round keeps the thread busy, each turn is followed by a pause this many times as long. Requests then get a
 * quarter of the thread.
 */
const PAUSE_PER_TURN = 3;
/**
 * A turn that only starts a request leads to more work later, so it counts as at least this long. That is about what a
 * small query costs, with its statements.
 */
const SHORTEST_TURN_MS = 4;
/**
 * Time in which requests used less than their share is credited against later pauses, up to this much. Light traffic
 * then never waits, even when a few requests arrive together or a garbage collection falls in a turn.
 */
const MAX_CREDIT_MS = 500;

/** Resolves once the microtask queue is empty. */
export const afterMicrotasks = (): Promise<void> =>
  new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

/** Removes and returns a map's first entry. Setting that entry again puts it last. */
function takeFirst<Key, Value>(map: Map<Key, Value>): [Key, Value] {
  const [entry] = map as Iterable<[Key, Value]> as [[Key, Value]];
  map.delete(entry[0]);
  return entry;
}

/**
 * Shares the thread among requests. A turn is one request's chance to run a small piece of its work. All requests
 * together get one time slice per iteration of the event loop. Turns rotate among API keys, and among the requests of
 * each key.
 */
export class TurnScheduler {
  /** The time that requests have spent in turns. */
  usedMs = 0;
  private readonly queues = new Map<KeyId, Map<object, (() => void)[]>>();
  private isRunning = false;
  /** While a round keeps the thread busy, the next turn waits until this time. If it is past, that is the credit. */
  private pauseEndsAt = -Infinity;

  /** Calls `proceed` when it is the request's turn. */
  enqueue(key: KeyId, request: object, proceed: () => void): void {
    const requestsOfKey = this.queues.get(key) ?? new Map<object, (() => void)[]>();
    const callbacks = requestsOfKey.get(request) ?? [];
    callbacks.push(proceed);
    this.queues.set(key, requestsOfKey.set(request, callbacks));
    if (!this.isRunning) void this.run();
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    while (this.queues.size > 0) {
      await this.yieldToRounds();
      const start = performance.now();
      let lastMs: number;
      do {
        this.next()?.();
        await afterMicrotasks();
        lastMs = performance.now() - start;
      } while (this.queues.size > 0 && lastMs < REQUEST_SLICE_MS && !hasPriorityWork());
      this.usedMs += lastMs;
      const creditMs = clamp(start - this.pauseEndsAt, 0, MAX_CREDIT_MS);
      this.pauseEndsAt = performance.now() + PAUSE_PER_TURN * Math.max(lastMs, SHORTEST_TURN_MS) - creditMs;
    }
    this.isRunning = false;
  }

  private next(): (() => void) | undefined {
    const [key, requestsOfKey] = takeFirst(this.queues);
    const [request, callbacks] = takeFirst(requestsOfKey);
    const proceed = callbacks.shift();
    if (callbacks.length > 0) requestsOfKey.set(request, callbacks);
    if (requestsOfKey.size > 0) this.queues.set(key, requestsOfKey);
    return proceed;
  }

  /**
   * Yields to the event loop, and pauses while a round is running. The pause ends early if the thread is idle, as it is
   * when the round is only waiting for its nodes.
   */
  private async yieldToRounds(): Promise<void> {
    await setImmediate();
    while (hasPriorityWork() && performance.now() < this.pauseEndsAt) {
      const before = performance.eventLoopUtilization();
      await sleep(1);
      if (performance.eventLoopUtilization(before).utilization < 0.5) return;
    }
  }
}
