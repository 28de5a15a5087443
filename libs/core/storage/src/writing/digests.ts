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
  ids: number[];
  /** Each row's stored values, one row after another. They last a whole round, so they are kept off the heap. */
  cells: Float64Array;
}

const FIRST_ROWS = 64;
const NO_CELLS = new Float64Array(0);

/** Builds one round's digests: its values grouped by level and by group of nodes. Rankings and rollups read them. */
export class Digests {
  private readonly byResource = new Map<Resource, Map<number, Digest>>();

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
    const { ids, fields } = digest;
    let cell = ids.length * fields.length;
    if (cell === digest.cells.length) {
      const full = digest.cells;
      digest.cells = new Float64Array(Math.max(2 * cell, FIRST_ROWS * fields.length));
      digest.cells.set(full);
    }
    ids.push(location.id);
    for (const field of fields) digest.cells[cell++] = storedValue(values, field);
  }

  /** Returns a shard's digest, which will be written even if it stays empty. */
  open(resource: Resource, shard: number): Digest {
    let byShard = this.byResource.get(resource);
    if (!byShard) this.byResource.set(resource, (byShard = new Map<number, Digest>()));
    let digest = byShard.get(shard);
    if (!digest) byShard.set(shard, (digest = emptyDigest(resource, shard)));
    return digest;
  }

  *frames(round: RoundStamp): Generator<PackedFrame> {
    for (const [resource, byShard] of this.byResource) {
      for (const [shard, digest] of byShard) yield { resource, shard, round, data: packDigest(digest) };
    }
  }
}

function emptyDigest(resource: Resource, shard: number): Digest {
  if (resource === status) return { fields: resource.stored, isOriginal: true, ids: [], cells: NO_CELLS };
  const needed = new Set(rolledUpFields(resource, shard).flatMap((field) => resource.sourcesOf(field)));
  const fields = resource.stored.filter((field) => needed.has(field));
  return { fields, isOriginal: false, ids: [], cells: NO_CELLS };
}

function packDigest({ fields, isOriginal, ids, cells }: Digest): Buffer {
  // Sorted by id, the component column takes about a byte for each row.
  const order = ids.map((_, index) => index).sort((a, b) => (ids[a] ?? 0) - (ids[b] ?? 0));
  const rowCount = ids.length;
  const rowColumns = isOriginal ? [COLUMN.component, COLUMN.flags] : [COLUMN.component];
  const columnIds = [...rowColumns, ...fields.map(({ id }) => id)];
  return packCells({ rowCount, columnIds }, (sorted) => {
    sorted.fill(0, rowCount, rowColumns.length * rowCount);
    for (let row = 0; row < rowCount; row++) {
      const from = order[row] ?? 0;
      sorted[row] = orNaN(ids[from]);
      for (let field = 0; field < fields.length; field++)
        sorted[(field + rowColumns.length) * rowCount + row] = orNaN(cells[from * fields.length + field]);
    }
  });
}
