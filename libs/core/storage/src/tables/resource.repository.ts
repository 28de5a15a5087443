import { uniq } from 'es-toolkit';
import type { EntityManager, Repository } from 'typeorm';

import type { Resource } from '#core/processing';
import { readForCluster } from '#platform/database';
import { partsOf, selectParts, type JoinedParts } from '../codec/parts.js';
import type { Span } from '../rounds/slot.js';
import { Block, BLOCK_INDEX } from '../samples/block.js';
import { withSources } from '../samples/block-predictors.js';
import { Frame } from '../samples/frame.js';
import { Rollup, ROLLUP_INDEX } from '../samples/rollup.js';
import { withDividends } from '../samples/rollup-predictors.js';
import type { RoundStamp } from '../samples/samples.js';
import { hasLongRetention } from '../shards.js';
import type { BlockRow, FrameRow, RollupRow } from './entities.js';
import { valuesList } from './values-list.js';

/** Selects the rows of some shards that start in a span. Callers must keep it small enough to fit in memory. */
export interface RowSelection {
  clusterId: number;
  shards: readonly number[];
  span: Span;
}

/** A fetched row. `open` decodes it, and throws a DamagedDataError if it is damaged. */
export interface Fetched<Contents> {
  shard: number;
  open: () => Contents;
}

export interface ShardFrame {
  shard: number;
  round: RoundStamp;
  data: Buffer;
}

export type ShardParts = JoinedParts & { shard: number };

type PartsRow = Record<number, Buffer | null> & { shard: number; start: number };

const SELECTED = 'cluster_id = $1 AND shard = ANY($2::integer[]) AND start >= $3 AND start < $4';
/** The driver parses a number much faster than a timestamp. */
const inMs = (column: string): string => `round(date_part('epoch', ${column}) * 1000)`;

/** Reads and writes one resource's frame, block and rollup tables. Every write is idempotent. */
export abstract class ResourceRepository {
  constructor(
    readonly resource: Resource,
    readonly frames: Repository<FrameRow>,
    readonly blocks: Repository<BlockRow>,
    readonly rollups: Repository<RollupRow>,
  ) {}

  async insertFrames(
    transaction: EntityManager,
    clusterId: number,
    frames: readonly ShardFrame[],
  ): Promise<void> {
    const [rows, values] = valuesList(
      clusterId,
      frames.map(({ shard, round, data }) => [
        shard,
        new Date(round.start),
        round.seconds,
        new Date(round.collectedAt),
        data,
      ]),
    );
    await transaction.query(
      `INSERT INTO ${this.frames.metadata.tableName} (cluster_id, shard, start, seconds, collected_at, data)
       ${rows} ON CONFLICT DO NOTHING`,
      values,
    );
  }

  async insertBlocks(clusterId: number, hour: number, blocks: readonly ShardParts[]): Promise<void> {
    if (blocks.length === 0) return;
    const rows = blocks.map((block) => ({ ...block, clusterId, start: new Date(hour) }));
    await this.blocks.createQueryBuilder().insert().values(rows).orIgnore().updateEntity(false).execute();
  }

  /** Replaces existing rows, because a rollup is rebuilt if it is damaged or its day gains an hour. */
  async saveRollups(clusterId: number, { start, end }: Span, rollups: readonly ShardParts[]): Promise<void> {
    if (rollups.length === 0) return;
    const key = { clusterId, start: new Date(start), seconds: (end - start) / 1000 };
    const rows = rollups.map((rollup) => ({ ...rollup, ...key, lasting: hasLongRetention(rollup.shard) }));
    await this.rollups.upsert(rows, ['clusterId', 'shard', 'seconds', 'start', 'lasting']);
  }

  /** Returns each shard's frames oldest first. */
  async readFrames(selection: RowSelection): Promise<Fetched<Frame>[]> {
    const frames = await this.readPackedFrames(selection);
    return frames.map(({ shard, round, data }) => ({ shard, open: () => new Frame(round, data) }));
  }

  /** Returns each shard's frames oldest first, as they are stored. */
  async readPackedFrames(selection: RowSelection): Promise<ShardFrame[]> {
    const rows = await this.read<{
      shard: number;
      start: number;
      seconds: number;
      collectedAt: number;
      data: Buffer;
    }>(
      `SELECT shard, ${inMs('start')} AS start, seconds, ${inMs('collected_at')} AS "collectedAt", data
       FROM ${this.frames.metadata.tableName} WHERE ${SELECTED}`,
      parametersOf(selection),
    );
    return inOrder(rows).map(({ shard, start, seconds, collectedAt, data }) => ({
      shard,
      round: { start, seconds, collectedAt },
      data,
    }));
  }

  /** Fetches only the given columns, and those that predict them. Returns each shard's blocks oldest first. */
  async readBlocks(selection: RowSelection, columns: readonly number[]): Promise<Fetched<Block>[]> {
    const rows = await this.read<PartsRow>(
      `SELECT shard, ${inMs('start')} AS start, ${selectParts([...BLOCK_INDEX, ...withSources(this.resource, columns)])}
       FROM ${this.blocks.metadata.tableName} WHERE ${SELECTED}`,
      parametersOf(selection),
    );
    return inOrder(rows).map((row) => ({
      shard: row.shard,
      open: () => new Block(this.resource, partsOf(row)),
    }));
  }

  /** Fetches the hourly or the daily rollups, as `lengthMs` selects, with the given fields and their sources. */
  async readRollups(
    selection: RowSelection,
    lengthMs: number,
    fields: readonly number[],
  ): Promise<(Fetched<Rollup> & { start: number })[]> {
    const rows = await this.read<PartsRow>(
      `SELECT shard, ${inMs('start')} AS start, ${selectParts([...ROLLUP_INDEX, ...withDividends(this.resource, fields)])}
       FROM ${this.rollups.metadata.tableName} WHERE ${SELECTED} AND seconds = $5 AND lasting = ANY($6)`,
      [...parametersOf(selection), lengthMs / 1000, uniq(selection.shards.map(hasLongRetention))],
    );
    return rows.map((row) => ({
      shard: row.shard,
      start: row.start,
      open: () => new Rollup(this.resource, row.start, partsOf(row)),
    }));
  }

  /** The shards that have frames, or rollups, in a span. */
  async shardsIn(table: 'frames' | 'rollups', clusterId: number, { start, end }: Span): Promise<number[]> {
    const rows = await this[table].query<{ shard: number }[]>(
      `SELECT DISTINCT shard FROM ${this[table].metadata.tableName}
       WHERE cluster_id = $1 AND start >= $2 AND start < $3 ORDER BY shard`,
      [clusterId, new Date(start), new Date(end)],
    );
    return rows.map(({ shard }) => shard);
  }

  /** Whether anything of this resource is stored for a cluster. */
  async hasHistory(clusterId: number): Promise<boolean> {
    for (const table of [this.frames, this.rollups]) if (await table.existsBy({ clusterId })) return true;
    return false;
  }

  private read<Row extends object>(text: string, values: unknown[]): Promise<Row[]> {
    return readForCluster(this.frames.manager.dataSource, text, values);
  }
}

const parametersOf = ({ clusterId, shards, span }: RowSelection): unknown[] => [
  clusterId,
  shards,
  new Date(span.start),
  new Date(span.end),
];

/** Sorting here, instead of in SQL, saves the database from copying the blobs. */
const inOrder = <Row extends { start: number }>(rows: Row[]): Row[] => rows.sort((a, b) => a.start - b.start);
