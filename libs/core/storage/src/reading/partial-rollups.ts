import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { chunk, once, range, uniq } from 'es-toolkit';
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
import { Scanner, type ResourceHistory, type SamplesVisitor } from './scanner.js';
import { StatisticsByComponent } from './statistics-by-component.js';

/** Each read keeps the statistics of one shard for all its periods in memory. */
const READS_AT_ONCE = 4;
const PERIODS_AT_ONCE = 12;

/** Returns the statistics of the period that contains a time. */
type StatisticsAt = (time: number) => StatisticsByComponent;

/** The source of one rollup in each period. `key` tells it from the other sources of the same field. */
interface RollupSource {
  key: string;
  newIndex: () => Positions;
  /** Reads some consecutive periods. */
  read: (span: Span, statisticsAt: StatisticsAt, form: RollupPiece['form']) => Promise<void>;
}

/** A frame or block is always within one period. */
const adderTo =
  (statisticsAt: StatisticsAt): SamplesVisitor =>
  (samples, from, to) => {
    const first = samples.rounds[from];
    if (first && from < to) statisticsAt(first.start).samples(samples, from, to);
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
    const sources = shards.map((shard): RollupSource => {
      const scan = { shards: [shard], columns: [field.id] };
      return {
        key: String(shard),
        newIndex: () => new GrowingIndex(),
        read: (span, statisticsAt) =>
          form === 'hours'
            ? this.scanner.rollups(history, { ...span, form }, scan, (hour) =>
                statisticsAt(hour.start).rollup(hour),
              )
            : this.scanner.piece(history, { ...span, form }, scan, adderTo(statisticsAt)),
      };
    });
    return this.visitEach(history, [piece], field, sources, visit);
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
    const sources = [...groupBy(components, rollupShard)].map(([shard, members]): RollupSource => ({
      key: `${shard} ${key}`,
      newIndex: once(() => new IdIndex(members)),
      read: (span, statisticsAt, form) => {
        const scan = { span, columns, shards: uniq(members.map((member) => member.shard)) };
        // A block would span several periods of ten minutes, so those come from frames.
        return form === 'tenMinutes'
          ? this.scanner.piece(history, { ...span, form: 'frames' }, scan, adderTo(statisticsAt))
          : this.scanner.samples(history, scan, adderTo(statisticsAt));
      },
    }));
    return this.visitEach(history, pieces, field, sources, visit);
  }

  private async visitEach(
    history: ResourceHistory,
    pieces: readonly RollupPiece[],
    field: SeriesField,
    sources: readonly RollupSource[],
    visit: (rollup: Rollup) => void,
  ): Promise<void> {
    const { resource, storedForms } = history;
    const timeSlice = new TimeSlice();
    const reads = sources.flatMap((source) =>
      pieces.flatMap(({ form, start, end }) =>
        chunk(range(start, end, ROLLUP_MS[form]), PERIODS_AT_ONCE).map((starts) => ({
          source,
          form,
          starts,
        })),
      ),
    );
    await pLimit(READS_AT_ONCE).map(reads, async ({ source, form, starts }) => {
      const loader = once(
        () => new DataLoader((missing: readonly number[]) => build(history, field, source, form, missing)),
      );
      const open = async (start: number): Promise<Rollup> => {
        const parts = await this.cache.ofSamples(storedForms.version, start + ROLLUP_MS[form], {
          key: `${form} ${resource.name} ${field.id} ${start} ${source.key}`,
          load: () => loader().load(start),
          bytesOf: ({ offsets, data }) => Float64Array.BYTES_PER_ELEMENT * offsets.length + data.length,
        });
        return new Rollup(resource, start, openParts(parts));
      };
      await timeSlice.forEach(await Promise.all(starts.map(open)), visit);
    });
  }
}

/** Builds the rollups of the periods with these starts. Consecutive ones are read together. */
async function build(
  { resource }: ResourceHistory,
  field: SeriesField,
  source: RollupSource,
  form: RollupPiece['form'],
  starts: readonly number[],
): Promise<JoinedParts[]> {
  const lengthMs = ROLLUP_MS[form];
  const byStart = new Map(
    starts.map((start) => [start, new StatisticsByComponent(source.newIndex(), resource, field)]),
  );
  const statisticsAt: StatisticsAt = (time) => byStart.get(floorTo(time, lengthMs)) as StatisticsByComponent;
  for (const run of consecutiveRuns(starts.map((start) => ({ start, end: start + lengthMs }))))
    await source.read(run, statisticsAt, form);
  return [...byStart.values()].map((statistics) => statistics.pack());
}
