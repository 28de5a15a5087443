export { DatabaseModule } from './database.module.js';
export { isDatabaseOutage } from './outage.js';
export { entityColumns, readPrepared } from './prepared.js';
