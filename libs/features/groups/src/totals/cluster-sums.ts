import { once, pick } from 'es-toolkit';
import { componentKeys, valueAt, type Resource, type SummedField } from '#core/processing';
import type { ClusterWindow } from '#core/query';
import {
  endOf,
  floorTo,
  SummandSet,
  Sums,
  type HistoryCache,
  type Span,
  type SumReader,
} from '#core/storage';
import { DAY_MS, HOUR_MS } from '#platform/config';
import type { MemberSource, RemainderTerm } from '../members/members.js';
import type { Period } from './periods.js';

export interface SumServices {
  sums: SumReader;
  cache: HistoryCache;
}

interface SummandSets {
  summands: SummandSet;
  remainders: SummandSet | undefined;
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
  const first = sums.bucketAt(terms.start);
  for (const [term, totals] of terms.byGroup) {
    const [role, ...place] = JSON.parse(term) as RemainderTerm;
    if (role !== 'total') continue;
    const parts = terms.byGroup.get(JSON.stringify(['part', ...place])) ?? [];
    for (const [bucket, total] of totals.entries()) {
      const rest = total - (valueAt(parts, bucket) || 0);
      if (!(rest > ROUNDING_UNITS * valueAt(terms.seconds, bucket) + ROUNDING_FRACTION * total)) continue;
      const target = sums.of(place[1]);
      target[first + bucket] = (valueAt(target, first + bucket) || 0) + rest;
    }
  }
}

/** Reads the sums of one cluster's groups through the cache, at most a day at a time. */
export class ClusterSums {
  /** The cluster's own total is read with every sum, because it says for how long the cluster was measured. */
  private readonly clusterTotal = once(() => this.cluster.history.componentByKey(componentKeys.cluster));
  private readonly sets = new Map<MemberSource, Promise<SummandSets>>();

  constructor(
    private readonly cluster: ClusterWindow,
    private readonly services: SumServices,
  ) {}

  /** Returns the sums of each bucket of at least a period. The hours of a day share one entry in the cache. */
  whole(members: MemberSource, resource: Resource, field: SummedField, period: Period): Promise<Sums> {
    const origin = period.bucketMs === HOUR_MS ? floorTo(period.start, DAY_MS) : period.start;
    return this.read('addWhole', members, resource, field, { ...period, origin });
  }

  /** Returns the sums of each round, for at least a span within one hour. */
  rounds(members: MemberSource, resource: Resource, field: SummedField, span: Span): Promise<Sums> {
    const { days, newestRound } = this.cluster.windowHistory.source(resource).storedForms;
    const start = floorTo(span.start, HOUR_MS);
    const end = Math.max(start, Math.min(span.end, newestRound ? endOf(newestRound) : Infinity));
    const intervals = days.find((day) => day.start === floorTo(start, DAY_MS))?.intervals ?? [];
    const bucketMs = 1000 * intervals.reduce(greatestCommonDivisor, HOUR_MS / 1000);
    return this.read('addRounds', members, resource, field, { start, end, bucketMs, origin: start });
  }

  /** Periods with the same origin share an entry, which is extended, so that only a new round or hour is read. */
  private async read(
    method: 'addWhole' | 'addRounds',
    members: MemberSource,
    resource: Resource,
    field: SummedField,
    { start, end, bucketMs, origin }: Period & { origin: number },
  ): Promise<Sums> {
    const source = this.cluster.windowHistory.source(resource);
    const { version } = source.storedForms;
    const extend = async (earlier: Sums, end: number): Promise<Sums> => {
      const [span, sums] = [{ start: earlier.end, end }, earlier.extendedTo(end)];
      const { summands, remainders } = await this.setsOf(members);
      await this.services.sums[method]({ source, field, summands, sums }, span);
      if (!remainders || !isPlainSum(field)) return sums;
      const terms = new Sums(span.start, end, bucketMs);
      await this.services.sums[method]({ source, field, summands: remainders, sums: terms }, span);
      addRemainders(sums, terms);
      return sums;
    };
    const finalEnd = Math.min(end, start + floorTo(version.finalUntil - start, bucketMs));
    let sums = new Sums(start, start, bucketMs);
    if (finalEnd > start) {
      const empty = sums;
      sums = await this.services.cache.ofSamples<Sums>(version, finalEnd, {
        key: `group ${method} ${resource.name} ${field.id} ${origin} ${bucketMs} ${members.cacheKey}`,
        accepts: (cached) => cached.start <= start && cached.end >= finalEnd,
        load: (cached) =>
          extend(cached && cached.start <= start && cached.end >= start ? cached : empty, finalEnd),
        bytesOf: ({ bytes }) => bytes,
      });
    }
    return sums.end < end ? extend(sums, end) : sums;
  }

  private setsOf(members: MemberSource): Promise<SummandSets> {
    let sets = this.sets.get(members);
    if (!sets) this.sets.set(members, (sets = this.loadSets(members)));
    return sets;
  }

  private async loadSets(members: MemberSource): Promise<SummandSets> {
    const [{ summands, remainders }, total] = await Promise.all([members.load(), this.clusterTotal()]);
    const hasTotal = !total || summands[0]?.id === total.id;
    const ofTotal = hasTotal ? [] : [{ ...pick(total, ['id', 'level', 'shard']), groups: [] }];
    return {
      summands: new SummandSet([...summands, ...ofTotal]),
      remainders: remainders && new SummandSet(remainders),
    };
  }
}
