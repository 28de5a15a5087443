import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import { DataSource } from 'typeorm';
import { groupBy } from '#platform/common';
import { DAY_MS, HOUR_MS, Log } from '#platform/config';
import { unlessDamaged } from '../codec/damage.js';
import { reviseHistory } from '../rounds/history-version.js';
import { COVERED_SECONDS } from '../rounds/rounds.js';
import { spanAt, type Span } from '../rounds/slot.js';
import { rollupBuilderFor, type RollupBuilder } from '../samples/rollup.js';
import { COLUMN } from '../samples/samples.js';
import { isDigest, rolledUpFields } from '../shards.js';
import { BLOCKS, LONG_RETENTION_ROLLUPS, Partitions, SHORT_RETENTION_ROLLUPS } from '../tables/partitions.js';
import { ResourceRepositories } from '../tables/resource-repositories.js';
import type { ResourceRepository } from '../tables/resource.repository.js';
import type { ConfirmedTimes } from './confirmed-time.js';
import type { Packer } from './packer.js';
import { RollupRebuilder } from './rollup-rebuilder.js';
import type { SealingPace } from './sealing-pace.js';

/** A round reserves its slot only after it has connected to its cluster, which can take this long. */
const GRACE_MS = 120_000;
const SHARDS_PER_STEP = 8;

const ROUND_OF_HOUR = `cluster_id = $1 AND slot >= $2 AND slot < $2::timestamptz + interval '1 hour'`;
const ALL_HOURS_SEALED = `NOT EXISTS (
  SELECT FROM hour WHERE hour.cluster_id = day.cluster_id AND has_frames AND state <> 'sealed'
    AND hour.start >= day.start AND hour.start < day.start + interval '24 hours')`;

/** One hour or one day of one cluster. */
interface Period {
  clusterId: number;
  start: Date;
}

/** What the hours of one maintenance pass share. */
interface SealingPass {
  pace: SealingPace;
  packer: Packer;
}

type TimesByCluster = ConfirmedTimes['byCluster'];

const isDue =
  (lengthMs: number, now: number, confirmed?: TimesByCluster) =>
  ({ clusterId, start }: Period): boolean =>
    start.getTime() + lengthMs + GRACE_MS <= (confirmed?.get(clusterId) ?? now);

/**
 * Turns each past hour's frames into blocks and rollups, and each past day's hourly rollups into daily ones. Readers
 * use the results only after the hour or day is marked as done, so every step can be repeated after a crash.
 */
@Injectable()
export class Sealer {
  constructor(
    private readonly dataSource: DataSource,
    private readonly repositories: ResourceRepositories,
    private readonly partitions: Partitions,
    private readonly rebuilder: RollupRebuilder,
    private readonly log: Log,
  ) {}

  /** Returns the hours that are ready to seal. A cluster's time in `confirmed`, if it has one, overrides `now`. */
  async dueHours(now: number, confirmed?: TimesByCluster): Promise<Period[]> {
    const hours = await this.dataSource.query<Period[]>(
      `SELECT cluster_id AS "clusterId", start FROM hour WHERE has_frames AND state <> 'sealed' ORDER BY start`,
    );
    return hours.filter(isDue(HOUR_MS, now, confirmed));
  }

  /** Returns the days that are ready to roll up. A cluster's time in `confirmed`, if it has one, overrides `now`. */
  async dueDays(now: number, confirmed?: TimesByCluster): Promise<Period[]> {
    const days = await this.dataSource.query<Period[]>(
      `SELECT cluster_id AS "clusterId", start FROM day WHERE NOT rolled_up AND ${ALL_HOURS_SEALED} ORDER BY start`,
    );
    return days.filter(isDue(DAY_MS, now, confirmed));
  }

  /** Seals the hour, unless another replica has sealed it or one of its rounds is unfinished. */
  async seal(hour: Period, pass: SealingPass, signal: AbortSignal): Promise<void> {
    if (await this.close(hour)) await this.sealHour(hour, pass, signal);
  }

  /** Writes the daily rollups, unless another replica has written them. */
  async rollUp(day: Period, pace: SealingPace, signal: AbortSignal): Promise<void> {
    const due = await this.dataSource.query<unknown[]>(
      'SELECT FROM day WHERE cluster_id = $1 AND start = $2 AND NOT rolled_up',
      [day.clusterId, day.start],
    );
    if (due.length > 0) await this.rollUpDay(day, pace, signal);
  }

  /** Closes an hour to new rounds. Returns false if it is sealed already or has an unfinished round. */
  private close({ clusterId, start }: Period): Promise<boolean> {
    return this.dataSource.transaction(async (transaction) => {
      // The lock is taken in a separate statement, so that the next one sees a round that was reserved during the wait.
      await transaction.query('SELECT FROM hour WHERE cluster_id = $1 AND start = $2 FOR UPDATE', [
        clusterId,
        start,
      ]);
      const [, closed] = await transaction.query<[unknown, number]>(
        `UPDATE hour SET state = 'closed' WHERE cluster_id = $1 AND start = $2 AND state <> 'sealed'
           AND NOT EXISTS (SELECT FROM round WHERE ${ROUND_OF_HOUR} AND finished_at IS NULL)`,
        [clusterId, start],
      );
      return closed > 0;
    });
  }

