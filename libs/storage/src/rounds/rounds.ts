import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { IsNull, LessThanOrEqual, MoreThan, type EntityManager, type Repository } from 'typeorm';
import { DAY_MS, HOUR_MS } from '#config';
import { Round, type Problem } from './round.entity.js';
import { endOf, floorTo, type Slot, type Span } from './slot.js';

export interface Claim {
  startedAt: number;
  nodesExpected: number;
  /** Whether a finished round of the same slot gives way if it collected nothing. */
  retry: boolean;
}

export interface RoundOutcome {
  finishedAt: number;
  nodesCollected: number;
  problems: Problem[];
  warnings: string[];
}

export interface LastRound {
  round: Round;
  /** When a round last collected a node. */
  lastSuccessAt: Date | null;
}

/** SQL for a round's seconds, weighted by the share of nodes that it collected. */
export const COVERED_SECONDS = `seconds * CASE WHEN nodes_expected > 0 THEN nodes_collected::float8 / nodes_expected
  ELSE (problems = '[]')::integer END`;

export const slotOf = ({ slot, seconds }: Round): Slot => ({ start: slot.getTime(), seconds });

@Injectable()
export class Rounds {
  constructor(@InjectRepository(Round) private readonly rounds: Repository<Round>) {}

  /**
   * Takes a slot, unless its hour is closed or a stored round overlaps it: after a restart, a change of interval or
   * a clock set back, no moment is counted twice.
   */
  async claim(
    transaction: EntityManager,
    clusterId: number,
    slot: Slot,
    { startedAt, nodesExpected, retry }: Claim,
  ): Promise<boolean> {
    // The hour's row stays locked until the commit, so it cannot be closed in between. Intervals divide an hour, so
    // only rounds of the same hour can overlap.
    const claimed = await transaction.query<unknown[]>(
      `WITH open_hour AS (
         INSERT INTO hour (cluster_id, start, state, has_frames, covered_seconds)
         SELECT $1, $6, 'open', true, 0
         WHERE NOT EXISTS (SELECT FROM day WHERE cluster_id = $1 AND start = $9 AND NOT has_samples)
         ON CONFLICT (cluster_id, start) DO UPDATE SET state = 'open' WHERE hour.state = 'open'
         RETURNING start
       ), claimed AS (
         INSERT INTO round (cluster_id, slot, seconds, started_at, nodes_expected, nodes_collected, problems, warnings)
         SELECT $1, $2, $3, $4, $5, 0, '[]', '{}' FROM open_hour
         WHERE NOT EXISTS (
           SELECT FROM round WHERE cluster_id = $1 AND slot >= $6 AND slot < $7 AND slot <> $2
             AND slot + seconds * interval '1 second' > $2)
         ON CONFLICT (cluster_id, slot) DO UPDATE
           SET seconds = $3, started_at = $4, finished_at = NULL, nodes_expected = $5, problems = '[]'
           WHERE $8 AND round.finished_at IS NOT NULL AND round.nodes_collected = 0
         RETURNING seconds
       ), open_day AS (
         INSERT INTO day (cluster_id, start, intervals, holds_data, rolled_up, has_samples)
         SELECT $1, $9, ARRAY[seconds], false, false, true FROM claimed
         ON CONFLICT (cluster_id, start) DO UPDATE SET rolled_up = false, intervals = array_remove(day.intervals, $3) || $3
           WHERE day.rolled_up OR $3 <> ALL (day.intervals)
       )
       SELECT FROM claimed`,
      [
        clusterId,
        new Date(slot.start),
        slot.seconds,
        new Date(startedAt),
        nodesExpected,
        new Date(floorTo(slot.start, HOUR_MS)),
        new Date(endOf(slot)),
        retry,
        new Date(floorTo(slot.start, DAY_MS)),
      ],
    );
    return claimed.length > 0;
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

  /** Of one cluster, or of all. */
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

  /** Of the oldest round that is kept. Rounds expire with their samples. */
  async oldestSlot(clusterId: number): Promise<number | null> {
    const oldest = await this.rounds.findOne({
      select: { slot: true },
      where: { clusterId },
      order: { slot: 'ASC' },
    });
    return oldest?.slot.getTime() ?? null;
  }

  /** The starts of the rounds in a span that fell short. */
  async incompleteSlots(clusterId: number, { start, end }: Span): Promise<Set<number>> {
    const rows = await this.rounds.query<{ slot: Date }[]>(
      `SELECT slot FROM round WHERE cluster_id = $1 AND slot >= $2 AND slot < $3 AND problems <> '[]'`,
      [clusterId, new Date(start), new Date(end)],
    );
    return new Set(rows.map(({ slot }) => slot.getTime()));
  }

  /** By cluster, the newest finished round. Rounds left in the future by a wrong clock are passed over. */
  async last(clusterIds: readonly number[], now: number): Promise<Map<number, LastRound>> {
    // Citus needs a constant to ask one shard, and a table to ask several. Every round has its day.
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
