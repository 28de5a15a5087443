import { WHOLE, type Resource, type SeriesField } from '#core/processing';
import type { Rollup } from '../samples/rollup.js';
import { fieldCells, weightCells, type Samples } from '../samples/samples.js';
import { StatisticsArray } from '../samples/statistics-array.js';
import { Statistics, type Aggregate, type Statistic } from '../samples/statistics.js';
import type { IdIndex } from './id-index.js';
import type { PieceVisitor } from './piece-reader.js';

/** The memory that one component's statistics take, including its entry in an IdIndex. */
export const STATISTICS_BYTES = 120;

/** Accumulates one field's statistics for many components. If `only` is set, rollups decode only what it needs. */
export class StatisticsByComponent implements PieceVisitor {
  private readonly all: StatisticsArray;

  constructor(
    readonly index: IdIndex,
    private readonly resource: Resource,
    readonly field: SeriesField,
    private readonly only?: Statistic,
  ) {
    this.all = new StatisticsArray(field);
  }

  /** Returns undefined for a component that is not in the index. */
  of(id: number): Statistics | undefined {
    const position = this.index.positionOf(id);
    return position < 0 ? undefined : this.at(position);
  }

  /** See `StatisticsArray.at`. */
  at(position: number, into?: Statistics): Statistics {
    return this.all.at(position, into);
  }

  merge(position: number, aggregate: Aggregate): void {
    this.all.merge(position, aggregate);
  }

  /** Merges the statistics of the components that both indexes have. */
  mergeAll(other: StatisticsByComponent): void {
    const { ids } = other.index;
    const aggregate = new Statistics();
    for (let row = 0; row < ids.length; row++) {
      const position = this.index.positionOf(ids[row] ?? 0);
      if (position >= 0) this.all.merge(position, other.at(row, aggregate));
    }
  }

  readonly samples = (samples: Samples, from: number, to: number): void => {
    const { components, rounds } = samples;
    const cells = fieldCells(this.resource, this.field, samples);
    const weights = weightCells(this.resource, this.field, samples);
    for (let series = 0; series < components.length; series++) {
      const position = samples.device(series) === WHOLE ? this.index.positionOf(components[series] ?? 0) : -1;
      if (position >= 0) this.all.add(position, rounds, cells(series), from, to, weights?.(series));
    }
  };

  readonly rollup = (rollup: Rollup): void => {
    const { components } = rollup;
    const aggregates = rollup.aggregates(this.field, this.only);
    for (let row = 0; row < components.length; row++) {
      const aggregate = aggregates(row);
      const position = aggregate ? this.index.positionOf(components[row] ?? 0) : -1;
      if (aggregate && position >= 0) this.all.merge(position, aggregate);
    }
  };
}
