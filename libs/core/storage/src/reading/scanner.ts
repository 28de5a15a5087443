import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import pLimit from 'p-limit';
import type { Resource } from '#core/processing';
import { currentRequest, TimeSlice } from '#platform/common';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { CLUSTERS_PER_STATEMENT, isDamagedFile } from '#platform/database';
import { DamagedDataError } from '../codec/bytes.js';
import type { StoredForms } from '../rounds/calendar.js';
import { floorTo, type Span } from '../rounds/slot.js';
import type { Rollup } from '../samples/rollup.js';
import type { Samples } from '../samples/samples.js';
import { isDigest } from '../shards.js';
import { ResourceRepositories } from '../tables/resource-repositories.js';
import type { Fetched, RowSelection } from '../tables/resource.repository.js';
import { planRead, type Piece } from './read-plan.js';

/** Identifies one resource of one cluster, with the forms in which it is currently stored. */
export interface ResourceHistory {
  clusterId: number;
  resource: Resource;
  storedForms: StoredForms;
}

/** The shards and columns to read. */
export interface Scan {
  shards: readonly number[];
  /** The ids of the columns, or of a rollup's fields, that will be read. */
  columns: readonly number[];
  /** If set, damaged data is reported here and skipped. Otherwise it fails the scan. */
  onDamaged?: (error: unknown) => void;
  /** Called between statements. Returning true ends the scan. */
  isDone?: () => boolean;
}

/** Receives a frame or block. The rounds with indexes from `from` up to, but excluding, `to` are in the span. */
export type SamplesVisitor = (samples: Samples, from: number, to: number) => void;

export type ShardSamplesVisitor = (...found: [...Parameters<SamplesVisitor>, shard: number]) => void;

/** Receives the samples and rollups that a read plan yields. */
export interface PieceVisitor {
  /** The ids of other rollup parts to fetch, besides those of the fields. */
  extraParts?: readonly number[];
  samples: SamplesVisitor;
  /** A rollup may hold only some of the fields. */
  rollup: (rollup: Rollup) => void;
}

/** Returns the `from` and `to` of the rounds that start in a span. */
export function roundsIn({ rounds }: Samples, span: Span): [from: number, to: number] {
  const before = (time: number) => rounds.findLastIndex(({ start }) => start < time) + 1;
  return [before(span.start), before(span.end)];
}

/**
 * Limits the scans that run outside API requests, which have their own limit. It applies to each statement, so long
 * scans interleave.
 */
const CONCURRENT_STATEMENTS = 4;
/**
 * Limits a statement's result to a few megabytes. A frame weighs 1, a block 8, and a digest shard's row 8 times more.
 */
const WEIGHT_PER_STATEMENT = 2048;

/** Streams stored rows through a visitor, in statements of bounded size. A shard's rows come oldest first. */
@Injectable()
export class Scanner {
  private readonly statements = pLimit(CONCURRENT_STATEMENTS);

  constructor(private readonly repositories: ResourceRepositories) {}

  /** Visits every sample in a span, from frames or blocks. */
  async samples(
    source: ResourceHistory,
    scan: Scan & { span: Span },
    visit: ShardSamplesVisitor,
  ): Promise<void> {
    for (const piece of planRead(source.storedForms, scan.span)) await this.piece(source, piece, scan, visit);
  }

  /** Visits the samples of a piece whose form is blocks, frames or digests. */
  piece(source: ResourceHistory, piece: Piece, scan: Scan, visit: ShardSamplesVisitor): Promise<void> {
    const repository = this.repositories.of(source.resource);
    const visitInSpan = (samples: Samples, shard: number): void =>
      visit(samples, ...roundsIn(samples, piece), shard);
    if (piece.form === 'blocks') {
      const span = { start: floorTo(piece.start, HOUR_MS), end: piece.end };
      return this.run(
        source,
        span,
        scan,
        { rowMs: HOUR_MS, weight: 8 },
        (selection) => repository.readBlocks(selection, scan.columns),
        visitInSpan,
      );
    }
    const rowMs = 1000 * Math.min(3600, ...source.storedForms.days.flatMap(({ intervals }) => intervals));
    return this.run(
      source,
      piece,
      scan,
      { rowMs, weight: 1 },
      (selection) => repository.readFrames(selection),
      visitInSpan,
    );
  }

  /** Visits the rollups of a piece whose form is hours or days. */
  rollups(
    source: ResourceHistory,
    piece: Piece,
    scan: Scan,
    visit: (rollup: Rollup, shard: number) => void,
  ): Promise<void> {
    const repository = this.repositories.of(source.resource);
    const rowMs = piece.form === 'days' ? DAY_MS : HOUR_MS;
    return this.run(
      source,
      piece,
      scan,
      { rowMs, weight: 2 },
      (selection) => repository.readRollups(selection, rowMs, scan.columns),
      visit,
    );
  }

  private async run<Contents>(
    { clusterId }: ResourceHistory,
    span: Span,
    { shards, onDamaged, isDone }: Scan,
    { rowMs, weight }: { rowMs: number; weight: number },
    fetch: (selection: RowSelection) => Promise<Fetched<Contents>[]>,
    visit: (contents: Contents, shard: number) => void,
  ): Promise<void> {
    const rows = Math.floor(WEIGHT_PER_STATEMENT / weight / (shards.some(isDigest) ? 8 : 1));
    const stepMs = rowMs * Math.max(1, Math.floor(rows / shards.length));
    const request = currentRequest();
    const limitedFetch = request ? fetch : (selection: RowSelection) => this.statements(fetch, selection);
    const read = async (selection: RowSelection): Promise<void> => {
      const fetched = await limitedFetch(selection).catch((error: unknown) => {
        if (!onDamaged || !isDamagedFile(error)) throw error;
        onDamaged(error);
        return [];
      });
      const timeSlice = new TimeSlice();
      for (const { open, shard } of fetched) {
        try {
          visit(open(), shard);
        } catch (error) {
          if (!onDamaged || !(error instanceof DamagedDataError)) throw error;
          onDamaged(error);
        }
        if (timeSlice.isUsedUp()) await timeSlice.yield();
      }
    };
    for (let start = span.start; start < span.end && !isDone?.(); start += stepMs) {
      for (const some of chunk(shards, rows)) {
        const selection = {
          clusterId,
          shards: some,
          span: { start, end: Math.min(span.end, start + stepMs) },
        };
        const rowCount = some.length * Math.ceil((selection.span.end - start) / rowMs);
        // A read takes a place in proportion to its size, so that those of many clusters can share a statement.
        const parts = Math.ceil(CLUSTERS_PER_STATEMENT * Math.min(1, rowCount / rows));
        const release = await request?.startRead(parts / CLUSTERS_PER_STATEMENT);
        await read(selection).finally(release);
      }
    }
  }
}
