import { Injectable } from '@nestjs/common';
import { DataSource, LessThan, MoreThan, MoreThanOrEqual, type EntityManager } from 'typeorm';
import { HOUR_MS, Log } from '#platform/config';
import { LOCKS, takeLock } from '#platform/database';
import { reviseHistory } from '../rounds/history-version.js';
import { Round } from '../rounds/round.entity.js';
import { slotOf } from '../rounds/rounds.js';
import { endOf, floorTo, type Slot } from '../rounds/slot.js';
import { resourceEntities } from '../tables/entities.js';
import type { Fence } from '../writing/history-writer.js';
import { ClockSkew } from './clock-skew.js';

/** Rounds do not start exactly when the clock jumps, and a restart may skip one or two. */
const TOLERANCE_INTERVALS = 3;

/**
 * Cleans up rounds that were stored while the clock was ahead. If they stayed, they would show values from the wrong
 * time once real time reached them, and would keep the real rounds from being stored.
 */
@Injectable()
export class FutureRounds {
  constructor(
    private readonly dataSource: DataSource,
    private readonly clockSkew: ClockSkew,
    private readonly log: Log,
  ) {}

  /**
   * Deletes the rounds from the present slot on, but only if it is certain that they are wrong and the clock is right.
   */
  async discard(clusterId: number, present: Slot, fence: Fence): Promise<void> {
    const lastCorrect = await this.lastSlotBeforeJump(clusterId, present);
    if (!lastCorrect) return;
    await this.dataSource.transaction(async (transaction) => {
      await fence(transaction);
      await takeLock(transaction, LOCKS.history(clusterId));
      const from = [clusterId, new Date(present.start)];
      const tables = resourceEntities.map((entity) => this.dataSource.getMetadata(entity).tableName);
      for (const table of [...tables, 'hour', 'day'])
        await transaction.query(`DELETE FROM ${table} WHERE cluster_id = $1 AND start >= $2`, from);
      await transaction.query('DELETE FROM round WHERE cluster_id = $1 AND slot >= $2', from);
      await rewindCatalog(transaction, clusterId, present, lastCorrect);
      await reviseHistory(transaction, clusterId);
    });
    this.log.warn({ clusterId }, 'Discarded the rounds that were stored while the clock was ahead');
  }

  /**
   * Moves a `firstSeenAt` that is in the future back to this slot, because a component is listed only from that time.
   * Call it after reserving the slot.
   */
  async backdateLiveComponents(clusterId: number, { start }: Slot): Promise<void> {
    await this.dataSource.query(
      `UPDATE component SET first_seen_at = $2 WHERE cluster_id = $1 AND gone_at IS NULL AND first_seen_at > $2`,
      [clusterId, new Date(start)],
    );
  }

  /**
   * Returns the last slot before the clock jumped ahead. A clock that jumped and came back leaves a gap as long as the
   * rounds that it stored in the future. In any other case this returns null, because the future rounds may be right
   * and the present clock wrong.
   */
  private async lastSlotBeforeJump(clusterId: number, present: Slot): Promise<Slot | null> {
    const [found] = await this.dataSource.query<
      { slot: Date; seconds: number; firstLater: Date | null; laterSeconds: number | null }[]
    >(
      `SELECT slot, seconds, "firstLater", "laterSeconds"
       FROM (SELECT slot, seconds FROM round WHERE cluster_id = $1 AND slot < $2 ORDER BY slot DESC LIMIT 1) AS earlier,
         (SELECT min(slot) AS "firstLater", sum(seconds) AS "laterSeconds" FROM round
          WHERE cluster_id = $1 AND slot >= $2) AS later
       WHERE NOT EXISTS (SELECT FROM hour WHERE cluster_id = $1 AND start = $3 AND state <> 'open')`,
      [clusterId, new Date(present.start), new Date(floorTo(present.start, HOUR_MS))],
    );
    if (!found?.firstLater || !found.laterSeconds) return null;
    const last = { start: found.slot.getTime(), seconds: found.seconds };
    const toleranceMs = TOLERANCE_INTERVALS * present.seconds * 1000;
    const fillsGap = Math.abs(present.start - endOf(last) - found.laterSeconds * 1000) <= toleranceMs;
    if (!fillsGap || found.firstLater.getTime() <= present.start + toleranceMs) return null;
    const jumpMs = found.firstLater.getTime() - endOf(last);
    return (await this.kubeletsConfirmJump(clusterId, present, jumpMs)) ? last : null;
  }

  /**
   * A stop leaves the same gap as a jump, if the clock is later set back by the length of the stop. The kubelets' clocks
   * tell them apart, because they advance during a stop and not during a jump.
   */
  private async kubeletsConfirmJump(clusterId: number, present: Slot, jumpMs: number): Promise<boolean> {
    const start = new Date(present.start);
    const withSamples = { clusterId, nodesCollected: MoreThan(0) };
    const { manager } = this.dataSource;
    const [before, after] = await Promise.all([
      manager.findOne(Round, { where: { ...withSamples, slot: LessThan(start) }, order: { slot: 'DESC' } }),
      manager.findOne(Round, {
        where: { ...withSamples, slot: MoreThanOrEqual(start) },
        order: { slot: 'ASC' },
      }),
    ]);
    // If the future rounds read no node, discarding them loses nothing.
    if (!after) return true;
    const skewIn = (round: Round): Promise<number> => this.clockSkew.inRound(clusterId, slotOf(round));
    return before !== null && (await skewIn(after)) - (await skewIn(before)) > jumpMs / 2;
  }
}

/** Updates the catalog so that anything last seen in a discarded round was last seen in the round before the jump. */
async function rewindCatalog(
  transaction: EntityManager,
  clusterId: number,
  present: Slot,
  lastCorrect: Slot,
): Promise<void> {
  const from = [clusterId, new Date(present.start)];
  const start = new Date(lastCorrect.start);
  await transaction.query(
    `UPDATE component SET
       first_seen_at = least(first_seen_at, CASE WHEN last_seen_at IS NULL THEN $2::timestamptz ELSE $3::timestamptz END),
       last_seen_at = CASE WHEN last_seen_at IS NOT NULL THEN least(last_seen_at, $3::timestamptz) END,
       idle_since = CASE WHEN idle_since IS NOT NULL THEN least(idle_since, $4::timestamptz) END,
       gone_at = CASE WHEN gone_at IS NOT NULL THEN $4::timestamptz END
     WHERE cluster_id = $1 AND (first_seen_at > $2 OR last_seen_at >= $2 OR gone_at > $2)`,
    [...from, start, new Date(endOf(lastCorrect))],
  );
  await transaction.query('UPDATE shard SET last_slot = $3 WHERE cluster_id = $1 AND last_slot >= $2', [
    ...from,
    start,
  ]);
  // The labels that a component had before the jump are those that were replaced first.
  await transaction.query(
    `DELETE FROM past_labels later WHERE cluster_id = $1 AND ends_at > $2 AND EXISTS (
       SELECT FROM past_labels WHERE cluster_id = $1 AND component_id = later.component_id
         AND ends_at >= $2 AND ends_at < later.ends_at)`,
    from,
  );
  await transaction.query('UPDATE past_labels SET ends_at = $2 WHERE cluster_id = $1 AND ends_at > $2', from);
  // Only the first of a component's affected absences can have started before the jump.
  await transaction.query('DELETE FROM component_absence WHERE cluster_id = $1 AND starts_at >= $2', from);
  await transaction.query(
    'UPDATE component_absence SET ends_at = $2 WHERE cluster_id = $1 AND ends_at > $2',
    from,
  );
}
