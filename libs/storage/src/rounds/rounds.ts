import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { IsNull, LessThan, LessThanOrEqual, MoreThan, type EntityManager, type Repository } from 'typeorm';
import { Round, type Problem } from './round.entity.js';
import { endOf, floorTo, HOUR_MS, type Slot, type Span } from './slot.js';

export interface Claim {
  startedAt: number;
  nodesExpected: number;
  /** Whether a finished round of the same slot gives way if it collected nothing. */
  retry: boolean;
}

export interface NewestRound extends Slot {
  finished: boolean;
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

const SLOT_END = `slot + seconds * interval '1 second'`;

export const slotOf = ({ slot, seconds }: Round): Slot => ({ start: slot.getTime(), seconds });

@Injectable()
export class Rounds {
  constructor(@InjectRepository(Round) private readonly rounds: Repository<Round>) {}

  /**
   * Takes a slot, unless a stored round overlaps it: after a restart, a change of interval or a clock set back, no
   * moment is counted twice.
   */
  async claim(clusterId: number, slot: Slot, { startedAt, nodesExpected, retry }: Claim): Promise<boolean> {
    // Intervals divide an hour, so only rounds of the same hour can overlap.
    const claimed = await this.rounds.query<unknown[]>(
      `INSERT INTO round (cluster_id, slot, seconds, started_at, nodes_expected, nodes_collected, problems, warnings)
       SELECT $1, $2, $3, $4, $5, 0, '[]', '{}'
       WHERE NOT EXISTS (
         SELECT FROM round WHERE cluster_id = $1 AND slot >= $6 AND slot < $7 AND slot <> $2 AND ${SLOT_END} > $2)
       ON CONFLICT (cluster_id, slot) DO UPDATE
         SET seconds = $3, started_at = $4, finished_at = NULL, nodes_expected = $5, problems = '[]'
         WHERE $8 AND round.finished_at IS NOT NULL AND round.nodes_collected = 0
       RETURNING slot`,
      [
        clusterId,
        new Date(slot.start),
        slot.seconds,
        new Date(startedAt),
        nodesExpected,
        new Date(floorTo(slot.start, HOUR_MS)),
        new Date(endOf(slot)),
        retry,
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

  unfinished(clusterId: number): Promise<Round[]> {
    return this.rounds.find({ where: { clusterId, finishedAt: IsNull() }, order: { slot: 'ASC' } });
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

  /** By cluster, the newest finished round. Rounds left in the future by a wrong clock are passed over. */
  async last(clusterIds: readonly number[], now: number): Promise<Map<number, LastRound>> {
    const newest = (column: string, condition: string): string =>
      `(SELECT ${column} FROM round WHERE cluster_id = wanted.id AND slot <= $2 AND finished_at IS NOT NULL
          AND ${condition} ORDER BY slot DESC LIMIT 1)`;
    const rows = await this.rounds.query<(Round & Pick<LastRound, 'lastSuccessAt'>)[]>(
      `SELECT cluster_id AS "clusterId", slot, seconds, started_at AS "startedAt", finished_at AS "finishedAt",
              nodes_expected AS "nodesExpected", nodes_collected AS "nodesCollected", problems, warnings,
              ${newest('finished_at', 'nodes_collected > 0')} AS "lastSuccessAt"
       FROM unnest($1::integer[]) AS wanted (id), LATERAL ${newest('*', 'true')} AS latest`,
      [clusterIds, new Date(now)],
    );
    return new Map(rows.map(({ lastSuccessAt, ...round }) => [round.clusterId, { round, lastSuccessAt }]));
  }

  /** The lengths in seconds of the rounds that overlap the span, and the newest of those rounds. */
  async survey(clusterId: number, span: Span): Promise<{ intervals: number[]; newest: NewestRound | null }> {
    const rows = await this.rounds.query<{ seconds: number; slot: Date; finished: Date | null }[]>(
      `SELECT seconds, max(slot) AS slot, max(slot) FILTER (WHERE finished_at IS NOT NULL) AS finished
       FROM round WHERE cluster_id = $1 AND slot >= $2 AND slot < $3 AND ${SLOT_END} > $4
       GROUP BY seconds ORDER BY 2 DESC`,
      [clusterId, new Date(floorTo(span.start, HOUR_MS)), new Date(span.end), new Date(span.start)],
    );
    const [first] = rows;
    const start = first?.slot.getTime() ?? 0;
    return {
      intervals: rows.map(({ seconds }) => seconds),
      newest: first ? { start, seconds: first.seconds, finished: first.finished?.getTime() === start } : null,
    };
  }

  /** By index of step, the seconds of finished rounds, each weighted by the share of nodes that it collected. */
  async coveredSeconds(clusterId: number, span: Span, stepMs: number): Promise<Map<number, number>> {
    const rows = await this.rounds.query<{ step: number; covered: number }[]>(
      `SELECT floor(extract(epoch FROM slot - $2) / $4)::integer AS step,
              sum(seconds * CASE WHEN nodes_expected > 0 THEN nodes_collected::float8 / nodes_expected
                                 ELSE (problems = '[]')::integer END) AS covered
       FROM round WHERE cluster_id = $1 AND slot >= $2 AND slot < $3 AND finished_at IS NOT NULL
       GROUP BY 1`,
      [clusterId, new Date(span.start), new Date(span.end), stepMs / 1000],
    );
    return new Map(rows.map(({ step, covered }) => [step, covered]));
  }

  /** The oldest hour in which the cluster has a round. */
  async oldestHour(clusterId: number): Promise<Span | null> {
    const oldest = await this.rounds.findOne({ where: { clusterId }, order: { slot: 'ASC' } });
    if (!oldest) return null;
    const start = floorTo(oldest.slot.getTime(), HOUR_MS);
    return { start, end: start + HOUR_MS };
  }

  async removeBefore(clusterId: number, time: number): Promise<void> {
    await this.rounds.delete({ clusterId, slot: LessThan(new Date(time)) });
  }
}
