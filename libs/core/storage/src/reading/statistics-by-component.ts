import { WHOLE, type Resource, type SeriesField } from '#core/processing';
import { orNaN } from '#platform/common';
import { packTable } from '../codec/packed-table.js';
import { joinParts, type JoinedParts } from '../codec/parts.js';
import { WEIGHTED_COLUMNS } from '../samples/rollup-predictors.js';
import type { Rollup } from '../samples/rollup.js';
import { COLUMN, fieldCells, weightCells, type Samples } from '../samples/samples.js';
import { StatisticsArray } from '../samples/statistics-array.js';
import { Statistics, type Aggregate, type Statistic } from '../samples/statistics.js';
import type { Positions } from './id-index.js';
import type { PieceVisitor } from './scanner.js';

/** The memory that one component's statistics take, including its entry in an IdIndex. */
export const STATISTICS_BYTES = 120;

/** The series of whole components that are in an index, and the position of each in that index. */
interface Matches {
  series: number[];
  positions: number[];
}

function matchesIn(samples: Samples, index: Positions): Matches {
  const { components } = samples;
  const matches: Matches = { series: [], positions: [] };
  for (let series = 0; series < components.length; series++) {
    const position = index.positionOf(orNaN(components[series]));
    if (position < 0 || samples.device(series) !== WHOLE) continue;
    matches.series.push(series);
    matches.positions.push(position);
  }
  return matches;
}

/** Accumulates one field's statistics for many components. If `only` is set, rollups decode only what it needs. */
export class StatisticsByComponent implements PieceVisitor {
  private readonly all: StatisticsArray;

  constructor(
    readonly index: Positions,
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

  readonly samples = (samples: Samples, from: number, to: number): void =>
    this.add(samples, matchesIn(samples, this.index), from, to);

  add(samples: Samples, { series, positions }: Matches, from: number, to: number): void {
    if (series.length === 0) return;
    const cells = fieldCells(this.resource, this.field, samples);
    const weights = weightCells(this.resource, this.field, samples);
    for (let match = 0; match < series.length; match++) {
      const one = series[match] ?? 0;
      this.all.add(positions[match] ?? 0, samples.rounds, cells(one), from, to, weights?.(one));
    }
  }

  readonly rollup = (rollup: Rollup): void => {
    const { components } = rollup;
    const aggregates = rollup.aggregates(this.field, this.only);
    for (let row = 0; row < components.length; row++) {
      const aggregate = aggregates(row);
      const position = aggregate ? this.index.positionOf(orNaN(components[row])) : -1;
      if (aggregate && position >= 0) this.all.merge(position, aggregate);
    }
  };

  /** Returns a rollup of the components that have samples. It is only cached, so it is packed for speed and not for size. */
  pack(): JoinedParts {
    const { ids } = this.index;
    const columns = WEIGHTED_COLUMNS.map(() => new Float64Array(ids.length));
    const measured = new Float64Array(ids.length);
    let rowCount = 0;
    for (let position = 0, found = new Statistics(); position < ids.length; position++) {
      const { seconds, sum, min, max, latest, latestAt, weight, weightedSum } = this.at(position, found);
      if (seconds === 0) continue;
      const cells = [seconds, sum, min, max, latest, latestAt, weight, weightedSum];
      for (let column = 0; column < cells.length; column++)
        (columns[column] as Float64Array)[rowCount] = orNaN(cells[column]);
      measured[rowCount++] = ids[position] ?? 0;
    }
    const tableOf = (all: Float64Array[]): Buffer =>
      packTable({ rowCount, columns: all.map((column, id) => [id, column.subarray(0, rowCount)]) });
    const { offsets, data } = joinParts(
      new Map([
        [COLUMN.component, tableOf([measured])],
        [this.field.id, tableOf(columns)],
      ]),
    );
    // A small Buffer is a slice of Node's 8 KiB pool, and would keep all of it in memory.
    return { offsets, data: Buffer.from(new Uint8Array(data).buffer) };
  }
}

/** Returns a visitor that fills several fields' statistics from one scan. They must all have this index. */
export const visitorOfAll = (index: Positions, byField: readonly StatisticsByComponent[]): PieceVisitor => ({
  samples(samples, from, to) {
    const matches = matchesIn(samples, index);
    for (const statistics of byField) statistics.add(samples, matches, from, to);
  },
  rollup: (found) => byField.forEach(({ rollup }) => rollup(found)),
});
