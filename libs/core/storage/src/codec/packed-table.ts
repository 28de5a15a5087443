// A packed table holds numbered columns and a list of names in one blob. docs/internals/storage-format.md has the
// format.
import { crc32, deflateRawSync, inflateRawSync } from 'node:zlib';
import { orNaN } from '#platform/common';
import { ByteReader, ByteWriter, DamagedDataError } from './bytes.js';
import { MAX_ROWS, NO_COLUMN, nulls, readColumn, writeColumn, type Column } from './column.js';
import type { Predictor } from './predicted-column.js';
import { PredictedColumns, writeColumns, type PredictedContents } from './predicted-columns.js';

/** The values of the first byte, which gives the format's version. */
const PLAIN = 1;
const DEFLATED = 2;
const PREDICTED = 3;
/** The header is the version byte and the checksum. */
const HEADER_BYTES = 5;
/** This is far above any real table. It bounds the memory that a damaged blob can make a reader allocate. */
const MAX_INFLATED_BYTES = 2 ** 28;
/** Inflating adds about 30 µs to each read, so a body is deflated only if that saves this many bytes. */
const MIN_BYTES_SAVED = 128;

const body = new ByteWriter();
const scratch = new ByteWriter();

export interface TableContents {
  rowCount: number;
  names?: readonly string[];
  /**
   * The columns in order of id, each with `rowCount` integers; NaN means null. Each column is encoded before the next
   * is requested, so a generator may reuse one array.
   */
  columns: Iterable<readonly [id: number, column: Column]>;
}

export function packTable(
  { rowCount, names = [], columns }: TableContents,
  { deflate = false } = {},
): Buffer {
  startBody(rowCount, names);
  let previousId = -1;
  for (const [id, column] of columns) {
    if (id <= previousId) throw new RangeError('Columns must come in order of id');
    writeColumn(scratch, column);
    if (scratch.length === 0) continue;
    body.unsigned(id - previousId - 1);
    body.unsigned(scratch.length);
    body.append(scratch);
    previousId = id;
  }

  const plain = body.take();
  const deflated = deflate && plain.length > MIN_BYTES_SAVED ? deflateRawSync(plain, { level: 4 }) : plain;
  return plain.length - deflated.length >= MIN_BYTES_SAVED
    ? blobOf(DEFLATED, deflated)
    : blobOf(PLAIN, plain);
}

/** Packs a table that is kept for long, in about half the space. Returns no bytes if every column is all null. */
export function packPredicted(contents: PredictedContents): Buffer {
  startBody(contents.rowCount, []);
  const emptyLength = body.length;
  writeColumns(body, contents);
  return body.length === emptyLength && contents.rowCount > 0
    ? Buffer.alloc(0)
    : blobOf(PREDICTED, body.take());
}

/** Packs columns of equal length as a predicted table. Their ids are their indexes. */
export function packColumns(
  columns: readonly (readonly number[])[],
  predictors: readonly Predictor[] = [],
): Buffer {
  const rowCount = columns[0]?.length ?? 0;
  // V8 has several kinds of array, and the encoder is fastest if it sees only the kind that `nulls` makes.
  const copies = columns.map((column) => {
    const copy = nulls(rowCount);
    for (let row = 0; row < rowCount; row++) copy[row] = orNaN(column[row]);
    return copy;
  });
  return packPredicted({ rowCount, columns: copies, predictors });
}

function startBody(rowCount: number, names: readonly string[]): void {
  if (rowCount > MAX_ROWS) throw new RangeError(`A table may have at most ${MAX_ROWS} rows`);
  body.take();
  body.unsigned(rowCount);
  body.unsigned(names.length);
  for (const name of names) body.text(name);
}

function blobOf(version: number, stored: Buffer): Buffer {
  const blob = Buffer.allocUnsafe(HEADER_BYTES + stored.length);
  blob[0] = version;
  blob.writeUInt32LE(crc32(stored), 1);
  blob.set(stored, HEADER_BYTES);
  return blob;
}

