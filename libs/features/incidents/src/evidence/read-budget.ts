import { MINUTE_MS, type Clock } from '#platform/config';

/** How many incidents may have their evidence read in one minute. */
const MAX_READS_PER_MINUTE = {
  subject: 3,
  group: 5,
  cluster: 60,
  /**
   * How many of the cluster's reads may go to a group's later incidents. The rest are reserved for each group's first.
   */
  repeats: 20,
};

/** Named counters that all reset at the start of each minute. */
export class PerMinuteCounter {
  private readonly counts = new Map<string, number>();
  private minute = 0;

  constructor(private readonly clock: Clock) {}

  /** Increments every named counter and returns true, unless one of them has reached its limit. */
  take(limits: Record<string, number>): boolean {
    const entries = Object.entries(limits);
    if (entries.some(([name, limit]) => this.count(name) >= limit)) return false;
    for (const [name] of entries) this.counts.set(name, this.count(name) + 1);
    return true;
  }

  count(name: string): number {
    const minute = Math.floor(this.clock.now() / MINUTE_MS);
    if (minute !== this.minute) this.counts.clear();
    this.minute = minute;
    return this.counts.get(name) ?? 0;
  }
}

/** Rate-limits one cluster's reads of evidence. A group is one workload, or all the nodes together. */
export class ReadBudget {
  private readonly counter: PerMinuteCounter;

  constructor(clock: Clock) {
    this.counter = new PerMinuteCounter(clock);
  }

  take(subjectKey: string, groupKey: string): boolean {
    return this.counter.take({
      [subjectKey]: MAX_READS_PER_MINUTE.subject,
      [groupKey]: MAX_READS_PER_MINUTE.group,
      cluster: MAX_READS_PER_MINUTE.cluster,
      ...(this.counter.count(groupKey) > 0 && { repeats: MAX_READS_PER_MINUTE.repeats }),
    });
  }
}
