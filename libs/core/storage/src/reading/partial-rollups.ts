import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { chunk, memoize, once, range, uniq } from 'es-toolkit';
import pLimit from 'p-limit';
import type { SeriesField } from '#core/processing';
import { groupBy, TimeSlice } from '#platform/common';
import { openParts, type JoinedParts } from '../codec/parts.js';
import { HistoryCache } from '../history-cache.js';
import { consecutiveRuns, floorTo, type Span } from '../rounds/slot.js';
import { Rollup } from '../samples/rollup.js';
import { sourceColumns } from '../samples/samples.js';
import { rollupShard, type ComponentLocation } from '../shards.js';
import { GrowingIndex, IdIndex, type Positions } from './id-index.js';
import { PARTIALS, ROLLUP_MS, type PartialForm, type RollupPiece } from './read-plan.js';
import { Scanner, type ResourceHistory, type ShardSamplesVisitor } from './scanner.js';
import { StatisticsByComponent } from './statistics-by-component.js';

/** A batch keeps the statistics of all its shards and periods in memory, which takes a few megabytes. */
const BATCH = { shards: 16, periods: 6 };
const BATCHES_AT_ONCE = 2;

/** Identifies the rollup of one shard in one period. */
interface Place {
  shard: number;
  start: number;
}

/** Returns the statistics of a shard in the period that contains a time, or undefined if they are not wanted. */
type StatisticsAt = (shard: number, time: number) => StatisticsByComponent | undefined;

/** What one field's rollups are built from. */
interface RollupSource {
  /** Tells it from the other sources of the same field. */
  key: string;
  shards: readonly number[];
  indexOf: (shard: number) => Positions;
  /** Reads some consecutive periods of some shards. */
  read: (piece: RollupPiece, shards: readonly number[], statisticsAt: StatisticsAt) => Promise<void>;
}

/** A frame or block is always within one period. */
const adderTo =
  (statisticsAt: StatisticsAt): ShardSamplesVisitor =>
  (samples, from, to, shard) => {
    const first = samples.rounds[from];
    if (first && from < to) statisticsAt(shard, first.start)?.samples(samples, from, to);
  };

/**
 * Builds rollups of one field on demand, and caches them in memory. A ranking then reads
 * little more than the two ends of its window.
 */
@Injectable()
export class PartialRollups {
  constructor(
    private readonly scanner: Scanner,
    private readonly cache: HistoryCache,
  ) {}

  /** Visits rollups of ten minutes or six hours, which are built from digests or hourly rollups. */
  visit(
    history: ResourceHistory,
    piece: Span & { form: PartialForm },
    field: SeriesField,
    shards: readonly number[],
    visit: (rollup: Rollup) => void,
  ): Promise<void> {
    const form = PARTIALS[piece.form].from;
    const read: RollupSource['read'] = (span, shards, statisticsAt) => {
      const scan = { shards, columns: [field.id] };
      return form === 'hours'
        ? this.scanner.rollups(history, { ...span, form }, scan, (hour, shard) =>
            statisticsAt(shard, hour.start)?.rollup(hour),
          )
        : this.scanner.piece(history, { ...span, form }, scan, adderTo(statisticsAt));
    };
    const source = { key: '', shards, indexOf: () => new GrowingIndex(), read };
    return this.visitEach(history, [piece], field, source, visit);
  }

  /**
   * Visits rollups of a field that has no stored ones, which are built from the components' frames and blocks. Calls
   * with the same `key` must agree on the components that have samples in each period.
   */
  visitUnstored(
    history: ResourceHistory,
    pieces: readonly RollupPiece[],
    field: SeriesField,
    { key, components }: { key: string; components: readonly ComponentLocation[] },
    visit: (rollup: Rollup) => void,
  ): Promise<void> {
    const columns = sourceColumns(history.resource, [field]);
    const members = groupBy(components, rollupShard);
    const read: RollupSource['read'] = (span, shards, statisticsAt) => {
      const digestOf = new Map<number, number>();
      for (const digest of shards)
        for (const { shard } of members.get(digest) ?? []) digestOf.set(shard, digest);
      const scan = { span, columns, shards: [...digestOf.keys()] };
      const add = adderTo((shard, time) => statisticsAt(digestOf.get(shard) ?? 0, time));
      // A block would span several periods of ten minutes, so those come from frames.
      return span.form === 'tenMinutes'
        ? this.scanner.piece(history, { ...span, form: 'frames' }, scan, add)
        : this.scanner.samples(history, scan, add);
    };
    const indexOf = memoize((shard: number) => new IdIndex(members.get(shard) ?? []));
    return this.visitEach(history, pieces, field, { key, shards: [...members.keys()], indexOf, read }, visit);
  }

  private async visitEach(
    history: ResourceHistory,
    pieces: readonly RollupPiece[],
    field: SeriesField,
    source: RollupSource,
    visit: (rollup: Rollup) => void,
  ): Promise<void> {
    const { resource, storedForms } = history;
    const batches = pieces.flatMap(({ form, start, end }) =>
      chunk(range(start, end, ROLLUP_MS[form]), BATCH.periods).flatMap((starts) =>
        chunk(source.shards, BATCH.shards).map((shards) => ({
          form,
          places: starts.flatMap((start) => shards.map((shard): Place => ({ shard, start }))),
        })),
      ),
    );
    await pLimit(BATCHES_AT_ONCE).map(batches, async ({ form, places }) => {
      const loader = once(
        () => new DataLoader((missing: readonly Place[]) => build(history, field, source, form, missing)),
      );
      const get = async (place: Place) => ({
        start: place.start,
        parts: await this.cache.ofSamples(storedForms.version, place.start + ROLLUP_MS[form], {
          key: `${form} ${resource.name} ${field.id} ${place.start} ${place.shard} ${source.key}`,
          load: () => loader().load(place),
          bytesOf: ({ offsets, data }) => Float64Array.BYTES_PER_ELEMENT * offsets.length + data.length,
        }),
      });
      const found = await Promise.all(places.map(get));
      await new TimeSlice().forEach(found, ({ start, parts }) => {
        if (parts.data.length > 0) visit(new Rollup(resource, start, openParts(parts)));
      });
    });
  }
}

const EMPTY: JoinedParts = { offsets: [], data: Buffer.alloc(0) };

/** Builds some rollups. Consecutive periods are read together. */
async function build(
  { resource }: ResourceHistory,
  field: SeriesField,
  source: RollupSource,
  form: RollupPiece['form'],
  places: readonly Place[],
): Promise<JoinedParts[]> {
  const lengthMs = ROLLUP_MS[form];
  const positions = new Map(places.map(({ shard, start }, position) => [`${shard} ${start}`, position]));
  const built: (StatisticsByComponent | undefined)[] = [];
  const statisticsAt: StatisticsAt = (shard, time) => {
    const position = positions.get(`${shard} ${floorTo(time, lengthMs)}`);
    if (position === undefined) return undefined;
    return (built[position] ??= new StatisticsByComponent(source.indexOf(shard), resource, field));
  };
  const shards = uniq(places.map(({ shard }) => shard));
  const periods = uniq(places.map(({ start }) => start)).map((start) => ({ start, end: start + lengthMs }));
  for (const run of consecutiveRuns(periods)) await source.read({ ...run, form }, shards, statisticsAt);
  const packed: JoinedParts[] = [];
  await new TimeSlice().forEach(places.keys(), (position) => packed.push(built[position]?.pack() ?? EMPTY));
  return packed;
}
