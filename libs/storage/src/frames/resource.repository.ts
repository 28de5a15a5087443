import pLimit from 'p-limit';
import { And, Any, LessThan, MoreThanOrEqual, type EntityManager, type Repository } from 'typeorm';
import type { Resource } from '#processing';
import { DamagedDataError } from '../codec/bytes.js';
import type { Span } from '../rounds/slot.js';
import type { Frame } from './frame.entity.js';
import { SampleTable } from './sample-table.js';

/** Per resource. A scan holds a connection throughout, and scans must leave some for collection. */
const CONCURRENT_SCANS = 2;
const FRAMES_PER_FETCH = 500;
/** Four parameters each; PostgreSQL takes 65,535 in a statement. */
const FRAMES_PER_INSERT = 1000;

export interface Scan {
  clusterId: number;
  /** The rounds whose slots start in it. */
  span: Span;
  /** All of the cluster's, if omitted. */
  shards?: readonly number[];
  oldestFirst?: boolean;
  /** Takes a table that cannot be decoded, which otherwise fails the scan. */
  onDamaged?: (error: unknown) => void;
}

/** One resource's history. Readers see tables of rows, and not how those are laid out in the database. */
export abstract class ResourceRepository {
  private readonly scans = pLimit(CONCURRENT_SCANS);

  constructor(
    readonly resource: Resource,
    private readonly frames: Repository<Frame>,
  ) {}

  get frameTable(): string {
    return this.frames.metadata.tableName;
  }

  /** Frames that are there already stay as they are, so a write can be repeated. */
  async insert(transaction: EntityManager, frames: Frame[]): Promise<void> {
    for (let start = 0; start < frames.length; start += FRAMES_PER_INSERT) {
      await this.frames
        .createQueryBuilder(undefined, transaction.queryRunner)
        .insert()
        .values(frames.slice(start, start + FRAMES_PER_INSERT))
        .orIgnore()
        .updateEntity(false)
        .execute();
    }
  }

  /** Hands each table to `visit`, holding only a few in memory, until it returns 'enough'. */
  scan(scan: Scan, visit: (table: SampleTable) => 'enough' | undefined): Promise<void> {
    const { clusterId, span, shards, oldestFirst, onDamaged } = scan;
    const query = this.frames
      .createQueryBuilder('frame')
      .select('frame.data', 'data')
      .where('frame.clusterId = :clusterId AND frame.slot >= :start AND frame.slot < :end', {
        clusterId,
        start: new Date(span.start),
        end: new Date(span.end),
      });
    if (shards) query.andWhere('frame.shard = ANY(:shards)', { shards });
    if (oldestFirst) query.orderBy('frame.slot');
    const [sql, parameters] = query.getQueryAndParameters();

    return this.scans(() =>
      this.frames.manager.transaction(async (transaction) => {
        await transaction.query(`DECLARE scan NO SCROLL CURSOR FOR ${sql}`, parameters);
        for (;;) {
          const frames = await transaction.query<Pick<Frame, 'data'>[]>(
            `FETCH ${FRAMES_PER_FETCH} FROM scan`,
          );
          for (const { data } of frames) {
            try {
              if (visit(new SampleTable(data)) === 'enough') return;
            } catch (error) {
              if (!onDamaged || !(error instanceof DamagedDataError)) throw error;
              onDamaged(error);
            }
          }
          if (frames.length < FRAMES_PER_FETCH) return;
        }
      }),
    );
  }

  /** Removes a cluster's frames from one hour of a few shards; small, so that it holds no lock for long. */
  async remove(clusterId: number, span: Span, shards: readonly number[]): Promise<void> {
    await this.frames.delete({
      clusterId,
      shard: Any(shards),
      slot: And(MoreThanOrEqual(new Date(span.start)), LessThan(new Date(span.end))),
    });
  }
}
