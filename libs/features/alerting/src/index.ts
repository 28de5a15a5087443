export { AlertingModule } from './alerting.module.js';
export { AlertMaintenance } from './alerts/alert-maintenance.js';
export { Alert } from './alerts/alert.js';
export { RuleEditor } from './rules/rule-editor.js';
export { Comparison, AlertSignal } from './rules/signals.js';
export { StorageWatchdog } from './storage-watchdog.js';
export { checkFileRule, FileRules } from './rules/file-rules.js';
export { type AlertRuleInput } from './rules/rule-input.js';
export { AlertRule } from './rules/rule.js';
