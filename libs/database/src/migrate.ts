import type { DataSource } from 'typeorm';
import type { Log } from '#config';

/** Servers that start together take turns; the later ones find nothing left to do. */
export async function migrateUnderLock(dataSource: DataSource, log: Log): Promise<void> {
  const lockHolder = dataSource.createQueryRunner();
  try {
    await lockHolder.startTransaction();
    await lockHolder.query(`SELECT pg_advisory_xact_lock(hashtext('kubetide migrations'))`);
    const applied = await dataSource.runMigrations({ transaction: 'each' });
    if (applied.length > 0)
      log.info({ migrations: applied.map(({ name }) => name) }, 'Migrated the database');
  } finally {
    if (lockHolder.isTransactionActive) await lockHolder.rollbackTransaction();
    await lockHolder.release();
  }
}
