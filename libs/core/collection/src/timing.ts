import { slotAt } from '#core/storage';

const GOLDEN_RATIO = 0.6180339887;

/** Rounds are overdue after this many intervals, which is longer than a failover and a slow round together. */
export const OVERDUE_INTERVALS = 3;

/** Decides when one cluster's rounds start, and how long each phase may take. All times are in ms. */
export class Timing {
  /** The time allowed for reaching the API server and listing objects, before the nodes are read. */
  readonly preparationMs: number;
  /** The time allowed for reading one node. */
  readonly nodeMs: number;
  /** After this long, a read no longer counts against the concurrency limits, so that dead nodes cannot hold up live ones. */
  readonly slowReadMs: number;
  /** The same for cAdvisor, whose replies take a kubelet several times as long. */
  readonly slowCadvisorReadMs: number;
  /** The time allowed for a whole round. */
  readonly roundMs: number;
  /** How long before a round its cAdvisor reads start. */
  readonly cadvisorLeadMs: number;
  /** How far into each slot the round starts. Multiples of the golden ratio spread consecutive cluster ids evenly. */
  private readonly offsetMs: number;

  constructor(
    readonly intervalMs: number,
    clusterId: number,
  ) {
    this.preparationMs = Math.min(20_000, intervalMs / 3);
    this.nodeMs = Math.min(20_000, intervalMs / 2);
    this.slowReadMs = this.nodeMs / 20;
    this.slowCadvisorReadMs = 3 * this.slowReadMs;
    this.cadvisorLeadMs = Math.min(10_000, intervalMs / 4);
    this.roundMs = intervalMs * 0.9;
    this.offsetMs = (((clusterId * GOLDEN_RATIO) % 1) * intervalMs) / 2;
  }

  /** The first round is due at once. After that, one is due in each slot, but never so soon that the kubelets have no new values. */
  isDue(now: number, lastStartedAt: number | null): boolean {
    if (lastStartedAt === null) return true;
    const slot = slotAt(now, this.intervalMs).start;
    return (
      slot !== slotAt(lastStartedAt, this.intervalMs).start &&
      now >= slot + this.offsetMs &&
      Math.abs(now - lastStartedAt) >= this.intervalMs / 3
    );
  }
}

/** Resolves with true when `work` has settled, or with false after `ms`. The work is not canceled. */
export function waitAtMost(work: Promise<unknown>, ms: number): Promise<boolean> {
  // p-timeout would build an error with a stack trace for each read of a node.
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const end = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(end, end);
  });
}
