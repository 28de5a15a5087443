export { AlertingModule } from './alerting.module.js';
export { AlertMaintenance } from './alerts/alert-maintenance.js';
export { Alert } from './alerts/alert.js';
export { RuleEditor } from './rules/rule-editor.js';
export { Comparison } from './rules/signals.js';
export { StorageWatchdog } from './storage-watchdog.js';
