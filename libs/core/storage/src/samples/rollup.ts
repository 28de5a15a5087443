// A rollup summarizes one shard over an hour or a day. It has a part for each field, with a row for each component.
import { ratio, valueAt, WHOLE, type Resource, type SeriesField } from '#core/processing/light';
import { DamagedDataError } from '../codec/bytes.js';
import { isAllNull, NO_COLUMN, nulls } from '../codec/column.js';
import { packColumns, packPredicted } from '../codec/packed-table.js';
import { alignedPart, joinParts, type JoinedParts, type Parts } from '../codec/parts.js';
import { hasHistograms, holdsUsageShares, rolledUpFields } from '../shards.js';
import { allocatedIn, allocationFields } from './allocation.js';
import {
  addToBucket,
  addToHistogram,
  HISTOGRAM_FIELD,
  entriesOf,
  packHistograms,
  type Histogram,
  type HistogramEntries,
} from './histogram.js';
import {
  AGGREGATE_COLUMNS,
  dividendOf,
  rollupPredictors,
  WEIGHTED_COLUMNS,
  type Columns,
} from './rollup-predictors.js';
import { COLUMN, fieldCells, isWeighted, weightCells, type Samples } from './samples.js';
import { Statistic, Statistics, type Aggregate } from './statistics.js';

/** The part that lists the components. */
export const ROLLUP_INDEX = [COLUMN.component];

const COLUMNS_NEEDED: Record<Statistic, (keyof Aggregate)[]> = {
  AVERAGE: ['sum', 'weight', 'weightedSum'],
  TOTAL: ['sum'],
  MIN: ['min'],
  MAX: ['max'],
  LATEST: ['latest', 'latestAt'],
};

const columnNames = (field: SeriesField): readonly (keyof Aggregate)[] =>
  isWeighted(field) ? WEIGHTED_COLUMNS : AGGREGATE_COLUMNS;

/** Returns one property of each aggregate, or null for one without samples. */
function columnOf(aggregates: readonly (Aggregate | undefined)[], name: keyof Aggregate): number[] {
  const column = nulls(aggregates.length);
  for (let row = 0; row < column.length; row++) {
    const aggregate = aggregates[row];
    if (aggregate?.seconds) column[row] = aggregate[name];
  }
  return column;
}

/** Reads a stored rollup. */
export class Rollup {
  readonly components: readonly number[];

  constructor(
    private readonly resource: Resource,
    /** Milliseconds since the epoch. */
    readonly start: number,
    private readonly parts: Parts,
  ) {
    const index = parts(COLUMN.component);
    if (!index) throw new DamagedDataError('a rollup has no index');
    this.components = index.completeColumn(COLUMN.component);
  }

  /** Only the CPU rollups of containers have histograms. For others, the result is empty. */
  histograms(): HistogramEntries {
    return entriesOf(this.parts(COLUMN.histograms), this.components.length);
  }

  /**
   * Returns each row's allocation, as stored value times seconds. A day's allocation is the sum of its hours', and is
   * stored only for usage shares. For other shards, the result is correct only for an hourly rollup.
   */
  allocations([use, request]: readonly [SeriesField, SeriesField]): readonly number[] {
    const stored = alignedPart(this.parts, COLUMN.allocation, this.components.length);
    if (stored) return stored.column(0);
    const [used, requested] = [
      this.aggregates(use, Statistic.TOTAL),
      this.aggregates(request, Statistic.TOTAL),
    ];
    return this.components.map((_, row) => allocatedIn(used(row), requested(row)));
  }

  /**
   * Returns a function that gives a field's aggregate for a row, or undefined if it was not measured. That function
   * reuses one object for its results. If `only` is set, only the columns for that statistic are decoded.
   */
  aggregates(field: SeriesField, only?: Statistic): (row: number) => Aggregate | undefined {
    if (field.kind === 'ratio' && field.addedLater && !this.parts(field.id)) return this.derivedRatio(field);
    const read = this.columnsOf(field.id);
    const [seconds = [], sum = [], min = [], max = [], latest = [], latestAt = [], weight, weightedSum] =
      columnNames(field).map((name, column) =>
        !only || name === 'seconds' || COLUMNS_NEEDED[only].includes(name) ? read(column) : undefined,
      );
    const aggregate = new Statistics();
    return (row) => {
      if (!seconds[row]) return undefined;
      aggregate.seconds = seconds[row];
      aggregate.sum = sum[row] ?? 0;
      aggregate.min = min[row] ?? -Infinity;
      aggregate.max = max[row] ?? Infinity;
      aggregate.latest = latest[row] ?? 0;
      aggregate.latestAt = latestAt[row] ?? 0;
      aggregate.weight = weight?.[row] ?? 0;
      aggregate.weightedSum = weightedSum?.[row] ?? 0;
      return aggregate;
    };
  }

  /** Returns each row's seconds and sum, for a field that is not a ratio. They are NaN or missing if it was not measured. */
  totals(field: SeriesField): { seconds: readonly number[]; sums: readonly number[] } {
    const read = this.columnsOf(field.id);
    return {
      seconds: read(AGGREGATE_COLUMNS.indexOf('seconds')),
      sums: read(AGGREGATE_COLUMNS.indexOf('sum')),
    };
  }

