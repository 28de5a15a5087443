import { sumBy } from 'es-toolkit';
import type { RequestWork } from '#platform/api';
import { HOUR_MS } from '#platform/config';
import type { QueryResult, SeriesSource } from '../engine/index.js';

/** A query that reads a longer span than this may hold many samples, so only a few such queries run at once. */
const LONG_SPAN_MS = 3 * HOUR_MS;
const BYTES_PER_POINT = 16;
const BYTES_PER_SERIES = 500;

function bytesOf(result: QueryResult): number {
  if (result.type === 'vector') return result.samples.length * BYTES_PER_SERIES;
  if (result.type !== 'matrix') return 0;
  return sumBy(result.series, ({ values }) => BYTES_PER_SERIES + values.length * BYTES_PER_POINT);
}

/**
 * Runs a query. From its first long read, it takes a place among the budget's reports. Its result counts as the
 * request's memory until the client has read it.
 */
export async function withinBudget(
  work: RequestWork,
  source: SeriesSource,
  query: (source: SeriesSource) => Promise<QueryResult>,
): Promise<QueryResult> {
  let place: Promise<void> | undefined;
  const takePlace = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const holdUntilDone = async (): Promise<void> => {
        resolve();
        await done;
      };
      work.runReport(holdUntilDone).catch(reject);
    });
  const done: Promise<QueryResult> = query({
    async select(selection) {
      if (selection.endMs - selection.startMs > LONG_SPAN_MS) await (place ??= takePlace());
      return source.select(selection);
    },
  });
  const result = await done;
  await work.holdMemory(bytesOf(result));
  return result;
}
