import { Injectable } from '@nestjs/common';
import { Level, status, type Resource, type SeriesField } from '#core/processing';
import { sourceColumns } from '../samples/samples.js';
import { rollupShard, statusShards, type ComponentLocation } from '../shards.js';
import { PartialRollups } from './partial-rollups.js';
import type { Piece } from './read-plan.js';
import { Scanner, type PieceVisitor, type ResourceHistory } from './scanner.js';

/** A digest covers 32 nodes, so for fewer nodes than this it is cheaper to read their own frames. */
const MIN_NODES_PER_DIGEST = 6;

/** The shards that store a set of components. */
export class ShardSet {
  /** The shards with the components' frames and blocks. */
  readonly own: number[];
  /** The shards with the components' digests and rollups. */
  readonly rolledUp: number[];
  /** Whether the digests are cheaper to read than the components' own frames. */
  readonly prefersDigests: boolean;

  constructor(components: readonly ComponentLocation[]) {
    const [own, rolledUp] = [new Set<number>(), new Set<number>()];
    for (const component of components) {
      own.add(component.shard);
      rolledUp.add(rollupShard(component));
    }
    this.own = [...own];
    this.rolledUp = [...rolledUp];
    this.prefersDigests =
      own.size >= MIN_NODES_PER_DIGEST * rolledUp.size ||
      components.every(({ level }) => level === Level.NODE);
  }

  /** Returns the shards to read for one resource. */
  of(resource: Resource): Pick<ShardSet, 'own' | 'rolledUp'> {
    if (resource !== status) return this;
    const shards = statusShards(this.rolledUp);
    return { own: shards, rolledUp: shards };
  }
}

/** Reads fields from the pieces of a read plan, in any stored form. Pieces are visited in no particular order. */
@Injectable()
export class PieceReader {
  constructor(
    private readonly scanner: Scanner,
    private readonly partials: PartialRollups,
  ) {}

  async read(
    source: ResourceHistory,
    pieces: readonly Piece[],
    shards: ShardSet,
    fields: readonly SeriesField[],
    visit: PieceVisitor,
  ): Promise<void> {
    const { own, rolledUp } = shards.of(source.resource);
    if (own.length === 0) return;
    const ids = [...fields.map(({ id }) => id), ...(visit.extraParts ?? [])];
    const columns = sourceColumns(source.resource, fields);
    const readPiece = async (piece: Piece): Promise<void> => {
      const { form } = piece;
      if (form === 'hours' || form === 'days') {
        await this.scanner.rollups(source, piece, { shards: rolledUp, columns: ids }, visit.rollup);
      } else if (form === 'tenMinutes' || form === 'sixHours') {
        for (const field of fields)
          await this.partials.visit(source, { ...piece, form }, field, rolledUp, visit.rollup);
      } else {
        await this.scanner.piece(
          source,
          piece,
          { shards: form === 'digests' ? rolledUp : own, columns },
          visit.samples,
        );
      }
    };
    await Promise.all(pieces.map(readPiece));
  }
}
