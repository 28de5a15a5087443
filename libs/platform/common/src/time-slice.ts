import { setImmediate } from 'node:timers/promises';
import { currentRequest, hasPriorityWork } from './request-scope.js';

/** How long a loop may block the event loop, which collection, sealing and queries share. */
const SLICE_MS = 5;
/** A small query needs the thread about six times, and waits for a slice of every large request each time. */
export const REQUEST_SLICE_MS = 1;

/** During a round, a request pauses after each slice, so shorter ones would cost it its share of the thread. */
const usualSliceMs = (): number => (currentRequest() && !hasPriorityWork() ? REQUEST_SLICE_MS : SLICE_MS);

/**
 * Lets a long loop yield to the event loop every few milliseconds. Checking and yielding are separate calls, because
 * even an unnecessary `await` takes time.
 */
export class TimeSlice {
  private endsAt: number;

  constructor(private readonly sliceMs = usualSliceMs) {
    this.endsAt = performance.now() + sliceMs();
  }

  isUsedUp(): boolean {
    return performance.now() >= this.endsAt;
  }

  /** Within a request, this waits until the request is scheduled again, and throws if the request has ended. */
  async yield(): Promise<void> {
    await (currentRequest()?.takeTurn() ?? setImmediate());
    this.endsAt = performance.now() + this.sliceMs();
  }

  /** Visits each item, and yields whenever the slice is used up. */
  async forEach<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
    for (const item of items) {
      visit(item);
      if (this.isUsedUp()) await this.yield();
    }
  }
}
