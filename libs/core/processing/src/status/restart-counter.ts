import type { ListedPod } from './status-facts.js';

/** How far the cluster's clocks may be behind kubetide's. */
const CLOCK_SKEW_MS = 300_000;

/** The restart counts of the last stored round that had status. */
export interface StoredRestartCounts {
  /** Milliseconds since the epoch. */
  collectedAt: number;
  /** The count of every pod and container in that round, by component key. */
  counts: Map<string, number>;
}

/** The restart count of a pod or container, and how much it rose since the previous round. */
export interface Restarts {
  count: number;
  added: number;
}

const NEVER_RESTARTED: Restarts = { count: 0, added: 0 };

/**
 * Turns restart counts into restarts since the previous round. A count that falls, as it can when a node reboots, is a
 * new baseline. Most counts are 0, so only the others are remembered.
 */
export class RestartCounter {
  /** A static pod's count is null until its kubelet has reported it. */
  private previous: Map<string, number | null>;
  private current = new Map<string, number | null>();
  /** During the first round, the time of the stored counts, or Infinity if there are none. Afterwards null. */
  private storedAt: number | null;

  constructor(stored: StoredRestartCounts | null) {
    this.previous = stored?.counts ?? new Map<string, number>();
    this.storedAt = stored?.collectedAt ?? Infinity;
  }

  /** Returns null for a pod that has already been counted in this round. */
  ofPod(key: string, pod: ListedPod, isDeleted: boolean): Restarts | null {
    const { restartCount, isStatic } = pod.status;
    if (restartCount === 0 && !isStatic) return NEVER_RESTARTED;
    if (this.current.has(key)) return null;
    const known = this.previous.get(key) ?? null;
    const count = restartCount ?? known ?? (isStatic ? null : 0);
    this.current.set(key, count);
    if (count === null) return { count: NaN, added: 0 };
    const before = known ?? (this.beganAtZero(pod, isDeleted) ? 0 : count);
    return { count, added: Math.max(0, count - before) };
  }

  /** A container's restarts are among its pod's, so none is counted when the pod is first seen. */
  ofContainer(key: string, count: number, pod: Restarts): Restarts {
    if (count === 0) return NEVER_RESTARTED;
    this.current.set(key, count);
    const added = Math.max(0, count - (this.previous.get(key) ?? 0));
    return { count, added: Math.min(added, pod.added) };
  }

  endRound(): void {
    this.previous = this.current;
    this.current = new Map();
    this.storedAt = null;
  }

  /** Whether a pod without a remembered count had no restarts at the previous round. */
  private beganAtZero({ status, finished, startedAt }: ListedPod, isDeleted: boolean): boolean {
    if (status.isStatic) return false;
    if (this.storedAt === null) return true;
    // Every active pod has a stored count. One that has ended has none, although its restarts may have been counted.
    return (startedAt ?? 0) > this.storedAt - (finished || isDeleted ? 0 : CLOCK_SKEW_MS);
  }
}
