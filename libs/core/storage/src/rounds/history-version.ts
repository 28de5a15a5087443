import { randomUUID } from 'node:crypto';
import type { EntityManager } from 'typeorm';

/**
 * Tells a reader which of its cached results are still right. It comes from the database with every query, so it does
 * not depend on messages between replicas.
 */
export interface HistoryVersion {
  clusterId: number;
  /** Unique to the cluster. Adding the next round and sealing keep it; any other change to its history replaces it. */
  revision: string;
  /** The samples before this time, in ms since the epoch, stay the same for as long as the revision does. */
  finalUntil: number;
  /** Whether a round is unfinished, and so may change the catalog at any moment. */
  isCollecting: boolean;
  /** Within one revision, this changes whenever a round starts or finishes. */
  progress: string;
}

/** SQL that selects the HistoryVersion of cluster $1. A failover may lose rounds, so it also replaces the revision. */
export const VERSION_SQL = `SELECT json_build_object(
    'clusterId', $1::integer,
    'revision', concat_ws(' ', $1::integer, pg_postmaster_start_time(),
      (SELECT concat(start, revision) FROM day WHERE cluster_id = $1 ORDER BY start DESC LIMIT 1)),
    'finalUntil', 1000 * coalesce(unfinished_from, newest_end, 0),
    'isCollecting', unfinished > 0,
    'progress', concat(newest_end, ' ', unfinished))
  FROM (
    SELECT count(*) AS unfinished, date_part('epoch', min(slot)) AS unfinished_from,
      (SELECT date_part('epoch', slot) + seconds FROM round WHERE cluster_id = $1 ORDER BY slot DESC LIMIT 1) AS newest_end
    FROM round WHERE cluster_id = $1 AND finished_at IS NULL) AS rounds`;

/** Replaces a cluster's revision. Call it with, or right after, any change other than adding the next round or sealing. */
export async function reviseHistory(manager: EntityManager, clusterId: number): Promise<void> {
  await manager.query(
    'UPDATE day SET revision = $2 WHERE cluster_id = $1 AND start = (SELECT max(start) FROM day WHERE cluster_id = $1)',
    [clusterId, randomUUID()],
  );
}
