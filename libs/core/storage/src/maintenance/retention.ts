import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { DataSource, type EntityManager } from 'typeorm';
import { DAY_MS, HOUR_MS, Log, Settings } from '#platform/config';
import { Absence, PastLabelsEntity, Shard, ComponentEntity } from '../catalog/entities.js';
import { Day, Hour } from '../rounds/calendar.entities.js';
import { reviseHistory } from '../rounds/history-version.js';
import { Round } from '../rounds/round.entity.js';
import { floorTo, type Span } from '../rounds/slot.js';
import { HAS_SHORT_RETENTION_SQL } from '../shards.js';
import { deleteInSteps } from '../tables/delete-in-steps.js';
import { resourceEntities } from '../tables/entities.js';
import {
  BLOCKS,
  FRAMES,
  LONG_RETENTION_ROLLUPS,
  Partitions,
  SHORT_RETENTION_ROLLUPS,
} from '../tables/partitions.js';
import { OwnsClusterData } from './cluster-data-owner.js';

/**
 * A ranking over the last hour reads the previous hour's digests, so frames are kept this long after their hour starts.
 */
const KEEP_FRAMES_MS = 2 * HOUR_MS;

/** Returns a function that tells, for each span, whether a row of `table` that meets `condition` starts in it. */
const anyRowIn =
  (table: string, condition: string) =>
  async (spans: Span[], manager: EntityManager): Promise<boolean[]> => {
    if (spans.length === 0) return [];
    const rows = await manager.query<{ start: Date }[]>(
      `SELECT DISTINCT start FROM ${table} WHERE ${condition} AND start >= $1 AND start < $2`,
      [
        new Date(Math.min(...spans.map(({ start }) => start))),
        new Date(Math.max(...spans.map(({ end }) => end))),
      ],
    );
    const times = rows.map(({ start }) => start.getTime());
    return spans.map(({ start, end }) => times.some((time) => time >= start && time < end));
  };

/** Selects the start of the oldest day that is kept. Its parameters come from `oldestKeptDayParameters`. */
const OLDEST_KEPT_DAY_SQL =
  'SELECT DISTINCT start FROM day WHERE holds_data AND start < $1 ORDER BY start DESC OFFSET $2 LIMIT 1';

/** Retention counts whole days that hold data, not calendar days, so that a clock jump or a long stop cannot wipe history. */
const oldestKeptDayParameters = (now: number, days: number): unknown[] => [
  new Date(floorTo(now, DAY_MS)),
  days - 1,
];

/**
 * Deletes expired data in two steps. `markExpired` tells readers to stop using it. `dropExpired` drops a partition the
 * second time that it finds it unneeded, when no running query can still depend on it.
 */
