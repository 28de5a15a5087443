import { valueAt, type SummedField } from '#core/processing';
import type { Span, Sums } from '#core/storage';
import { TimeSlice } from '#platform/common';
import { HOUR_MS } from '#platform/config';
import { groupId, hasBreakIn, type Members } from '../members/members.js';

/** Some groups: for each cluster part of their ids, the other parts. */
export type GroupSelection = ReadonlyMap<string, ReadonlySet<string>>;

/** One group's sums in a period, across clusters. */
export interface GroupSums {
  /** For each bucket, as in `Sums.byGroup`. */
  totals: number[];
  /** For each bucket, the longest time for which any of the clusters that add to it was measured. */
  seconds: number[];
  /** The indexes of the clusters that have members. */
  clusters: number[];
}

/** Consecutive buckets of one cluster, in which its labels are the same. */
interface Run {
  clusterPart: string;
  buckets: { from: number; to: number }[];
}

const NO_TERMS: number[] = [];

const groupsIn = ({ byGroup }: Sums, other: Sums | undefined): Iterable<string> =>
  other ? new Set([...byGroup.keys(), ...other.byGroup.keys()]) : byGroup.keys();

/** One field's sums in one period, for all clusters, in buckets of one length. */
export class FleetSums {
  readonly byGroup = new Map<string, GroupSums>();
  /** For each cluster that was read and each bucket, how long it was measured. */
  readonly secondsByCluster: (number[] | undefined)[] = [];
  readonly bucketCount: number;
  private readonly timeSlice = new TimeSlice();

  constructor(
    private readonly field: SummedField,
    private readonly period: Span,
    private readonly bucketMs: number,
    private readonly selection: GroupSelection | undefined,
  ) {
    this.bucketCount = Math.ceil((period.end - period.start) / bucketMs);
  }

  /** A group that has no value counts as 0 wherever it has one in `present`, whose buckets are as long. */
  async add(cluster: number, members: Members, sums: Sums, present?: Sums): Promise<void> {
    const { runs, seconds } = this.align(members, sums);
    this.secondsByCluster[cluster] = seconds;
    const shift = present?.bucketAt(sums.start) ?? 0;
    for (const { clusterPart, buckets } of runs) {
      const groups = this.selection ? (this.selection.get(clusterPart) ?? []) : groupsIn(sums, present);
      await this.timeSlice.forEach(groups, (group) => {
        const [terms = NO_TERMS, witness] = [sums.byGroup.get(group), present?.byGroup.get(group)];
        let target: GroupSums | undefined;
        for (const { from, to } of buckets) {
          let term = valueAt(terms, from);
          if (Number.isNaN(term) && witness && sums.seconds[from] && valueAt(witness, from + shift) >= 0)
            term = 0;
          if (Number.isNaN(term)) continue;
          target ??= this.open(groupId(clusterPart, group), cluster);
          const total = valueAt(target.totals, to);
          if (Number.isNaN(total)) target.totals[to] = term;
          else target.totals[to] = this.field.worstMember ? Math.max(total, term) : total + term;
          target.seconds[to] = Math.max(valueAt(target.seconds, to), valueAt(seconds, to));
        }
      });
    }
  }

  /** Maps a cluster's buckets within the period to the common ones. */
  private align(members: Members, sums: Sums): { runs: Run[]; seconds: number[] } {
    const { period } = this;
    const runs: Run[] = [];
    const seconds = new Array<number>(this.bucketCount).fill(0);
    const hasBreak = hasBreakIn(members, period);
    let clusterPart: string | undefined;
    for (const [from, measured] of sums.seconds.entries()) {
      const start = sums.start + from * sums.bucketMs;
      if (start < period.start || start >= period.end) continue;
      const to = Math.floor((start - period.start) / this.bucketMs);
      seconds[to] = valueAt(seconds, to) + measured;
      // An hour whose samples have expired cannot be divided, so it gets the labels from halfway through.
      const time = sums.bucketMs >= HOUR_MS ? start + sums.bucketMs / 2 : start;
      if (hasBreak || clusterPart === undefined) clusterPart = members.clusterPartAt(time);
      if (runs.at(-1)?.clusterPart !== clusterPart) runs.push({ clusterPart, buckets: [] });
      runs.at(-1)?.buckets.push({ from, to });
    }
    return { runs, seconds };
  }

  private open(id: string, cluster: number): GroupSums {
    let sums = this.byGroup.get(id);
    if (!sums) {
      const filled = (value: number) => new Array<number>(this.bucketCount).fill(value);
      this.byGroup.set(id, (sums = { totals: filled(NaN), seconds: filled(0), clusters: [] }));
    }
    sums.clusters.push(cluster);
    return sums;
  }
}
