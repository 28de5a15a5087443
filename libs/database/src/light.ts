// For commands that should not wait for Nest to load.
export { cannotConnectMessage } from './client/advice.js';
export { Connector } from './client/connector.js';
export { poolOptions } from './client/pool-options.js';
export * from './failures.js';
export { BACKUP_LOCK, MIGRATION_LOCK } from './locks.js';
export { typeOrmLogger } from './typeorm-logger.js';
