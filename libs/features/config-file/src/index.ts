export { ConfigWatcher } from './applying/watcher.js';
export { checkConfigFile } from './check.js';
export { ConfigFileModule } from './config-file.module.js';