@Injectable()
export class Retention {
  constructor(
    private readonly dataSource: DataSource,
    private readonly partitions: Partitions,
    private readonly discovery: DiscoveryService,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  async dropExpired(): Promise<void> {
    // Frames are dropped once every cluster has sealed them, and never because of their age alone.
    await this.partitions.dropUnneeded(FRAMES, anyRowIn('hour', 'has_frames'));
    await this.partitions.dropUnneeded(BLOCKS, anyRowIn('day', 'has_samples'));
    // Queries read these rollups for as long as they exist, so dropping them changes answers.
    if (await this.partitions.dropUnneeded(SHORT_RETENTION_ROLLUPS, anyRowIn('day', 'has_samples')))
      await this.reviseEveryHistory();
    await this.partitions.dropUnneeded(LONG_RETENTION_ROLLUPS, anyRowIn('day', 'true'));
  }

  async markExpired(now: number, signal: AbortSignal): Promise<void> {
    await this.dataSource.query(
      `UPDATE hour SET has_frames = false WHERE has_frames AND state = 'sealed' AND start <= $1`,
      [new Date(now - KEEP_FRAMES_MS)],
    );
    const { retentionDays, rollupRetentionDays } = this.settings;
    for (const { clusterId, cutoff } of await this.clustersWithExpiredDays(
      now,
      retentionDays,
      'has_samples',
    )) {
      await this.expireSamples(clusterId, cutoff, signal);
    }
    for (const { clusterId, cutoff } of await this.clustersWithExpiredDays(
      now,
      Math.max(retentionDays, rollupRetentionDays),
      'NOT has_samples',
    )) {
      await this.expireRollups(clusterId, cutoff, signal);
    }
  }

  /** The time before which samples have expired. Null until enough days have been stored for any to expire. */
  async sampleCutoff(now: number): Promise<Date | null> {
    const [day] = await this.dataSource.query<{ start: Date }[]>(
      OLDEST_KEPT_DAY_SQL,
      oldestKeptDayParameters(now, this.settings.retentionDays),
    );
    return day?.start ?? null;
  }

  /** Removes all of a cluster's rows. */
  async erase(clusterId: number, signal: AbortSignal): Promise<void> {
    for (const owner of OwnsClusterData.providers(this.discovery))
      await owner.eraseCluster(clusterId, signal);
    // The calendar goes first, so that nothing more of the cluster is sealed.
    const catalog = [Absence, PastLabelsEntity, ComponentEntity, Shard];
    for (const entity of [Hour, Day, ...resourceEntities, Round, ...catalog]) {
      await deleteInSteps(this.dataSource.getRepository(entity), 'true', { clusterId }, signal);
    }
  }

  private async reviseEveryHistory(): Promise<void> {
    const { manager } = this.dataSource;
    for (const { id } of await manager.query<{ id: number }[]>('SELECT DISTINCT cluster_id AS id FROM day'))
      await reviseHistory(manager, id);
  }

  /** Returns the clusters that have expired days that meet `condition`, provided that all those days are rolled up. */
  private clustersWithExpiredDays(
    now: number,
    days: number,
    condition: string,
  ): Promise<{ clusterId: number; cutoff: Date }[]> {
    return this.dataSource.query(
      `WITH kept AS (${OLDEST_KEPT_DAY_SQL})
       SELECT cluster_id AS "clusterId", kept.start AS cutoff FROM day, kept
       WHERE day.start < kept.start AND ${condition} GROUP BY 1, 2 HAVING bool_and(rolled_up)`,
      oldestKeptDayParameters(now, days),
    );
  }

  // If either method below is interrupted, the rows that it leaves are deleted when the next day expires.

  private async expireSamples(clusterId: number, cutoff: Date, signal: AbortSignal): Promise<void> {
    const remove = this.remover(clusterId, cutoff, signal);
    await remove(ComponentEntity, `gone_at <= :cutoff AND ${HAS_SHORT_RETENTION_SQL}`);
    // Only rollups remain, and they are read in whole hours, so an absence of under an hour no longer matters.
    await remove(
      Absence,
      `ends_at <= :cutoff AND (ends_at - starts_at < interval '1 hour'
         OR NOT EXISTS (SELECT FROM component WHERE cluster_id = :clusterId AND id = component_id AND NOT ${HAS_SHORT_RETENTION_SQL}))`,
    );
    await remove(
      PastLabelsEntity,
      `ends_at <= :cutoff
         AND NOT EXISTS (SELECT FROM component WHERE cluster_id = :clusterId AND id = component_id AND NOT ${HAS_SHORT_RETENTION_SQL})`,
    );
    for (const owner of OwnsClusterData.providers(this.discovery))
      await owner.expireWithSamples?.(clusterId, cutoff, signal);
    await this.dataSource.query(
      'UPDATE day SET has_samples = false WHERE cluster_id = $1 AND start < $2 AND has_samples',
      [clusterId, cutoff],
    );
    await reviseHistory(this.dataSource.manager, clusterId);
    await remove(Round, 'slot < :cutoff');
    this.log.info({ clusterId, before: cutoff }, 'Samples have expired');
  }

  private async expireRollups(clusterId: number, cutoff: Date, signal: AbortSignal): Promise<void> {
    const remove = this.remover(clusterId, cutoff, signal);
    await remove(ComponentEntity, 'gone_at <= :cutoff');
    await remove(Absence, 'ends_at <= :cutoff');
    await remove(PastLabelsEntity, 'ends_at <= :cutoff');
    await remove(
      Shard,
      `last_slot < :cutoff
         AND shard NOT IN (SELECT shard FROM component WHERE cluster_id = :clusterId AND level NOT IN ('POD', 'CONTAINER'))`,
    );
    for (const owner of OwnsClusterData.providers(this.discovery))
      await owner.expireWithRollups?.(clusterId, cutoff, signal);
    await remove(Hour, 'start < :cutoff');
    await remove(Day, 'start < :cutoff');
  }

  /** Each step revises the history, so that no replica serves the deleted rows from its cache while the rest are deleted. */
  private remover(clusterId: number, cutoff: Date, signal: AbortSignal) {
    const revise = () => reviseHistory(this.dataSource.manager, clusterId);
    return (entity: new () => object, condition: string): Promise<void> =>
      deleteInSteps(this.dataSource.getRepository(entity), condition, { clusterId, cutoff }, signal, revise);
  }
}
