import { LRUCache } from 'lru-cache';
import type { KubeEvent } from '#platform/kubernetes';
import { explainsDeath } from '../detection/classify-death.js';
import { latestFirst, toCapturedEvent, type CapturedEvent } from './events.js';

const MAX_EVENTS = 5000;
const MAX_EVENTS_OF_POD = 5;

/** Keeps the evictions and probe failures that the watch of Warning events has shown, for the pods that had them last. */
export class WatchedWarnings {
  private readonly byPod = new LRUCache<string, CapturedEvent[]>({
    maxSize: MAX_EVENTS,
    sizeCalculation: ({ length }) => length,
  });

  add(given: KubeEvent): void {
    const event = toCapturedEvent(given);
    if (!explainsDeath(event)) return;
    const others = this.about(event.uid).filter(
      ({ container, message }) => container !== event.container || message !== event.message,
    );
    this.byPod.set(event.uid, latestFirst([event, ...others]).slice(0, MAX_EVENTS_OF_POD));
  }

  /** Returns a pod's events, latest first. */
  about(uid: string): CapturedEvent[] {
    return this.byPod.get(uid) ?? [];
  }
}
