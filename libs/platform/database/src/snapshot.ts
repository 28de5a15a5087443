// PostgreSQL's snapshot changes whenever a transaction commits. A request that sees the same snapshot as an earlier one
// can therefore reuse what that one read, on any replica.
import { currentRequest } from '#platform/common';

/** SQL for the snapshot. It is null on Citus, where the coordinator does not see the commits of the workers. */
export const SNAPSHOT_SQL = `CASE WHEN to_regclass('pg_catalog.pg_dist_node') IS NULL
  THEN concat(pg_postmaster_start_time(), ' ', pg_current_snapshot()) END`;

/** A long request, such as an export, must notice that data has expired before that data is dropped. */
const MAX_AGE_MS = 1000;

const seen = new WeakMap<object, { snapshot: string | null; at: number }>();

/** Records the result of SNAPSHOT_SQL for the current request, or for another reader. Null forgets the last one. */
export function noteSnapshot(snapshot: string | null, reader: object | undefined = currentRequest()): void {
  if (reader) seen.set(reader, { snapshot, at: performance.now() });
}

/** Gives a request the snapshot that was read on its behalf before it began. */
export function passSnapshot(reader: object, request: object): void {
  const last = seen.get(reader);
  if (last) seen.set(request, last);
}

/** Returns the snapshot that the current request has just seen, or null. */
export function recentSnapshot(): string | null {
  const request = currentRequest();
  const last = request && seen.get(request);
  return last && performance.now() - last.at < MAX_AGE_MS ? last.snapshot : null;
}
