// For commands that should not wait for Nest to load.
export * from './failures.js';
export { BACKUP_LOCK, MIGRATION_LOCK } from './locks.js';
export { typeOrmLogger } from './typeorm-logger.js';
