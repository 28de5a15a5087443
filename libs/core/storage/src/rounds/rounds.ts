import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { IsNull, LessThanOrEqual, MoreThan, type EntityManager, type Repository } from 'typeorm';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { readForCluster } from '#platform/database';
import { reviseHistory } from './history-version.js';
import { Round, type RoundProblem } from './round.entity.js';
import { endOf, floorTo, type Slot, type Span } from './slot.js';

/** The details that are stored when a round reserves its slot. */
export interface SlotReservation {
  startedAt: number;
  nodesExpected: number;
  /** Whether to replace a finished round of the same slot that collected nothing. */
  retry: boolean;
}

/** The details that are stored when a round finishes. */
export interface RoundOutcome {
  finishedAt: number;
  nodesCollected: number;
  podCoverage: number;
  problems: RoundProblem[];
  warnings: string[];
}

/** A cluster's newest finished round. */
export interface LastRound {
  round: Round;
  /** When a round last collected a node. */
  lastSuccessAt: Date | null;
}

/** SQL for a round's seconds, weighted by the fraction of nodes, and of their pods, that it collected. */
export const COVERED_SECONDS = `seconds * pod_coverage * CASE WHEN nodes_expected > 0 THEN nodes_collected::float8 / nodes_expected
  ELSE (problems = '[]')::integer END`;

export const slotOf = ({ slot, seconds }: Round): Slot => ({ start: slot.getTime(), seconds });

/** Records the start and end of each round, and looks rounds up. */
@Injectable()
export class Rounds {
  constructor(@InjectRepository(Round) private readonly rounds: Repository<Round>) {}

  /**
   * Reserves a slot for a new round. Returns false if the hour is closed, the day's samples have expired, or a stored
   * round overlaps the slot. No moment is counted twice, even after a restart, a change of interval or a clock that was
   * set back.
   */
  async reserveSlot(
    transaction: EntityManager,
    clusterId: number,
    slot: Slot,
    { startedAt, nodesExpected, retry }: SlotReservation,
  ): Promise<boolean> {
    const start = new Date(slot.start);
    const [hour, day] = [HOUR_MS, DAY_MS].map((lengthMs) => new Date(floorTo(slot.start, lengthMs)));
    const hasRows = async (text: string, ...values: unknown[]): Promise<boolean> =>
      (await transaction.query<unknown[]>(text, [clusterId, ...values])).length > 0;

    // Intervals divide an hour, so only rounds of the same hour can overlap.
    const isBlocked = await hasRows(
      `SELECT 1 FROM day WHERE cluster_id = $1 AND start = $2 AND NOT has_samples
       UNION ALL
       SELECT 1 FROM round WHERE cluster_id = $1 AND slot >= $3 AND slot < $5 AND slot <> $4
         AND slot + seconds * interval '1 second' > $4`,
      day,
      hour,
      start,
      new Date(endOf(slot)),
    );
    if (isBlocked) return false;
    // The hour's row stays locked until the commit, so it cannot be closed in between.
    const open = await hasRows(
      `INSERT INTO hour (cluster_id, start, state, has_frames, covered_seconds) VALUES ($1, $2, 'open', true, 0)
       ON CONFLICT (cluster_id, start) DO UPDATE SET state = 'open' WHERE hour.state = 'open' RETURNING start`,
      hour,
    );
    if (!open) return false;
    const changesPast = await hasRows(
      'SELECT 1 FROM round WHERE cluster_id = $1 AND slot >= $2 LIMIT 1',
      start,
    );
    const reserved = await hasRows(
      `INSERT INTO round (cluster_id, slot, seconds, started_at, nodes_expected, nodes_collected, problems, warnings)
       VALUES ($1, $2, $3, $4, $5, 0, '[]', '{}')
       ON CONFLICT (cluster_id, slot) DO UPDATE
         SET seconds = $3, started_at = $4, finished_at = NULL, nodes_expected = $5, problems = '[]'
         WHERE $6 AND round.finished_at IS NOT NULL AND round.nodes_collected = 0
       RETURNING slot`,
      start,
      slot.seconds,
      new Date(startedAt),
      nodesExpected,
      retry,
    );
    if (!reserved) return false;
    await transaction.query(
      `INSERT INTO day (cluster_id, start, intervals, holds_data, rolled_up, has_samples, revision)
       VALUES ($1, $2, ARRAY[$3::integer], false, false, true, $4)
       ON CONFLICT (cluster_id, start) DO UPDATE SET rolled_up = false, intervals = array_remove(day.intervals, $3) || $3
         WHERE day.rolled_up OR $3 <> ALL (day.intervals)`,
      [clusterId, day, slot.seconds, randomUUID()],
    );
    if (changesPast) await reviseHistory(transaction, clusterId);
    return true;
  }

