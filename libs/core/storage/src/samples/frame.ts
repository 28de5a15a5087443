// A frame is one round of one shard: a packed table with a row for each series.
import type { Resource, Row, SampledComponent, StoredField, Values } from '#core/processing';
import { orNaN } from '#platform/common';
import { nulls } from '../codec/column.js';
import { PackedTable, packTable } from '../codec/packed-table.js';
import { COLUMN, type Cells, type RoundStamp, type Samples } from './samples.js';

/** Reads a stored frame. The blob does not say which round it belongs to; that comes from its database row. */
export class Frame implements Samples {
  readonly rounds: readonly RoundStamp[];
  readonly components: readonly number[];
  readonly table: PackedTable;
  private readonly devices: readonly number[];

  constructor(round: RoundStamp, blob: Buffer) {
    this.rounds = [round];
    this.table = new PackedTable(blob);
    this.components = this.table.completeColumn(COLUMN.component);
    this.devices = this.table.column(COLUMN.device);
  }

  device(series: number): string {
    return this.table.name(this.devices[series] ?? 0);
  }

  /** Returns a column's values, indexed by series. */
  column(id: number): readonly number[] {
    return this.table.column(id);
  }

  /** True means that both frames have the same series in the same rows. */
  hasSameSeries({ table: other }: Frame): boolean {
    const { table } = this;
    return (
      table.hasSameBytes(COLUMN.component, other) &&
      table.hasSameBytes(COLUMN.device, other) &&
      table.hasSameNames(other)
    );
  }

  cells(column: number): Cells {
    const values = this.column(column);
    const cell = nulls(1);
    return (series) => {
      cell[0] = orNaN(values[series]);
      return cell;
    };
  }
}

/** Holds the cells of the frame that is being packed, one column after another. */
let frameCells = new Float64Array(0);

/**
 * Packs a frame with the given columns. `fill` must set every cell, where `column * rowCount + row` is a cell's index
 * and `column` is the index in `columnIds`.
 */
export function packCells(
  { rowCount, columnIds, names }: { rowCount: number; columnIds: readonly number[]; names?: string[] },
  fill: (cells: Float64Array) => void,
): Buffer {
  if (frameCells.length < rowCount * columnIds.length)
    frameCells = new Float64Array(2 * rowCount * columnIds.length);
  fill(frameCells);
  const columns = columnIds.map(
    (id, column) => [id, frameCells.subarray(column * rowCount, (column + 1) * rowCount)] as const,
  );
  return packTable({ rowCount, names, columns });
}

const ROW_COLUMNS = [COLUMN.component, COLUMN.device, COLUMN.flags, COLUMN.time, COLUMN.startTime];

/** Consecutive rows of one component, from `start` up to, but excluding, `end`. */
interface Run {
  id: number;
  start: number;
  end: number;
}

/**
 * Groups the rows by device, because their values then differ least, and small deltas take the fewest bytes. A kubelet
 * lists its pods in a new order each time, so each group is sorted by id. A column that has not changed then has the
 * same bytes in the next round, and sealing need not decode it again.
 */
function arrange(
  rows: readonly Row[],
  idOf: (component: SampledComponent) => number,
): Map<string, { ids: number[]; members: Row[] }> {
  const runs: Run[] = [];
  for (let start = 0, end = 0; start < rows.length; start = end) {
    const { component } = rows[start] as Row;
    while (end < rows.length && rows[end]?.component === component) end++;
    runs.push({ id: idOf(component), start, end });
  }
  const byDevice = new Map<string, { ids: number[]; members: Row[] }>();
  for (const { id, start, end } of runs.sort((a, b) => a.id - b.id)) {
    for (let index = start; index < end; index++) {
      const row = rows[index] as Row;
      let group = byDevice.get(row.device);
      if (!group) byDevice.set(row.device, (group = { ids: [], members: [] }));
      group.ids.push(id);
      group.members.push(row);
    }
  }
  return byDevice;
}

/** Sets a field's cells, which begin at `start`. */
function setField(cells: Float64Array, start: number, rows: readonly Values[], field: StoredField): void {
  const { index, scale = 1 } = field;
  for (let row = 0; row < rows.length; row++)
    cells[start + row] = Math.round(orNaN((rows[row] as Values)[index]) * scale);
}

export function packFrame(
  { stored }: Resource,
  rows: readonly Row[],
  idOf: (component: SampledComponent) => number,
): Buffer {
  const byDevice = arrange(rows, idOf);
  const rowCount = rows.length;
  const columnIds = [...ROW_COLUMNS, ...stored.map(({ id }) => id)];
  return packCells({ rowCount, columnIds, names: [...byDevice.keys()] }, (cells) => {
    const valuesByRow: Values[] = [];
    let device = 0;
    for (const { ids, members } of byDevice.values()) {
      for (let member = 0; member < members.length; member++) {
        const { flags, time, startTime, values } = members[member] as Row;
        let cell = valuesByRow.push(values) - 1;
        cells[cell] = orNaN(ids[member]);
        cells[(cell += rowCount)] = device;
        cells[(cell += rowCount)] = flags;
        cells[(cell += rowCount)] = time;
        cells[cell + rowCount] = startTime;
      }
      device++;
    }
    for (const [column, field] of stored.entries())
      setField(cells, (ROW_COLUMNS.length + column) * rowCount, valuesByRow, field);
  });
}
