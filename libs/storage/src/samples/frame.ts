// A frame is one round of one shard: a packed table with a row for each series.
import type { Resource, Row, Subject } from '#processing';
import { nulls, type Column } from '../codec/column.js';
import { PackedTable, packTable } from '../codec/packed-table.js';
import { groupBy } from '../collections.js';
import { COLUMN, type Cells, type RoundStamp, type Samples } from './samples.js';

/** The key of a frame's row in the database says which round it is; the blob does not. */
export class Frame implements Samples {
  readonly rounds: readonly RoundStamp[];
  readonly components: readonly number[];
  private readonly table: PackedTable;
  private readonly devices: readonly number[];

  constructor(round: RoundStamp, blob: Buffer) {
    this.rounds = [round];
    this.table = new PackedTable(blob);
    this.components = this.table.column(COLUMN.component);
    this.devices = this.table.column(COLUMN.device);
  }

  device(series: number): string {
    return this.table.name(this.devices[series] ?? 0);
  }

  cells(column: number): Cells {
    const values = this.table.column(column);
    return (series) => values[series] ?? NaN;
  }
}

export function packFrame(
  resource: Resource,
  unordered: readonly Row[],
  idOf: (subject: Subject) => number,
): Buffer {
  // Neighbouring rows of one device differ least, and small differences take the fewest bytes.
  const byDevice = groupBy(unordered, ({ device }) => device);
  const rows = [...byDevice.values()].flat();
  const devices = [...byDevice.values()].flatMap(({ length }, index) =>
    new Array<number>(length).fill(index),
  );

  const cells = nulls(rows.length);
  const column = (read: (row: Row) => number | undefined, scale = 1): Column => {
    for (let index = 0; index < rows.length; index++)
      cells[index] = Math.round((read(rows[index] as Row) ?? NaN) * scale);
    return cells;
  };
  function* columns(): Generator<[number, Column]> {
    yield [COLUMN.component, column(({ subject }) => idOf(subject))];
    yield [COLUMN.device, devices];
    yield [COLUMN.flags, column(({ flags }) => flags)];
    yield [COLUMN.time, column(({ time }) => time)];
    yield [COLUMN.startTime, column(({ startTime }) => startTime)];
    for (const { id, name, scale } of resource.stored)
      yield [id, column(({ values }) => values[name], scale)];
  }
  return packTable({ rowCount: rows.length, names: [...byDevice.keys()], columns: columns() });
}
