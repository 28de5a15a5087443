// An entry point that does not import Nest, for commands that should start quickly.
export { takeLock } from './advisory-lock.js';
export { cannotConnectMessage } from './client/connect-hints.js';
export { Connector } from './client/connector.js';
export { poolOptions } from './client/pool-options.js';
export {
  isLockBusy,
  isReadOnly,
  lacksPrivilege,
  lacksPrivilegeMessage,
  READ_ONLY_MESSAGE,
} from './failures.js';
export { LOCKS } from './locks.js';
export { PrivatePostgresError } from './private-postgres/error.js';
export { startPrivatePostgres, type PrivatePostgres } from './private-postgres/private-postgres.js';
export { openPrivatePostgres } from './private-postgres/open.js';
export { findProcesses } from './private-postgres/process-list.js';
export { typeOrmLogger } from './typeorm-logger.js';