  private async sealHour(
    { clusterId, start }: Period,
    { pace, packer }: SealingPass,
    signal: AbortSignal,
  ): Promise<void> {
    const startedAt = performance.now();
    const span = spanAt(start.getTime(), HOUR_MS);
    for (const family of [BLOCKS, SHORT_RETENTION_ROLLUPS, LONG_RETENTION_ROLLUPS])
      await this.partitions.ensure(family, span.start);
    const [{ nodeRounds }] = await this.dataSource.query<[{ nodeRounds: number }]>(
      `SELECT coalesce(sum(nodes_collected), 0) AS "nodeRounds" FROM round WHERE ${ROUND_OF_HOUR}`,
      [clusterId, start],
    );
    packer.expect(nodeRounds);
    let hasDamage = false;
    for (const repository of this.repositories.all) {
      const damaged: number[] = [];
      for (const shards of chunk(await repository.shardsIn('frames', clusterId, span), SHARDS_PER_STEP)) {
        await pace.beforeStep();
        signal.throwIfAborted();
        damaged.push(...(await this.sealShards(repository, clusterId, span, shards, packer)));
      }
      for (const shard of damaged.filter(isDigest))
        await this.rebuilder.rebuild(repository, clusterId, shard, span);
      hasDamage ||= damaged.length > 0;
    }
    signal.throwIfAborted();
    await this.dataSource.query(
      `WITH sealed AS (
         UPDATE hour SET state = 'sealed',
           covered_seconds = (SELECT coalesce(sum(${COVERED_SECONDS}), 0) FROM round WHERE ${ROUND_OF_HOUR})
         WHERE cluster_id = $1 AND start = $2
       )
       UPDATE day SET holds_data = true WHERE cluster_id = $1 AND start = $3
         AND EXISTS (SELECT FROM round WHERE ${ROUND_OF_HOUR} AND nodes_collected > 0)`,
      [clusterId, start, new Date(spanAt(span.start, DAY_MS).start)],
    );
    // A replica may have cached a frame before it was damaged.
    if (hasDamage) await reviseHistory(this.dataSource.manager, clusterId);
    this.log.debug(
      { clusterId, hour: start, ms: Math.round(performance.now() - startedAt) },
      'Sealed an hour',
    );
  }

  /** Writes the shards' blocks and rollups. Returns the shards that have a damaged frame. */
  private async sealShards(
    repository: ResourceRepository,
    clusterId: number,
    span: Span,
    shards: number[],
    packer: Packer,
  ): Promise<number[]> {
    const resource = repository.resource.name;
    const byShard = groupBy(
      await repository.readPackedFrames({ clusterId, shards, span }),
      (row) => row.shard,
    );
    const packed = await packer.pack([...byShard].map(([shard, frames]) => ({ resource, shard, frames })));
    for (const err of packed.flatMap(({ damage }) => damage))
      this.log.error({ clusterId, err }, 'Left a damaged frame out of a sealed hour');
    const blocks = packed.flatMap(({ shard, block }) => (block ? { shard, ...block } : []));
    const rollups = packed.flatMap(({ shard, rollup }) => (rollup ? { shard, ...rollup } : []));
    await repository.insertBlocks(clusterId, span.start, blocks);
    await repository.saveRollups(clusterId, span, rollups);
    return packed.filter(({ damage }) => damage.length > 0).map(({ shard }) => shard);
  }

  private async rollUpDay(
    { clusterId, start }: Period,
    pace: SealingPace,
    signal: AbortSignal,
  ): Promise<void> {
    const span = spanAt(start.getTime(), DAY_MS);
    for (const repository of this.repositories.all) {
      for (const shard of await repository.shardsIn('rollups', clusterId, span)) {
        await pace.beforeStep();
        signal.throwIfAborted();
        let sum = await this.sumOfHours(repository, clusterId, shard, span);
        for (const hour of sum.damaged)
          await this.rebuilder.rebuild(repository, clusterId, shard, spanAt(hour, HOUR_MS));
        if (sum.damaged.length > 0) sum = await this.sumOfHours(repository, clusterId, shard, span);
        await repository.saveRollups(clusterId, span, [{ shard, ...sum.rollup.pack() }]);
      }
    }
    // The hours are checked again, because a clock that was set back may have opened one in the meantime.
    await this.dataSource.query(
      `UPDATE day SET rolled_up = true WHERE cluster_id = $1 AND start = $2 AND ${ALL_HOURS_SEALED}`,
      [clusterId, start],
    );
  }

  /** Merges a day's hourly rollups. `damaged` lists the starts of the hours that the result lacks, fully or partly. */
  private async sumOfHours(
    repository: ResourceRepository,
    clusterId: number,
    shard: number,
    span: Span,
  ): Promise<{ rollup: RollupBuilder; damaged: number[] }> {
    const fields = rolledUpFields(repository.resource, shard);
    const hours = await repository.readRollups({ clusterId, shards: [shard], span }, HOUR_MS, [
      COLUMN.histograms,
      ...fields.map(({ id }) => id),
    ]);
    const rollup = rollupBuilderFor(repository.resource, shard);
    const damaged: number[] = [];
    for (const { start, open } of hours) {
      unlessDamaged(
        () => rollup.addRollup(open()),
        () => damaged.push(start),
      );
    }
    return { rollup, damaged };
  }
}
