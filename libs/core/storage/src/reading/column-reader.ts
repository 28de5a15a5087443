import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import {
  RowFlag,
  status,
  valueAt,
  WHOLE,
  type Resource,
  type SeriesField,
  type StoredField,
} from '#core/processing';
import { HOUR_MS } from '#platform/config';
import { readForCluster } from '#platform/database';
import { HistoryCache } from '../history-cache.js';
import type { HistoryVersion } from '../rounds/history-version.js';
import { ceilTo, consecutiveRuns, floorTo, spanAt, type Slot, type Span } from '../rounds/slot.js';
import { COLUMN, fieldCells, sourceColumns, type Cells, type Samples } from '../samples/samples.js';
import { Statistic, Statistics } from '../samples/statistics.js';
import { hasRollupsOf, rollupShard, type ComponentLocation } from '../shards.js';
import { ExcerptReader } from './excerpt-reader.js';
import { IdIndex } from './id-index.js';
import { ShardSet } from './piece-reader.js';
import { planRead, type Piece } from './read-plan.js';
import { Scanner, type ResourceHistory, type SamplesVisitor } from './scanner.js';

/** A piece with more values than this would push too much else out of the cache. */
const MAX_CACHED_VALUES = 1_500_000;
const MAX_CACHED_MS = 3 * HOUR_MS;
const ROUND_BYTES = 100;
const SLAB_LENGTH = 32_768;

/** A finished round. */
export interface RoundSummary extends Slot {
  nodesExpected: number;
  nodesCollected: number;
  durationMs: number;
}

/** A component, and the periods to read for it: those with indexes from `from` up to, but excluding, `to`. */
export interface ColumnTarget {
  component: ComponentLocation;
  from: number;
  to: number;
}

export interface ColumnRequest {
  field: SeriesField | StoredField;
  /** Oldest first. A period with `isRollup` is an hour, and its value is that hour's average. */
  periods: readonly (Slot & { isRollup?: boolean })[];
  /** A component may occur only once. */
  targets: readonly ColumnTarget[];
  /** Also reads the network interfaces that count toward each component's total. */
  withInterfaces?: boolean;
}

/** A target's values by device, in the field's unit. The first is that of the period `from`, and NaN means unknown. */
export type ColumnValues = Map<string, Float64Array>;

const asSeries = ({ series }: Resource, { id }: ColumnRequest['field']): SeriesField | undefined =>
  series.find((field) => field.id === id);

/** Reads one field of many components, as a value for each of the given rounds. */
@Injectable()
export class ColumnReader {
  constructor(
    private readonly dataSource: DataSource,
    private readonly scanner: Scanner,
    private readonly excerpts: ExcerptReader,
    private readonly cache: HistoryCache,
  ) {}

  /** Returns the finished rounds of the hours that a span overlaps, oldest first. */
  rounds(version: HistoryVersion, span: Span): Promise<readonly RoundSummary[]> {
    const [start, end] = [floorTo(span.start, HOUR_MS), ceilTo(span.end, HOUR_MS)];
    return this.cache.ofRounds(version, {
      key: `rounds ${start} ${end}`,
      load: () =>
        readForCluster<RoundSummary>(
          this.dataSource,
          `SELECT date_part('epoch', slot) * 1000 AS start, seconds, nodes_expected AS "nodesExpected",
             nodes_collected AS "nodesCollected",
             round(date_part('epoch', finished_at - started_at) * 1000) AS "durationMs"
           FROM round WHERE cluster_id = $1 AND slot >= $2 AND slot < $3 AND finished_at IS NOT NULL`,
          [version.clusterId, new Date(start), new Date(end)],
        ).then((rounds) => rounds.toSorted((a, b) => a.start - b.start)),
      bytesOf: ({ length }) => ROUND_BYTES * length,
    });
  }

  /** Returns the values of each target, or undefined if it has no row in those periods. */
  async read(source: ResourceHistory, request: ColumnRequest): Promise<(ColumnValues | undefined)[]> {
    const { periods, targets, withInterfaces } = request;
    const column = new Column(source.resource, request);
    const [first] = targets;
    if (!first) return column.found;
    const shards = new ShardSet(targets.map(({ component }) => component));
    const { own, rolledUp } = shards.of(source.resource);
    const field = asSeries(source.resource, request.field);
    const isRolledUp = field !== undefined && hasRollupsOf(rollupShard(first.component), field);
    const columns = field ? sourceColumns(source.resource, [field]) : [request.field.id];
    if (withInterfaces) columns.push(COLUMN.flags);

    const readSamples = (piece: Piece): Promise<void> => {
      const length = piece.end - piece.start;
      const values = (targets.length * columns.length * length) / 1000 / (periods.at(-1)?.seconds ?? 1);
      // Excerpts are cached for each node's shard, and status is not stored there.
      if (
        withInterfaces ||
        source.resource === status ||
        length > MAX_CACHED_MS ||
        values > MAX_CACHED_VALUES
      ) {
        const scan = { shards: piece.form === 'digests' ? rolledUp : own, columns };
        return this.scanner.piece(source, piece, scan, column.addSamples);
      }
      const series = targets.map(({ component }) => ({ component, device: WHOLE }));
      return this.excerpts.visit(source, piece, { series, columns }, column.addSamples);
    };
    const digests = isRolledUp && !withInterfaces && shards.prefersDigests;
    for (const span of spansOf(periods.filter(({ isRollup }) => !isRollup)))
      await Promise.all(planRead(source.storedForms, span, { digests }).map(readSamples));

    const hours = periods.filter(({ isRollup }) => isRollup);
    const [oldest, newest] = [hours[0], hours.at(-1)];
    if (!isRolledUp || !oldest || !newest) return column.found;
    const piece = { form: 'hours' as const, start: oldest.start, end: newest.start + HOUR_MS };
    await this.scanner.rollups(source, piece, { shards: rolledUp, columns: [field.id] }, (rollup) => {
      if (!column.periodAt.has(rollup.start)) return;
      const aggregates = rollup.aggregates(field);
      rollup.components.forEach((id, row) => {
        const aggregate = column.has(id) && aggregates(row);
        if (!aggregate) return;
        const statistics = new Statistics(field);
        statistics.merge(aggregate);
        column.addValue(id, rollup.start, statistics.get(Statistic.AVERAGE) ?? NaN);
      });
    });
    return column.found;
  }
}

