export { Clock } from './clock.js';
export { ConfigModule, type Environment } from './config.module.js';
export { DAY_MS, duration, HOUR_MS } from './duration.js';
export { adminKeyPath, readKey, readOrCreateKey, secretKeyPath } from './key-files.js';
export { listeningUrl } from './listening-url.js';
export { createLog, Log } from './log.js';
export { packageRoot, version } from './package-info.js';
export { removeServerFile, writeServerFile } from './server-file.js';
export {
  parseDatabaseUrl,
  parseSettings,
  Settings,
  settingSources,
  StartupError,
  type GivenSettings,
  type SettingName,
} from './settings.js';
