import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import { cpu, valueAt, WHOLE } from '#core/processing';
import { groupBy, withMemory } from '#platform/common';
import type { Span } from '../rounds/slot.js';
import { BUCKET_TOPS, bucketOf, HISTOGRAM_FIELD } from '../samples/histogram.js';
import type { Rollup } from '../samples/rollup.js';
import { COLUMN, type Samples } from '../samples/samples.js';
import { Statistic, Statistics } from '../samples/statistics.js';
import { rollupShard, type ComponentLocation } from '../shards.js';
import { IdIndex } from './id-index.js';
import { PieceReader, ShardSet } from './piece-reader.js';
import { planRead } from './read-plan.js';
import type { ResourceHistory } from './scanner.js';
import { StatisticsByComponent, STATISTICS_BYTES } from './statistics-by-component.js';

const BUCKETS = BUCKET_TOPS.length;
/** The histograms of this many containers take 60 MB. */
const CONTAINERS_AT_ONCE = 50_000;

const THROTTLED = cpu.seriesField('throttledPeriodsPerSecond');

/** One container's CPU use. The percentile and the peak are in cores. */
interface CpuUse {
  /** It is never below the exact value, and exceeds it by at most 4% or 1 millicore. */
  percentile: number;
  peak: number;
  throttledPeriods: number | null;
}

/**
 * Reads time-weighted percentiles of containers' CPU use from the histograms in their rollups. It reads their peaks and
 * throttling in the same scan.
 */
@Injectable()
export class PercentileReader {
  constructor(private readonly pieces: PieceReader) {}

  /**
   * Returns the use of each measured container, by id. `quantile` is 0.95 for the 95th percentile. `areAll` is as in
   * `TotalReader`.
   */
  async read(
    source: ResourceHistory,
    span: Span,
    containers: readonly ComponentLocation[],
    quantile: number,
    areAll = false,
  ): Promise<Map<number, CpuUse>> {
    const found = new Map<number, CpuUse>();
    const scale = HISTOGRAM_FIELD.scale ?? 1;
    const groups = [...groupBy(containers, rollupShard).values()].flatMap((group) =>
      chunk(group, CONTAINERS_AT_ONCE),
    );
    const readGroup = async (members: readonly ComponentLocation[], times: Uint32Array): Promise<void> => {
      const index = new IdIndex(members);
      const shards = new ShardSet(members);
      const peaks = new StatisticsByComponent(index, source.resource, HISTOGRAM_FIELD, Statistic.MAX);
      const throttled = new StatisticsByComponent(index, source.resource, THROTTLED, Statistic.TOTAL);
      const plan = planRead(source.storedForms, span, {
        hours: true,
        days: true,
        digests: areAll || shards.prefersDigests,
      });
      await this.pieces.read(source, plan, shards, [HISTOGRAM_FIELD, THROTTLED], {
        extraParts: [COLUMN.histograms],
        samples(samples, from, to) {
          peaks.samples(samples, from, to);
          throttled.samples(samples, from, to);
          addSamples(times, index, samples, from, to);
        },
        rollup(rollup) {
          peaks.rollup(rollup);
          throttled.rollup(rollup);
          addRollup(times, index, rollup);
        },
      });
      const statistics = new Statistics();
      index.ids.forEach((id, position) => {
        const { seconds, max } = peaks.at(position, statistics);
        if (seconds === 0) return;
        const top = bucketTopAt(times, position, quantile * seconds);
        found.set(id, {
          percentile: Math.min(top, max) / scale,
          peak: max / scale,
          throttledPeriods: throttled.at(position, statistics).get(Statistic.TOTAL),
        });
      });
    };
    const largest = Math.max(0, ...groups.map(({ length }) => length));
    await withMemory(largest * (4 * BUCKETS + 2 * STATISTICS_BYTES), async () => {
      // The groups share one array, because clearing memory takes far less time than getting new pages.
      const times = new Uint32Array(largest * BUCKETS);
      for (const members of groups) await readGroup(members, times.fill(0, 0, members.length * BUCKETS));
    });
    return found;
  }
}

/** Returns the upper bound of the first bucket at which one container's cumulative time reaches `seconds`. */
function bucketTopAt(times: Uint32Array, position: number, seconds: number): number {
  for (let bucket = 0, spent = 0; bucket < BUCKETS; bucket++) {
    spent += times[position * BUCKETS + bucket] ?? 0;
    // 0.95 is not exact as a double. The margin keeps that error from selecting the next bucket.
    if (spent >= seconds - 1e-6) return BUCKET_TOPS[bucket] ?? Infinity;
  }
  return Infinity;
}

function addSamples(times: Uint32Array, index: IdIndex, samples: Samples, from: number, to: number): void {
  const { components, rounds } = samples;
  const cells = samples.cells(HISTOGRAM_FIELD.id);
  for (let series = 0; series < components.length; series++) {
    const position = samples.device(series) === WHOLE ? index.positionOf(valueAt(components, series)) : -1;
    if (position < 0) continue;
    const values = cells(series);
    for (let round = from; round < to; round++) {
      const value = valueAt(values, round);
      if (Number.isNaN(value)) continue;
      const cell = position * BUCKETS + bucketOf(value);
      times[cell] = (times[cell] ?? 0) + (rounds[round]?.seconds ?? 0);
    }
  }
}

function addRollup(times: Uint32Array, index: IdIndex, rollup: Rollup): void {
  const positions = Int32Array.from(rollup.components, (id) => index.positionOf(id));
  const { row, bucket, seconds } = rollup.histograms();
  for (let entry = 0; entry < row.length; entry++) {
    const position = positions[(row[entry] ?? 0) | 0] ?? -1;
    if (position < 0) continue;
    const cell = position * BUCKETS + ((bucket[entry] ?? 0) | 0);
    times[cell] = (times[cell] ?? 0) + (seconds[entry] ?? 0);
  }
}
