export { underLock, type Lock } from './advisory-lock.js';
export { DatabaseModule } from './database.module.js';
export { newerDatabaseError } from './migrate.js';
export { isDatabaseOutage } from './outage.js';
export { entityColumns, poolOf, readPrepared } from './prepared.js';
export { ServerName } from './server-name.js';