/** Returns spans that cover the rounds, and that leave out the hours without any. */
function spansOf(rounds: readonly Slot[]): Span[] {
  const hours = new Set(rounds.map(({ start }) => floorTo(start, HOUR_MS)));
  return consecutiveRuns([...hours].map((hour) => spanAt(hour, HOUR_MS))).map(({ start, end }) => ({
    start: rounds.find((round) => round.start >= start)?.start ?? start,
    end: (rounds.findLast((round) => round.start < end)?.start ?? start) + 1,
  }));
}

/** Collects the values of one request. */
class Column {
  readonly found: (ColumnValues | undefined)[];
  /** The index of each period, by its start. */
  readonly periodAt: Map<number, number>;
  private readonly ids: IdIndex;
  /** The index of each target, by its position in `ids`. */
  private readonly targetAt: Int32Array;
  /** Arrays are cut from larger buffers, because a buffer of their own takes longer than filling them. */
  private slab = new Float64Array(0);
  private slabUsed = 0;

  constructor(
    private readonly resource: Resource,
    private readonly request: ColumnRequest,
  ) {
    const { periods, targets } = request;
    this.found = targets.map(() => undefined);
    this.periodAt = new Map(periods.map(({ start }, index) => [start, index]));
    this.targetAt = new Int32Array(targets.length);
    this.ids = new IdIndex(targets.map(({ component }) => component));
    targets.forEach(({ component }, index) => (this.targetAt[this.ids.positionOf(component.id)] = index));
  }

  has(id: number): boolean {
    return this.ids.positionOf(id) >= 0;
  }

  addValue(id: number, time: number, value: number): void {
    const target = this.targetAt[this.ids.positionOf(id)] as number;
    const { from } = this.request.targets[target] as ColumnTarget;
    this.valuesOf(target, WHOLE)[(this.periodAt.get(time) ?? -1) - from] = value;
  }

  readonly addSamples: SamplesVisitor = (samples, from, to) => {
    const { field, targets, withInterfaces } = this.request;
    const [rounds, periods]: [number[], number[]] = [[], []];
    for (let round = from; round < to; round++) {
      const period = this.periodAt.get((samples.rounds[round] as Slot).start);
      if (period === undefined) continue;
      rounds.push(round);
      periods.push(period);
    }
    if (rounds.length === 0) return;
    const scale = field.scale ?? 1;
    const cellsOf = this.cells(samples);
    const { components } = samples;
    for (let series = 0; series < components.length; series++) {
      const position = this.ids.positionOf(components[series] as number);
      if (position < 0) continue;
      const device = samples.device(series);
      if (device !== WHOLE && !withInterfaces) continue;
      const flags = device === WHOLE ? null : samples.cells(COLUMN.flags)(series);
      const cells = cellsOf(series);
      if (cells.length === 0 || flags?.some(isCounted) === false) continue;
      const target = this.targetAt[position] as number;
      const values = this.valuesOf(target, device);
      const known = flags
        ? cells.map((value, round) => (isCounted(valueAt(flags, round)) ? value : NaN))
        : cells;
      copyKnown(known, rounds, values, periods, (targets[target] as ColumnTarget).from, scale);
    }
  };

  private cells(samples: Samples): Cells {
    const { field } = this.request;
    return field.kind === 'ratio' ? fieldCells(this.resource, field, samples) : samples.cells(field.id);
  }

  private valuesOf(target: number, device: string): Float64Array {
    const byDevice = (this.found[target] ??= new Map<string, Float64Array>());
    let values = byDevice.get(device);
    if (!values) {
      const { from, to } = this.request.targets[target] as ColumnTarget;
      if (this.slabUsed + to - from > this.slab.length) {
        this.slab = new Float64Array(Math.max(SLAB_LENGTH, to - from)).fill(NaN);
        this.slabUsed = 0;
      }
      byDevice.set(device, (values = this.slab.subarray(this.slabUsed, (this.slabUsed += to - from))));
    }
    return values;
  }
}

const isCounted = (flags: number): boolean => (flags & RowFlag.counted) !== 0;

/** Copies the cell of each round to its period. A pod can have rows in two shards, so an unknown value replaces nothing. */
function copyKnown(
  cells: readonly number[],
  rounds: readonly number[],
  values: Float64Array,
  periods: readonly number[],
  firstPeriod: number,
  scale: number,
): void {
  for (let index = 0; index < rounds.length; index++) {
    const round = rounds[index] as number;
    const place = (periods[index] as number) - firstPeriod;
    if (round >= cells.length || place < 0 || place >= values.length) continue;
    const value = (cells[round] as number) / scale;
    if (!Number.isNaN(value)) values[place] = value;
  }
}