function bodyOf(blob: Buffer): Buffer {
  if (blob.length < HEADER_BYTES) throw new DamagedDataError('it ends too early');
  const stored = blob.subarray(HEADER_BYTES);
  if (blob.readUInt32LE(1) !== crc32(stored)) throw new DamagedDataError('its checksum does not match');
  if (blob[0] === PLAIN || blob[0] === PREDICTED) return stored;
  if (blob[0] !== DEFLATED) throw new DamagedDataError(`its format, ${blob[0] ?? 0}, is unknown`);
  try {
    return inflateRawSync(stored, { maxOutputLength: MAX_INFLATED_BYTES });
  } catch {
    throw new DamagedDataError('it cannot be inflated');
  }
}

const NO_PREDICTORS: readonly Predictor[] = [];

/** Reads a packed table. Each column or name is decoded on first use. */
export class PackedTable {
  readonly rowCount: number;
  private readonly storedNames: ByteReader[] = [];
  private readonly names: (string | undefined)[] = [];
  private readonly storedColumns: (ByteReader | undefined)[] = [];
  private readonly columns: (readonly number[] | undefined)[] = [];
  private readonly predicted: PredictedColumns | undefined;

  constructor(blob: Buffer) {
    const input = new ByteReader(bodyOf(blob));
    this.rowCount = input.unsigned();
    if (this.rowCount > MAX_ROWS) throw new DamagedDataError('it has too many rows');
    const nameCount = input.unsigned();
    if (nameCount > MAX_ROWS) throw new DamagedDataError('it has too many names');
    for (let left = nameCount; left > 0; left--) this.storedNames.push(input.section());
    if (blob[0] === PREDICTED) this.predicted = new PredictedColumns(input, this.rowCount);
    for (let id = -1; !input.done;) {
      id += input.unsigned() + 1;
      if (id > MAX_ROWS) throw new DamagedDataError('it has too many columns');
      this.storedColumns[id] = input.section();
    }
  }

  name(index: number): string {
    const stored = this.storedNames[index];
    return stored ? (this.names[index] ??= stored.text()) : '';
  }

  /**
   * Returns a column, in which NaN means null. A column that the table lacks is an empty array. A predicted table needs
   * the predictors that it was packed with.
   */
  column(id: number, predictors: readonly Predictor[] = NO_PREDICTORS): readonly number[] {
    if (this.predicted) return this.predicted.column(id, predictors);
    const stored = this.storedColumns[id];
    return stored ? (this.columns[id] ??= readColumn(stored.clone(), this.rowCount)) : NO_COLUMN;
  }

  /** Whether a column has any value. */
  has(id: number): boolean {
    return this.storedColumns[id] !== undefined || this.column(id).length > 0;
  }

  /** Like `column`, but may decode into `buffer` and return that, so that a column that is read once needs no array. */
  columnOnce(id: number, buffer: number[]): readonly number[] {
    const stored = this.storedColumns[id];
    return stored ? readColumn(stored.clone(), this.rowCount, buffer) : this.column(id);
  }

  /** Whether two tables store a column alike, which shows without decoding that its values are equal. */
  hasSameBytes(id: number, other: PackedTable): boolean {
    if (this.predicted || other.predicted || this.rowCount !== other.rowCount) return false;
    const own = this.storedColumns[id];
    const others = other.storedColumns[id];
    return own && others ? own.equals(others) : own === others;
  }

  hasSameNames({ storedNames: others }: PackedTable): boolean {
    const { storedNames: own } = this;
    return own.length === others.length && own.every((name, index) => others[index]?.equals(name));
  }

  /** Returns an index column, after checking that every row has an integer from 0 up to, but excluding, `end`. */
  completeColumn(id: number, end = Infinity): readonly number[] {
    const column = this.column(id);
    for (let row = 0; row < this.rowCount; row++) {
      const value = orNaN(column[row]);
      if (!(value >= 0 && value < end && Number.isInteger(value)))
        throw new DamagedDataError('an index has a gap, or points outside its data');
    }
    return column;
  }
}
