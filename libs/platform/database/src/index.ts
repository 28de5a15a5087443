export { takeLock, underLock } from './advisory-lock.js';
export { distribute } from './citus/distribute.js';
export { Distributed, placementOf, type EntityClass } from './citus/placement.js';
export { CLUSTERS_PER_STATEMENT, findForCluster, readForCluster } from './cluster-reads.js';
export { Connections } from './connections.js';
export { ProvidesGauges, type DatabaseGauges, type GaugeReading } from './database-gauges.js';
export { DatabaseModule } from './database.module.js';
export {
  isDamagedFile,
  isDatabaseOutage,
  isDiskFull,
  isLockBusy,
  isReadOnly,
  lacksPrivilege,
  lacksPrivilegeMessage,
  READ_ONLY_MESSAGE,
} from './failures.js';
export { LOCKS, type Lock } from './locks.js';
export { newerDatabaseError } from './migrate.js';
export { entityColumns, poolOf, readPrepared } from './prepared.js';
export {
  noteSnapshot,
  passSnapshot,
  readSnapshotAhead,
  recentSnapshot,
  snapshotArrival,
  SNAPSHOT_SQL,
} from './snapshot.js';
