// PostgreSQL's snapshot changes whenever a transaction commits. A request that sees the same snapshot as an earlier one
// can therefore reuse what that one read, on any replica.
import type { DataSource } from 'typeorm';
import { currentRequest } from '#platform/common';
import { readPrepared } from './prepared.js';

/** SQL for the snapshot. It is null on Citus, where the coordinator does not see the commits of the workers. */
export const SNAPSHOT_SQL = `CASE WHEN to_regclass('pg_catalog.pg_dist_node') IS NULL
  THEN concat(pg_postmaster_start_time(), ' ', pg_current_snapshot()) END`;

/** A long request, such as an export, must notice that data has expired before that data is dropped. */
const MAX_AGE_MS = 1000;

interface Seen {
  snapshot: string | null;
  at: number;
  /** Resolves when `readSnapshotAhead` has set the snapshot, or has failed. */
  reading?: Promise<void>;
}

const seen = new WeakMap<object, Seen>();

/** Records the result of SNAPSHOT_SQL for the current request, or for another reader. Null forgets the last one. */
export function noteSnapshot(snapshot: string | null, reader: object | undefined = currentRequest()): void {
  if (reader) seen.set(reader, { snapshot, at: performance.now() });
}

/** Gives a request the snapshot that was read on its behalf before it began. */
export function passSnapshot(reader: object, request: object): void {
  const last = seen.get(reader);
  if (last) seen.set(request, last);
}

/**
 * Starts to read the snapshot for a request that has none, so that the database works while the request's query is
 * parsed. A snapshot that is noted meanwhile takes its place. A failure is left for the next statement to report.
 */
export function readSnapshotAhead(dataSource: DataSource): void {
  const request = currentRequest();
  if (!request || seen.has(request)) return;
  const early: Seen = { snapshot: null, at: performance.now() };
  early.reading = readPrepared<Pick<Seen, 'snapshot'>>(
    dataSource,
    `SELECT ${SNAPSHOT_SQL} AS snapshot`,
    [],
  ).then(
    ([row]) => void Object.assign(early, row),
    () => undefined,
  );
  seen.set(request, early);
}

/** Resolves when the current request has the result of `readSnapshotAhead`, if that was called. */
export function snapshotArrival(): Promise<void> | undefined {
  const request = currentRequest();
  return request && seen.get(request)?.reading;
}

/** Returns the snapshot that the current request has just seen, or null. */
export function recentSnapshot(): string | null {
  const request = currentRequest();
  const last = request && seen.get(request);
  return last && performance.now() - last.at < MAX_AGE_MS ? last.snapshot : null;
}
