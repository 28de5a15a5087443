import type { ObjectLiteral, Repository } from 'typeorm';

/** Small enough that no lock is held for long, even when the rows are blocks. */
const ROWS_PER_STEP = 1000;

/**
 * Deletes a cluster's rows that meet `condition`, in batches. It can be aborted between batches and run again.
 * `afterStep` runs after each batch that deleted a row.
 */
export async function deleteInSteps(
  table: Repository<ObjectLiteral>,
  condition: string,
  parameters: { clusterId: number } & Record<string, unknown>,
  signal: AbortSignal,
  afterStep?: () => Promise<void>,
): Promise<void> {
  const { tableName, primaryColumns } = table.metadata;
  const key = primaryColumns.map(({ databaseName }) => databaseName).join(', ');
  const some = `SELECT ${key} FROM ${tableName} WHERE cluster_id = :clusterId AND ${condition} LIMIT ${ROWS_PER_STEP}`;
  for (let affected = ROWS_PER_STEP; affected === ROWS_PER_STEP;) {
    signal.throwIfAborted();
    const query = table
      .createQueryBuilder()
      .delete()
      .where(`cluster_id = :clusterId AND (${key}) IN (${some})`, parameters);
    affected = (await query.execute()).affected ?? 0;
    if (affected > 0) await afterStep?.();
  }
}