  /** A ratio's statistics follow from its dividend's only while its divisor is constant. Otherwise they are unknown. */
  private derivedRatio(field: SeriesField & { kind: 'ratio' }): (row: number) => Aggregate | undefined {
    const { resource } = this;
    const dividends = this.aggregates(resource.seriesField(field.of));
    const divisors = this.aggregates(resource.seriesField(field.to));
    const factor = resource.ratioFactor(field);
    return (row) => {
      const [aggregate, divisor] = [dividends(row), divisors(row)];
      if (!aggregate || !divisor?.min || divisor.min !== divisor.max || aggregate.seconds > divisor.seconds)
        return undefined;
      for (const name of ['sum', 'min', 'max', 'latest'] as const)
        aggregate[name] = ratio(aggregate[name], divisor.min, factor);
      return aggregate;
    };
  }

  private columnsOf(field: number): Columns {
    const part = alignedPart(this.parts, field, this.components.length);
    const read: Columns = (column) => part?.column(column, predictors) ?? NO_COLUMN;
    const predictors = rollupPredictors(read, (column) => {
      const dividend = dividendOf(this.resource, field);
      return dividend === undefined ? NO_COLUMN : this.columnsOf(dividend)(column);
    });
    return read;
  }
}

/** Builds a rollup from samples, or from shorter rollups. */
export class RollupBuilder {
  /** Each component's statistics, in the order of `fields`. */
  private readonly statistics = new Map<number, Statistics[]>();

  private readonly histograms: Map<number, Histogram> | null;
  /** Each component's total allocation in the rollups that have been added. */
  private readonly allocations: Map<number, number> | null;

  constructor(
    private readonly resource: Resource,
    private readonly fields: readonly SeriesField[],
    { histograms = false, allocations = false } = {},
  ) {
    this.histograms = histograms ? new Map() : null;
    this.allocations = allocations ? new Map() : null;
  }

  /** Adds the samples of every component, or of those in `only` if it is set. */
  addSamples(samples: Samples, only?: ReadonlySet<number>): void {
    const { resource, histograms } = this;
    const { components, rounds } = samples;
    const wanted = components.flatMap((component, series) =>
      samples.device(series) === WHOLE && only?.has(component) !== false
        ? { component, series, statistics: this.of(component) }
        : [],
    );
    for (const [index, field] of this.fields.entries()) {
      const cells = fieldCells(resource, field, samples);
      const weights = weightCells(resource, field, samples);
      wanted.forEach(({ series, statistics }) => {
        const values = cells(series);
        if (values.length > 0) statistics[index]?.add(rounds, values, 0, rounds.length, weights?.(series));
      });
    }
    if (!histograms) return;
    const cells = samples.cells(HISTOGRAM_FIELD.id);
    wanted.forEach(({ component, series }) => {
      const values = cells(series);
      if (!isAllNull(values)) addToHistogram(this.histogramOf(component), rounds, values);
    });
  }

  addRollup(rollup: Rollup): void {
    const aggregatesByField = this.fields.map((field) => rollup.aggregates(field));
    for (const [row, component] of rollup.components.entries()) {
      for (const [field, statistics] of this.of(component).entries()) {
        const aggregate = aggregatesByField[field]?.(row);
        if (aggregate) statistics.merge(aggregate);
      }
    }
    this.addAllocations(rollup);
    if (!this.histograms) return;
    const { row, bucket, seconds } = rollup.histograms();
    for (let entry = 0; entry < row.length; entry++) {
      const histogram = this.histogramOf(valueAt(rollup.components, valueAt(row, entry)));
      addToBucket(histogram, valueAt(bucket, entry), valueAt(seconds, entry));
    }
  }

  pack(): JoinedParts {
    const rows = [...this.statistics].sort(([a], [b]) => a - b);
    const parts = new Map([[COLUMN.component, packColumns([rows.map(([id]) => id)])]]);
    const byField = new Map<number | undefined, number[][]>();
    for (const [index, field] of this.fields.entries()) {
      const { id } = field;
      const measured = rows.map(([, statistics]) => statistics[index]);
      if (!measured.some((aggregate) => aggregate?.seconds)) continue;
      const columns = columnNames(field).map((name) => columnOf(measured, name));
      const dividend = byField.get(dividendOf(this.resource, id));
      const predictors = rollupPredictors(
        (column) => columns[column] ?? NO_COLUMN,
        (column) => dividend?.[column] ?? NO_COLUMN,
      );
      byField.set(id, columns);
      parts.set(id, packPredicted({ rowCount: rows.length, columns, predictors }));
    }
    const { histograms, allocations } = this;
    if (allocations?.size)
      parts.set(COLUMN.allocation, packColumns([rows.map(([id]) => allocations.get(id) ?? 0)]));
    if (histograms?.size)
      parts.set(COLUMN.histograms, packHistograms(rows.map(([id]) => histograms.get(id))));
    return joinParts(parts);
  }

  private addAllocations(rollup: Rollup): void {
    const { allocations } = this;
    const fields = allocationFields(this.resource);
    if (!allocations || !fields) return;
    for (const [row, allocated] of rollup.allocations(fields).entries()) {
      const component = valueAt(rollup.components, row);
      allocations.set(component, (allocations.get(component) ?? 0) + allocated);
    }
  }

  private histogramOf(component: number): Histogram {
    let histogram = this.histograms?.get(component);
    if (!histogram) this.histograms?.set(component, (histogram = []));
    return histogram ?? [];
  }

  private of(component: number): Statistics[] {
    let statistics = this.statistics.get(component);
    if (!statistics)
      this.statistics.set(component, (statistics = this.fields.map((field) => new Statistics(field))));
    return statistics;
  }
}

/** Returns a builder with the fields and extra parts that this shard's stored rollups have. */
export const rollupBuilderFor = (resource: Resource, shard: number): RollupBuilder =>
  new RollupBuilder(resource, rolledUpFields(resource, shard), {
    histograms: hasHistograms(resource, shard),
    allocations: holdsUsageShares(shard),
  });