  /** Returns false if the round had been finished already. */
  async finish(
    transaction: EntityManager,
    clusterId: number,
    slot: Slot,
    outcome: RoundOutcome,
  ): Promise<boolean> {
    const { affected } = await transaction.update(
      Round,
      { clusterId, slot: new Date(slot.start), finishedAt: IsNull() },
      { ...outcome, finishedAt: new Date(outcome.finishedAt) },
    );
    return affected === 1;
  }

  /** Returns the unfinished rounds of one cluster, or of all clusters, oldest first. */
  unfinished(clusterId?: number): Promise<Round[]> {
    return this.rounds.find({
      where: { ...(clusterId !== undefined && { clusterId }), finishedAt: IsNull() },
      order: { slot: 'ASC' },
    });
  }

  /** The span of the newest `count` rounds that collected anything, or null if none has. */
  async recentSpan(clusterId: number, now: number, count: number): Promise<Span | null> {
    const rounds = await this.rounds.find({
      select: { slot: true },
      where: { clusterId, slot: LessThanOrEqual(new Date(now)), nodesCollected: MoreThan(0) },
      order: { slot: 'DESC' },
      take: count,
    });
    const oldest = rounds.at(-1);
    return oldest ? { start: oldest.slot.getTime(), end: now + 1 } : null;
  }

  /** The slot of the newest round, even if that lies in the future. */
  async newestSlot(clusterId: number): Promise<Slot | null> {
    const newest = await this.rounds.findOne({ where: { clusterId }, order: { slot: 'DESC' } });
    return newest && slotOf(newest);
  }

  /** Returns the start of the oldest stored round. Rounds expire with their samples. */
  async oldestSlot(clusterId: number): Promise<number | null> {
    const [oldest] = await readForCluster<Pick<Round, 'slot'>>(
      this.rounds.manager.dataSource,
      'SELECT slot FROM round WHERE cluster_id = $1 ORDER BY slot LIMIT 1',
      [clusterId],
    );
    return oldest?.slot.getTime() ?? null;
  }

  /** Returns each cluster's newest finished round. Rounds that a wrong clock stored in the future are ignored. */
  async last(clusterIds: readonly number[], now: number): Promise<Map<number, LastRound>> {
    // Citus needs a constant to query one Citus shard, and a distributed table to query several. The table `day`
    // serves, because every round has a row there.
    const [given, id, source] =
      clusterIds.length === 1
        ? [clusterIds[0], '$1', '']
        : [
            clusterIds,
            'wanted.id',
            '(SELECT DISTINCT cluster_id AS id FROM day WHERE cluster_id = ANY($1)) AS wanted, LATERAL',
          ];
    const newest = (column: string, condition: string): string =>
      `(SELECT ${column} FROM round WHERE cluster_id = ${id} AND slot <= $2 AND finished_at IS NOT NULL
          AND ${condition} ORDER BY slot DESC LIMIT 1)`;
    const rows = await this.rounds.query<(Round & Pick<LastRound, 'lastSuccessAt'>)[]>(
      `SELECT cluster_id AS "clusterId", slot, seconds, started_at AS "startedAt", finished_at AS "finishedAt",
              nodes_expected AS "nodesExpected", nodes_collected AS "nodesCollected", problems, warnings,
              ${newest('finished_at', 'nodes_collected > 0')} AS "lastSuccessAt"
       FROM ${source} ${newest('*', 'true')} AS latest`,
      [given, new Date(now)],
    );
    return new Map(rows.map(({ lastSuccessAt, ...round }) => [round.clusterId, { round, lastSuccessAt }]));
  }
}
