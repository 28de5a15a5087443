import type { Resource, Row, StoredField, Subject, Values } from '#processing';
import { PackedTable, packTable } from '../codec/packed-table.js';
import type { Slot } from '../rounds/slot.js';

/**
 * The columns that every resource has; its own begin at 16. Each row carries its round, so a table of one round
 * and a table of many read alike. Stored, so the ids must not change.
 */
const COLUMN = {
  component: 0,
  device: 1,
  slot: 2,
  seconds: 3,
  collectedAt: 4,
  flags: 5,
  time: 6,
  startTime: 7,
};

export function packRows(
  resource: Resource,
  rows: readonly Row[],
  { slot, collectedAt, idOf }: { slot: Slot; collectedAt: number; idOf: (subject: Subject) => number },
): Buffer {
  // Neighbouring rows of one device differ least, and small differences take the fewest bytes.
  const sorted = rows
    .map((row) => ({ row, id: idOf(row.subject) }))
    .sort((a, b) => (a.row.device === b.row.device ? a.id - b.id : a.row.device < b.row.device ? -1 : 1));
  const devices = new Map(
    [...new Set(sorted.map(({ row }) => row.device))].map((name, index) => [name, index]),
  );
  const column = (read: (row: Row) => number | undefined, scale = 1): number[] =>
    sorted.map(({ row }) => Math.round((read(row) ?? NaN) * scale));

  return packTable({
    rowCount: sorted.length,
    devices: [...devices.keys()],
    columns: [
      [COLUMN.component, sorted.map(({ id }) => id)],
      [COLUMN.device, column(({ device }) => devices.get(device))],
      [COLUMN.slot, column(() => slot.start)],
      [COLUMN.seconds, column(() => slot.seconds)],
      [COLUMN.collectedAt, column(() => collectedAt)],
      [COLUMN.flags, column(({ flags }) => flags)],
      [COLUMN.time, column(({ time }) => time)],
      [COLUMN.startTime, column(({ startTime }) => startTime)],
      ...resource.stored.map(
        ({ id, name, scale }) => [id, column(({ values }) => values[name], scale)] as const,
      ),
    ],
  });
}

/** Stored rows of one resource, read by index. Times are in ms since the epoch. */
export class SampleTable {
  readonly rowCount: number;
  readonly components: readonly number[];
  private readonly table: PackedTable;

  constructor(blob: Buffer) {
    this.table = new PackedTable(blob);
    this.rowCount = this.table.rowCount;
    this.components = this.table.column(COLUMN.component);
  }

  device(row: number): string {
    return this.table.devices[this.cell(COLUMN.device, row) ?? 0] ?? '';
  }

  slot(row: number): number {
    return this.cell(COLUMN.slot, row) ?? 0;
  }

  seconds(row: number): number {
    return this.cell(COLUMN.seconds, row) ?? 0;
  }

  collectedAt(row: number): number {
    return this.cell(COLUMN.collectedAt, row) ?? 0;
  }

  flags(row: number): number {
    return this.cell(COLUMN.flags, row) ?? 0;
  }

  time(row: number): number | undefined {
    return this.cell(COLUMN.time, row);
  }

  value({ id, scale = 1 }: StoredField, row: number): number | undefined {
    const stored = this.cell(id, row);
    return stored === undefined ? undefined : stored / scale;
  }

  /** The row as processing made it. */
  toRow(resource: Resource, row: number, subject: Subject): Row {
    const values: Values = {};
    for (const field of resource.stored) values[field.name] = this.value(field, row);
    const startTime = this.cell(COLUMN.startTime, row);
    return {
      subject,
      device: this.device(row),
      flags: this.flags(row),
      time: this.time(row),
      startTime,
      values,
    };
  }

  private cell(column: number, row: number): number | undefined {
    const value = this.table.column(column)[row];
    return Number.isNaN(value) ? undefined : value;
  }
}
