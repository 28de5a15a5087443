import { range } from 'es-toolkit';
import {
  status,
  storedValue,
  WHOLE,
  type Resource,
  type Row,
  type StoredField,
  type SampledComponent,
  type Values,
} from '#core/processing';
import { orNaN } from '#platform/common';
import { packCells } from '../samples/frame.js';
import { COLUMN, type RoundStamp } from '../samples/samples.js';
import { rolledUpFields, rollupShard, type ComponentLocation } from '../shards.js';
import type { PackedFrame } from './write-batch.js';

interface Digest {
  fields: readonly StoredField[];
  /** Whether no other frame has its rows. It then needs every field, and the flags that show which rows exist. */
  isOriginal: boolean;
  rowCount: number;
  /** Each row's id and stored values, one row after another. They last a whole round, so they are kept off the heap. */
  cells: Float64Array;
}

const FIRST_ROWS = 32;
const GROWTH = 1.5;
const NO_CELLS = new Float64Array(0);

/**
 * The arrays of the last round's digests, for the next round to fill. V8 runs a full garbage collection for every 64 MiB
 * of new arrays, and the digests of the largest clusters take more than that.
 */
export type SpareCells = Map<string, Float64Array>;

const keyOf = ({ name }: Resource, shard: number): string => `${name} ${shard}`;

/** Builds one round's digests: its values grouped by level and by group of nodes. Rankings and rollups read them. */
export class Digests {
  private readonly byResource = new Map<Resource, Map<number, Digest>>();

  constructor(private readonly spare: SpareCells) {}

  add(
    resource: Resource,
    rows: readonly Row[],
    locate: (component: SampledComponent) => ComponentLocation,
  ): void {
    for (const { component, device, values } of rows)
      if (device === WHOLE) this.addValues(resource, locate(component), values);
  }

  addValues(resource: Resource, location: ComponentLocation, values: Values): void {
    const digest = this.open(resource, rollupShard(location));
    const { fields } = digest;
    const width = 1 + fields.length;
    let cell = digest.rowCount++ * width;
    if (cell === digest.cells.length) {
      const full = digest.cells;
      digest.cells = new Float64Array(width * Math.max(FIRST_ROWS, Math.ceil(GROWTH * digest.rowCount)));
      digest.cells.set(full);
    }
    digest.cells[cell++] = location.id;
    for (const field of fields) digest.cells[cell++] = storedValue(values, field);
  }

  /** Returns a shard's digest, which will be written even if it stays empty. */
  open(resource: Resource, shard: number): Digest {
    let byShard = this.byResource.get(resource);
    if (!byShard) this.byResource.set(resource, (byShard = new Map<number, Digest>()));
    let digest = byShard.get(shard);
    if (digest) return digest;
    const key = keyOf(resource, shard);
    byShard.set(shard, (digest = emptyDigest(resource, shard, this.spare.get(key) ?? NO_CELLS)));
    this.spare.delete(key);
    return digest;
  }

  /** Packs the digests, and leaves their arrays to the next round. Nothing can be added afterwards. */
  *frames(round: RoundStamp): Generator<PackedFrame> {
    this.spare.clear();
    for (const [resource, byShard] of this.byResource) {
      for (const [shard, digest] of byShard) {
        yield { resource, shard, round, data: packDigest(digest) };
        this.spare.set(keyOf(resource, shard), digest.cells);
      }
    }
  }
}

function emptyDigest(resource: Resource, shard: number, cells: Float64Array): Digest {
  if (resource === status) return { fields: resource.stored, isOriginal: true, rowCount: 0, cells };
  const needed = new Set(rolledUpFields(resource, shard).flatMap((field) => resource.sourcesOf(field)));
  const fields = resource.stored.filter((field) => needed.has(field));
  return { fields, isOriginal: false, rowCount: 0, cells };
}

function packDigest({ fields, isOriginal, rowCount, cells }: Digest): Buffer {
  const width = 1 + fields.length;
  // Sorted by id, the component column takes about a byte for each row.
  const starts = range(0, rowCount * width, width).sort((a, b) => orNaN(cells[a]) - orNaN(cells[b]));
  const rowColumns = isOriginal ? [COLUMN.component, COLUMN.flags] : [COLUMN.component];
  const columnIds = [...rowColumns, ...fields.map(({ id }) => id)];
  return packCells({ rowCount, columnIds }, (sorted) => {
    sorted.fill(0, rowCount, rowColumns.length * rowCount);
    for (let row = 0; row < rowCount; row++) {
      const from = starts[row] ?? 0;
      sorted[row] = orNaN(cells[from]);
      for (let field = 0; field < fields.length; field++)
        sorted[(field + rowColumns.length) * rowCount + row] = orNaN(cells[from + 1 + field]);
    }
  });
}
