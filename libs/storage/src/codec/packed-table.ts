// Numbered columns and a list of device names, in one blob. docs/storage.md has the format.
import { crc32 } from 'node:zlib';
import { ByteReader, ByteWriter, DamagedDataError } from './bytes.js';
import { readColumn, writeColumn } from './column.js';

const VERSION = 1;
/** The version and the checksum. */
const HEADER_BYTES = 5;
/** Far above any real table; bounds what a few bytes can make a reader allocate. */
const MAX_ROWS = 2 ** 22;

export interface TableContents {
  rowCount: number;
  devices: readonly string[];
  /** By column id, `rowCount` whole numbers each; NaN is null. */
  columns: Iterable<readonly [number, readonly number[]]>;
}

export function packTable({ rowCount, devices, columns }: TableContents): Buffer {
  if (rowCount > MAX_ROWS) throw new RangeError(`A table may have at most ${MAX_ROWS} rows`);
  const out = new ByteWriter();
  out.unsigned(rowCount);
  out.unsigned(devices.length);
  for (const device of devices) out.section(Buffer.from(device));

  const scratch = new ByteWriter();
  for (const [id, column] of columns) {
    writeColumn(scratch, column);
    if (scratch.length === 0) continue;
    out.unsigned(id);
    out.section(scratch.take());
  }

  const body = out.take();
  const header = Buffer.alloc(HEADER_BYTES, VERSION);
  header.writeUInt32LE(crc32(body), 1);
  return Buffer.concat([header, body]);
}

/** Decodes a column only when it is asked for. */
export class PackedTable {
  readonly rowCount: number;
  readonly devices: string[] = [];
  private readonly columns = new Map<number, ByteReader | readonly number[]>();

  constructor(blob: Buffer) {
    if (blob.length < HEADER_BYTES) throw new DamagedDataError('it ends too early');
    if (blob[0] !== VERSION)
      throw new DamagedDataError(`its format version is ${blob[0] ?? 0}, not ${VERSION}`);
    if (blob.readUInt32LE(1) !== crc32(blob.subarray(HEADER_BYTES))) {
      throw new DamagedDataError('its checksum does not match');
    }

    const input = new ByteReader(blob, HEADER_BYTES);
    this.rowCount = input.unsigned();
    if (this.rowCount > MAX_ROWS) throw new DamagedDataError('it has too many rows');
    for (let left = input.unsigned(); left > 0; left--) this.devices.push(input.text());
    while (!input.done) this.columns.set(input.unsigned(), input.section());
  }

  /** NaN is null. A column that the table lacks is empty, so every index of it gives undefined. */
  column(id: number): readonly number[] {
    const entry = this.columns.get(id) ?? [];
    if (!(entry instanceof ByteReader)) return entry;
    const column = readColumn(entry, this.rowCount);
    this.columns.set(id, column);
    return column;
  }
}
