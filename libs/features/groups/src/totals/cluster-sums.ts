import { once, pick, zip } from 'es-toolkit';
import { componentKeys, valueAt, type Resource, type SummedField } from '#core/processing';
import type { ClusterWindow } from '#core/query';
import {
  endOf,
  floorTo,
  Sums,
  type HistoryCache,
  type ResourceHistory,
  type Span,
  type Summand,
  type SumReader,
} from '#core/storage';
import { batched } from '#platform/api';
import { Memo } from '#platform/common';
import { DAY_MS, HOUR_MS } from '#platform/config';
import type { MemberSource, RemainderTerm } from '../members/members.js';

export interface SumServices {
  sums: SumReader;
  cache: HistoryCache;
}

/** Each stored total is rounded, so a difference of fewer stored units than this counts as nothing. */
const ROUNDING_UNITS = 20;
/** Large sums lose their last digits, so neither does a difference below this fraction of the whole. */
const ROUNDING_FRACTION = 1e-12;

export const greatestCommonDivisor = (a: number, b: number): number =>
  b === 0 ? a : greatestCommonDivisor(b, a % b);

/** Whether a total over an hour is the sum of its members' totals. */
export const isPlainSum = ({ needsEveryMember, worstMember }: SummedField): boolean =>
  !needsEveryMember && !worstMember;

function addRemainders(sums: Sums, terms: Sums): void {
  for (const [term, totals] of terms.byGroup) {
    const [role, ...place] = JSON.parse(term) as RemainderTerm;
    if (role !== 'total') continue;
    const parts = terms.byGroup.get(JSON.stringify(['part', ...place])) ?? [];
    for (const [bucket, total] of totals.entries()) {
      const rest = total - (valueAt(parts, bucket) || 0);
      if (!(rest > ROUNDING_UNITS * valueAt(terms.seconds, bucket) + ROUNDING_FRACTION * total)) continue;
      const target = sums.of(place[1]);
      target[bucket] = (valueAt(target, bucket) || 0) + rest;
    }
  }
}

/** Reads the sums of one cluster's groups, an hour or a day at a time, through the cache. */
export class ClusterSums {
  /** The cluster's own total is read with every sum, because it says for how long the cluster was measured. */
  private readonly clusterTotal = once(() => this.cluster.history.componentByKey(componentKeys.cluster));
  /** The periods that are not in the cache are read together. */
  private readonly wholeLoaders = new Memo<(period: Sums) => Promise<Sums>>();

  constructor(
    private readonly cluster: ClusterWindow,
    private readonly services: SumServices,
  ) {}

  /** Returns one sum for each group, for a whole hour or day. */
  whole(members: MemberSource, resource: Resource, field: SummedField, period: Span): Promise<Sums> {
    const source = this.cluster.windowHistory.source(resource);
    const { start, end } = period;
    const load = this.wholeLoaders.get([resource.name, field.id, members.cacheKey], () =>
      batched((periods) =>
        this.fill(members, field, periods, (summands, all) =>
          this.services.sums.addWhole(source, field, summands, all),
        ),
      ),
    );
    return this.services.cache.ofSamples(source.storedForms.version, end, {
      key: `group sums ${resource.name} ${field.id} ${start} ${end} ${members.cacheKey}`,
      load: () => load(new Sums(start, end, end - start)),
      bytesOf: ({ bytes }) => bytes,
    });
  }

  /** Returns the sums of each round, for at least a span within one hour. After a new round, only that round is read. */
  rounds(members: MemberSource, resource: Resource, field: SummedField, span: Span): Promise<Sums> {
    const source = this.cluster.windowHistory.source(resource);
    const { days, version } = source.storedForms;
    const start = floorTo(span.start, HOUR_MS);
    const end = Math.max(start, endOfRounds(source, span));
    const intervals = days.find((day) => day.start === floorTo(start, DAY_MS))?.intervals ?? [];
    const bucketMs = 1000 * intervals.reduce(greatestCommonDivisor, HOUR_MS / 1000);
    return this.services.cache.ofSamples<Sums>(version, end, {
      key: `group rounds ${resource.name} ${field.id} ${start} ${bucketMs} ${members.cacheKey}`,
      accepts: (cached) => cached.end >= end,
      load: async (cached = new Sums(start, start, bucketMs)) => {
        const extended = cached.extendedTo(end);
        await this.fill(members, field, [extended], async (summands, all) => {
          for (const sums of all)
            await this.services.sums.addRounds(source, { start: cached.end, end }, field, summands, sums);
        });
        return extended;
      },
      bytesOf: ({ bytes }) => bytes,
    });
  }

  private async fill(
    members: MemberSource,
    field: SummedField,
    periods: readonly Sums[],
    add: (summands: readonly Summand[], periods: readonly Sums[]) => Promise<void>,
  ): Promise<Sums[]> {
    const [{ summands, remainders }, total] = await Promise.all([members.load(), this.clusterTotal()]);
    const hasTotal = !total || summands[0]?.id === total.id;
    await add(
      hasTotal ? summands : [...summands, { ...pick(total, ['id', 'level', 'shard']), groups: [] }],
      periods,
    );
    if (remainders && isPlainSum(field)) {
      const terms = periods.map(({ start, end, bucketMs }) => new Sums(start, end, bucketMs));
      await add(remainders, terms);
      for (const [sums, ofPeriod] of zip(periods, terms)) addRemainders(sums, ofPeriod);
    }
    return [...periods];
  }
}

/** Returns the end of a span, or of the newest round if that is earlier. Only what is before it can be cached. */
function endOfRounds({ storedForms: { newestRound } }: ResourceHistory, { end }: Span): number {
  return newestRound ? Math.min(end, endOf(newestRound)) : end;
}
