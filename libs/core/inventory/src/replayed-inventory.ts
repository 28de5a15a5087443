import type { CadvisorReading } from '#platform/kubernetes';
import { cacheOf } from './caches.js';
import { Inventory } from './inventory.js';

/** Supplies a cluster's state at any past time, for backfilling. Times are in ms since the epoch. */
export interface PastCluster {
  /** Returns the watch events between two times. If `from` is null, every object is ADDED. */
  changesBetween(
    from: number | null,
    to: number,
  ): Iterable<{ kind: string; type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: object }>;
  /** Returns the kubelet's summary, or null for a node that could not be read. */
  summary(nodeName: string, time: number): unknown;
  /** Returns the node's cAdvisor metrics, or null if they could not be read. */
  cadvisor?(nodeName: string, time: number): CadvisorReading | null;
}

const ignore = (): void => undefined;

/** An inventory that replays a cluster's past instead of watching its API server. */
export class ReplayedInventory extends Inventory {
  private currentTime: number | null = null;

  constructor(private readonly past: PastCluster) {
    super(null, {
      onInterrupted: ignore,
      onPod: ignore,
      onNode: ignore,
      onBadObject(error) {
        throw error;
      },
    });
  }

  advanceTo(time: number): void {
    const from = this.currentTime;
    this.currentTime = time;
    for (const { kind, type, object } of this.past.changesBetween(from, time))
      (kind === 'Event' ? this.warningEvents : cacheOf(this.caches, kind)?.watch)?.apply({ type, object });
  }

  override now(): number {
    return this.currentTime ?? 0;
  }
}
