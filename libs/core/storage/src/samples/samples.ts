import { uniq } from 'es-toolkit';
import {
  valueAt,
  ratio,
  type Resource,
  type Row,
  type SeriesField,
  type Values,
} from '#core/processing/light';
import { orNaN } from '#platform/common';
import { NO_COLUMN, nulls } from '../codec/column.js';
import type { Slot } from '../rounds/slot.js';

/** The ids of the columns and parts that all resources share. Metrics start at 16. Stored ids must not change. */
export const COLUMN = {
  component: 0,
  device: 1,
  round: 2,
  histograms: 3,
  allocation: 4,
  flags: 5,
  time: 6,
  startTime: 7,
};

/** A round's slot, and the time at which its samples were collected. */
export interface RoundStamp extends Slot {
  /** Milliseconds since the epoch, on kubetide's clock. */
  collectedAt: number;
}

/**
 * Returns a series' stored numbers, indexed by round. An unknown number is NaN or missing. The next call may overwrite
 * the array. It returns an array because a call for each number would box that number.
 */
export type Cells = (series: number) => readonly number[];

/** One resource of one shard, over some rounds: a frame or a block. A series is a component and a device. */
export interface Samples {
  /** Oldest first. */
  readonly rounds: readonly RoundStamp[];
  /** The component id of each series. */
  readonly components: readonly number[];
  device(series: number): string;
  /** Returns the reader of a column. The flags column is NaN for a round in which the series had no row. */
  cells(column: number): Cells;
}

/** Every column that a series can have, in order of id. */
export const columnsOf = ({ stored }: Resource): number[] =>
  [COLUMN.flags, COLUMN.time, COLUMN.startTime, ...stored.map(({ id }) => id)].sort((a, b) => a - b);

/** The columns from which these fields are read. */
export const sourceColumns = (resource: Resource, fields: readonly SeriesField[]): number[] =>
  uniq(fields.flatMap((field) => resource.sourcesOf(field).map(({ id }) => id)));

/** Returns the reader of a field's values, as integers multiplied by its scale. Integers sum the same in any order. */
export function fieldCells(resource: Resource, field: SeriesField, samples: Samples): Cells {
  if (field.kind !== 'ratio') return samples.cells(field.id);
  const [of, to] = [resource.storedField(field.of), resource.storedField(field.to)];
  const [dividends, divisors] = [samples.cells(of.id), samples.cells(to.id)];
  const factor = resource.ratioFactor(field);
  const ratios = nulls(samples.rounds.length);
  return (series) => {
    const dividend = dividends(series);
    const divisor = divisors(series);
    if (divisor.length === 0 || (dividend.length === 0 && !field.weighted)) return NO_COLUMN;
    for (let round = 0; round < ratios.length; round++) {
      ratios[round] = ratio(orNaN(dividend[round]), orNaN(divisor[round]), factor, field.weighted);
    }
    return ratios;
  };
}

export const isWeighted = (field: SeriesField): field is SeriesField & { kind: 'ratio' } =>
  field.kind === 'ratio' && field.weighted === true;

/** Returns the reader of the weights in a field's average, or undefined if it is weighted only by time. */
export function weightCells(resource: Resource, field: SeriesField, samples: Samples): Cells | undefined {
  return isWeighted(field) ? samples.cells(resource.storedField(field.to).id) : undefined;
}

export type StoredRow = Omit<Row, 'component'>;

/** Returns a function that rebuilds the row that processing wrote, or gives undefined if the series had none. */
export function rowReader(
  resource: Resource,
  samples: Samples,
): (series: number, round: number) => StoredRow | undefined {
  const [flags, times, startTimes] = [
    samples.cells(COLUMN.flags),
    samples.cells(COLUMN.time),
    samples.cells(COLUMN.startTime),
  ];
  const fields = resource.stored.map(({ id, index, scale = 1 }) => ({
    index,
    scale,
    cells: samples.cells(id),
  }));
  const valuesOf = (series: number, round: number): Values => {
    const values = resource.unknown();
    for (const { index, scale, cells } of fields) values[index] = valueAt(cells(series), round) / scale;
    return values;
  };
  return (series, round) =>
    Number.isNaN(valueAt(flags(series), round))
      ? undefined
      : {
          device: samples.device(series),
          flags: valueAt(flags(series), round),
          time: valueAt(times(series), round),
          startTime: valueAt(startTimes(series), round),
          values: valuesOf(series, round),
        };
}
