// Lays out the columns of a predicted table. Equal columns are stored once: every pod reports the free space of its
// node's disk, for example. docs/internals/storage-format.md has the format.
import { orNaN } from '#platform/common';
import { ByteWriter, DamagedDataError, type ByteReader } from './bytes.js';
import { isAllNull, MAX_ROWS, NO_COLUMN, readColumn, writeColumn } from './column.js';
import { readPredicted, writePredicted, type Predictor } from './predicted-column.js';

/** Each entry starts with a tag: its kind, plus KINDS times a count, a distance or a length in bytes. */
const REPEATS = 0;
const COPY = 1;
const PREDICTED = 2;
const PLAIN = 3;
const KINDS = 4;

export interface PredictedContents {
  rowCount: number;
  /** Integers, in order of id. NaN means null, and an empty column is all null. */
  columns: readonly (readonly number[])[];
  /** The reader must be given the same ones, in the same order. */
  predictors?: readonly Predictor[];
}

const scratch = new ByteWriter();

function areEqual(column: readonly number[], other: readonly number[]): boolean {
  if (column === other) return true;
  if (column.length !== other.length) return false;
  for (let row = 0; row < column.length; row++)
    if (!Object.is(orNaN(column[row]), orNaN(other[row]))) return false;
  return true;
}

function hashOf(column: readonly number[]): number {
  let hash = 0;
  for (let row = 0; row < column.length; row++)
    hash = (Math.imul(hash, 0x01000193) + (orNaN(column[row]) | 0)) | 0;
  return hash;
}

/** Writes nothing if every column is all null. */
export function writeColumns(out: ByteWriter, { columns, predictors = [] }: PredictedContents): void {
  const idsByHash = new Map<number, number>();
  let previous = NO_COLUMN;
  let repeats = 0;
  for (let id = 0; id < columns.length; id++) {
    const given = columns[id] ?? NO_COLUMN;
    const column = isAllNull(given) ? NO_COLUMN : given;
    if (areEqual(column, previous)) {
      repeats++;
      continue;
    }
    if (repeats > 0) out.unsigned(REPEATS + KINDS * repeats);
    repeats = 0;
    previous = column;
    if (column === NO_COLUMN) {
      out.unsigned(PLAIN);
      continue;
    }
    const hash = hashOf(column);
    const earlier = idsByHash.get(hash);
    if (earlier !== undefined && areEqual(column, columns[earlier] ?? NO_COLUMN))
      out.unsigned(COPY + KINDS * (id - earlier));
    else {
      idsByHash.set(hash, id);
      const kind = writePredicted(scratch, id, column, predictors) ? PREDICTED : PLAIN;
      if (kind === PLAIN) writeColumn(scratch, column);
      out.unsigned(kind + KINDS * scratch.length);
      out.append(scratch);
    }
  }
  if (repeats > 0 && previous !== NO_COLUMN) out.unsigned(REPEATS + KINDS * repeats);
}

interface StoredColumn {
  id: number;
  kind: number;
  input: ByteReader;
  values: readonly number[] | undefined;
}

/** Reads what `writeColumns` wrote. Each column is decoded on first use. */
export class PredictedColumns {
  private readonly columns: (StoredColumn | undefined)[] = [];

  constructor(
    input: ByteReader,
    private readonly rowCount: number,
  ) {
    const { columns } = this;
    while (!input.done) {
      const tag = input.unsigned();
      const [id, kind, size] = [columns.length, tag % KINDS, Math.floor(tag / KINDS)];
      if (id + (kind === REPEATS ? size : 1) > MAX_ROWS)
        throw new DamagedDataError('it has too many columns');
      if (kind === REPEATS) for (let left = size, last = columns.at(-1); left > 0; left--) columns.push(last);
      else if (kind !== COPY)
        columns.push(size > 0 ? { id, kind, input: input.section(size), values: undefined } : undefined);
      else if (size >= 1 && size <= id) columns.push(columns[id - size]);
      else throw new DamagedDataError('a column copies one that does not exist');
    }
  }

  column(id: number, predictors: readonly Predictor[]): readonly number[] {
    const stored = this.columns[id];
    if (!stored) return NO_COLUMN;
    return (stored.values ??=
      stored.kind === PLAIN
        ? readColumn(stored.input, this.rowCount)
        : readPredicted(stored.input.rest(), stored.id, this.rowCount, predictors));
  }
}
