import { LRUCache } from 'lru-cache';
import { eventCount, kinds, WatchedList, type KubeClient, type KubeEvent } from '#platform/kubernetes';

/** Events that were seen only in a failed list are never reported as removed, so their number needs a bound. */
const MAX_EVENTS = 200_000;

/** Watches a cluster's Warning events, and keeps only the count of each. */
export function watchWarningEvents(
  client: KubeClient | null,
  onWarning: (event: KubeEvent, earlierCount: number) => void,
  onBadObject: (error: unknown) => void,
): WatchedList<string> {
  // The counts are not the list's items, because a list that fails partway is discarded after its events were reported.
  const counts = new LRUCache<string, number>({ maxSize: MAX_EVENTS, sizeCalculation: () => 1 });
  return new WatchedList({
    client,
    kind: kinds.Event,
    fieldSelector: 'type=Warning',
    trim(event: KubeEvent) {
      const uid = event.metadata?.uid ?? '';
      const [earlierCount, count] = [counts.get(uid) ?? 0, eventCount(event)];
      if (event.type === 'Warning' && count > earlierCount) {
        counts.set(uid, count);
        onWarning(event, earlierCount);
      }
      return uid;
    },
    onRemoved: (uid) => counts.delete(uid),
    onCallbackError: onBadObject,
  });
}
