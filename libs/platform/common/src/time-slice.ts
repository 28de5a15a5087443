import { setImmediate } from 'node:timers/promises';
import { currentRequest } from './request-scope.js';

/** How long a loop may block the event loop, which collection, sealing and queries share. */
const SLICE_MS = 5;

/**
 * Lets a long loop yield to the event loop every few milliseconds. Checking and yielding are separate calls, because
 * even an unnecessary `await` takes time.
 */
export class TimeSlice {
  private sliceStart = performance.now();

  constructor(private readonly sliceMs = SLICE_MS) {}

  isUsedUp(): boolean {
    return performance.now() - this.sliceStart >= this.sliceMs;
  }

  /** Within a request, this waits until the request is scheduled again, and throws if the request has ended. */
  async yield(): Promise<void> {
    await (currentRequest()?.takeTurn() ?? setImmediate());
    this.sliceStart = performance.now();
  }

  /** Visits each item, and yields whenever the slice is used up. */
  async forEach<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
    for (const item of items) {
      visit(item);
      if (this.isUsedUp()) await this.yield();
    }
  }
}
