import { maxBy } from 'es-toolkit';
import { valueAt, type SeriesField, type SummedField } from '#core/processing';
import { Distribution, INCOMPLETE, Statistic, stepIndex, type Figure, type ReadWindow } from '#core/storage';
import { ApiError } from '#platform/api';
import { Memo, TimeSlice } from '#platform/common';
import type { FleetSums, GroupSums } from './fleet-sums.js';
import { quotient, Tally } from './tally.js';

const MAX_GROUPS = 100_000;

interface GroupResult {
  whole: Tally;
  steps: (Tally | undefined)[];
  distribution: Distribution | undefined;
  /** The indexes of the clusters that had members. */
  clusters: Set<number>;
}

/** What a scan keeps besides the statistics of the whole window. */
export type Detail = 'steps' | 'distribution';

/** Gathers one metric of some groups, a period at a time, oldest first. */
export class GroupScan {
  private readonly results = new Map<string, GroupResult>();
  /** Each bucket in which something was measured, and for how long each cluster was. */
  private readonly buckets: { time: number; seconds: number[] }[] = [];
  private readonly secondsOfClusters = new Memo<{ whole: number; steps: number[] }>();

  constructor(
    private readonly field: SeriesField,
    /** The field itself, or the dividend and the divisor of a ratio. */
    private readonly sources: readonly SummedField[],
    private readonly window: ReadWindow,
    private readonly detail?: Detail,
  ) {}

  get groups(): string[] {
    return [...this.results.keys()];
  }

  /** The start of the newest round, hour or day in which any cluster was measured. */
  get newestTime(): number | undefined {
    return this.buckets.at(-1)?.time;
  }

  /** `sums` has one item for each source. */
  async addPeriod(start: number, bucketMs: number, [sums, divisors]: readonly FleetSums[]): Promise<void> {
    if (!sums) return;
    for (let bucket = 0; bucket < sums.bucketCount; bucket++) {
      const seconds = Array.from(sums.secondsByCluster, (ofCluster) => ofCluster?.[bucket] ?? 0);
      if (seconds.some(Boolean)) this.buckets.push({ time: start + bucket * bucketMs, seconds });
    }
    await new TimeSlice().forEach(sums.byGroup, ([id, ofGroup]) => {
      const result = this.open(id);
      for (const cluster of ofGroup.clusters) result.clusters.add(cluster);
      const divisor = divisors?.byGroup.get(id);
      if (divisors && !divisor) return;
      for (let bucket = 0; bucket < sums.bucketCount; bucket++)
        this.addBucket(result, start + bucket * bucketMs, bucket, ofGroup, divisor);
    });
  }

  /** The newest value counts only if it is from the newest round, so that a group that has gone adds nothing. */
  figure(id: string, figure: Figure): number | null {
    const result = this.results.get(id);
    if (!result) return null;
    const { whole } = result;
    const isLatest = figure === 'LATEST_AT' || figure === Statistic.LATEST;
    if (isLatest && whole.latestAt !== this.newestTime) return null;
    if (figure === 'LATEST_AT') return whole.latestAt;
    return whole.get(this.field, figure, () => this.secondsOf(result).whole);
  }

  measuredSeconds(id: string): number {
    const result = this.results.get(id);
    return result?.whole.measuredSeconds(this.field, () => this.secondsOf(result).whole) ?? 0;
  }

  stepValues(id: string, by: Statistic): (index: number) => number | null {
    const result = this.results.get(id);
    const seconds = result ? this.secondsOf(result).steps : [];
    return (index) => result?.steps[index]?.get(this.field, by, () => seconds[index] ?? 0) ?? null;
  }

  percentile(id: string, percent: number): number | null {
    return this.results.get(id)?.distribution?.percentiles([percent])[0] ?? null;
  }

  private addBucket(
    result: GroupResult,
    time: number,
    bucket: number,
    sums: GroupSums,
    divisors: GroupSums | undefined,
  ): void {
    const [source, divisorSource] = this.sources;
    const stored = valueAt(sums.totals, bucket);
    let seconds = valueAt(sums.seconds, bucket);
    if (Number.isNaN(stored) || seconds === 0) return;
    let total = stored / (source?.scale ?? 1);
    let value = stored / seconds / (source?.scale ?? 1);
    let divisorTotal = 0;
    if (divisors) {
      // In a cluster's first hour, a request is known for a round longer than the usage. So the means are divided.
      const divisorSeconds = valueAt(divisors.seconds, bucket);
      const divisor = valueAt(divisors.totals, bucket) / divisorSeconds / (divisorSource?.scale ?? 1);
      seconds = Math.min(seconds, divisorSeconds);
      total = value * seconds;
      divisorTotal = divisor * seconds;
      value = quotient(this.field, value, divisor);
      if (!Number.isFinite(value)) return;
    }
    const step =
      this.detail === 'steps' ? (result.steps[stepIndex(this.window, time)] ??= new Tally()) : null;
    if (stored === INCOMPLETE) {
      result.whole.unknownSeconds += seconds;
      if (step) step.unknownSeconds += seconds;
      return;
    }
    result.whole.add(time, seconds, value, total, divisorTotal);
    step?.add(time, seconds, value, total, divisorTotal);
    result.distribution?.add(value, seconds);
  }

  /** Returns for how long any of a group's clusters was measured. */
  private secondsOf(result: GroupResult): { whole: number; steps: number[] } {
    const clusters = [...result.clusters].sort((a, b) => a - b);
    return this.secondsOfClusters.get(clusters, () => {
      const sum = { whole: 0, steps: [] as number[] };
      for (const { time, seconds } of this.buckets) {
        const longest = seconds[maxBy(clusters, (cluster) => seconds[cluster] ?? 0) ?? 0] ?? 0;
        const step = stepIndex(this.window, time);
        sum.whole += longest;
        if (this.detail === 'steps') sum.steps[step] = (sum.steps[step] ?? 0) + longest;
      }
      return sum;
    });
  }

  private open(id: string): GroupResult {
    let result = this.results.get(id);
    if (result) return result;
    if (this.results.size >= MAX_GROUPS) {
      throw new ApiError(
        'LIMIT_EXCEEDED',
        'There are more than 100,000 groups. Use fewer keys, fewer clusters, a filter or a shorter range.',
      );
    }
    const distribution = this.detail === 'distribution' ? new Distribution() : undefined;
    this.results.set(id, (result = { whole: new Tally(), steps: [], distribution, clusters: new Set() }));
    return result;
  }
}
