import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { readForCluster } from '#platform/database';
import { HistoryCache } from '../history-cache.js';
import { VERSION_SQL, type HistoryVersion } from './history-version.js';
import { COVERED_SECONDS } from './rounds.js';
import { ceilTo, floorTo, type Slot, type Span } from './slot.js';

/** The forms in which a cluster's history is stored over some days. Times are in ms since the epoch. */
export interface StoredForms extends Span {
  /** The days that have had a round, oldest first. */
  days: { start: number; intervals: number[]; rolledUp: boolean; hasSamples: boolean }[];
  /** The hours that still have frames, oldest first. All other hours of those days are sealed or empty. */
  hoursWithFrames: { start: number; sealed: boolean }[];
  newestRound: (Slot & { finished: boolean }) | null;
  version: HistoryVersion;
}

/** Whether the day of this time has had a round, and its samples have not expired. */
export const hasSamplesAt = ({ days }: StoredForms, time: number): boolean =>
  days.some(({ start, hasSamples }) => hasSamples && start === floorTo(time, DAY_MS));

/** The heap that a day or hour of StoredForms takes. */
const PERIOD_BYTES = 150;
/** The heap that one step's coverage takes. */
const STEP_BYTES = 60;

const inMs = (column: string): string => `extract(epoch FROM ${column}) * 1000`;

/** Tells readers which periods of a cluster's history were collected, and how they are stored. */
@Injectable()
export class Calendar {
  constructor(
    private readonly dataSource: DataSource,
    private readonly cache: HistoryCache,
  ) {}

  /** Returns a consistent snapshot for the whole days that the span overlaps. */
  storedForms(clusterId: number, span: Span): Promise<StoredForms> {
    const [start, end] = [floorTo(span.start, DAY_MS), ceilTo(span.end, DAY_MS)];
    return this.cache.ofSnapshot({
      key: `forms ${clusterId} ${start} ${end}`,
      load: () => this.readStoredForms(clusterId, { start, end }),
      bytesOf: ({ days, hoursWithFrames }) => PERIOD_BYTES * (days.length + hoursWithFrames.length),
    });
  }

  private async readStoredForms(clusterId: number, { start, end }: Span): Promise<StoredForms> {
    const [found] = await readForCluster<Omit<StoredForms, keyof Span>>(
      this.dataSource,
      `SELECT
         to_json(ARRAY(
           SELECT json_build_object('start', ${inMs('start')}, 'intervals', intervals, 'rolledUp', rolled_up, 'hasSamples', has_samples)
           FROM day WHERE cluster_id = $1 AND start >= $2 AND start < $3 ORDER BY start)) AS days,
         to_json(ARRAY(
           SELECT json_build_object('start', ${inMs('start')}, 'sealed', state = 'sealed')
           FROM hour WHERE cluster_id = $1 AND start >= $2 AND start < $3 AND has_frames ORDER BY start)) AS "hoursWithFrames",
         (SELECT json_build_object('start', ${inMs('slot')}, 'seconds', seconds, 'finished', finished_at IS NOT NULL)
          FROM round WHERE cluster_id = $1 AND slot >= $2 AND slot < $3 ORDER BY slot DESC LIMIT 1) AS "newestRound",
         (${VERSION_SQL}) AS version`,
      [clusterId, new Date(start), new Date(end)],
    );
    return { start, end, ...found } as StoredForms;
  }

  /** Returns the distinct lengths, in seconds, of the rounds that overlap a span. */
  intervals(clusterId: number, span: Span, { version }: StoredForms): Promise<number[]> {
    return this.cache.ofRounds(version, {
      key: `intervals ${span.start} ${span.end}`,
      load: () => this.readIntervals(clusterId, span),
      bytesOf: () => 0,
    });
  }

  private async readIntervals(clusterId: number, { start, end }: Span): Promise<number[]> {
    const rows = await readForCluster<{ seconds: number }>(
      this.dataSource,
      `SELECT DISTINCT seconds FROM round
       WHERE cluster_id = $1 AND slot >= $2 AND slot < $3 AND slot + seconds * interval '1 second' > $4`,
      [clusterId, new Date(floorTo(start, HOUR_MS)), new Date(end), new Date(start)],
    );
    return rows.map(({ seconds }) => seconds);
  }

  /**
   * Returns, by step index, the seconds of finished rounds, each weighted by the fraction of nodes and pods that it
   * collected. Steps are aligned to the epoch, and step 0 contains the start of the span.
   */
  async coveredSeconds(clusterId: number, span: Span, stepMs: number): Promise<Map<number, number>> {
    const countsWhole = `(state = 'sealed' AND $5 AND start >= $2 AND start + interval '1 hour' <= $3)`;
    const rows = await readForCluster<{ step: number; covered: number }>(
      this.dataSource,
      `SELECT floor(extract(epoch FROM start - $6::timestamptz) / $4)::integer AS step, sum(covered) AS covered
       FROM (
         SELECT start, covered_seconds AS covered FROM hour WHERE cluster_id = $1 AND start < $3 AND ${countsWhole}
         UNION ALL
         SELECT slot, ${COVERED_SECONDS} FROM hour JOIN round USING (cluster_id)
         WHERE cluster_id = $1 AND start > $2::timestamptz - interval '1 hour' AND start < $3 AND NOT ${countsWhole}
           AND slot >= greatest(start, $2) AND slot < least(start + interval '1 hour', $3) AND finished_at IS NOT NULL
       ) AS pieces
       GROUP BY 1`,
      [
        clusterId,
        new Date(span.start),
        new Date(span.end),
        stepMs / 1000,
        stepMs % HOUR_MS === 0,
        new Date(floorTo(span.start, stepMs)),
      ],
    );
    return new Map(rows.map(({ step, covered }) => [step, covered]));
  }

  /** Like `coveredSeconds`, for a caller that has read the span's stored forms. */
  cachedCoveredSeconds(
    clusterId: number,
    span: Span,
    stepMs: number,
    { version, hoursWithFrames }: StoredForms,
  ): Promise<ReadonlyMap<number, number>> {
    // Sealing changes the order in which the seconds are added, and so perhaps their last digit.
    const unsealed = hoursWithFrames.filter(({ sealed }) => !sealed).length;
    return this.cache.ofRounds(version, {
      key: `coverage ${span.start} ${span.end} ${stepMs} ${unsealed}`,
      load: () => this.coveredSeconds(clusterId, span, stepMs),
      bytesOf: ({ size }) => STEP_BYTES * size,
    });
  }
}
