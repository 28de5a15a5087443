export { UsageGrouping, UsagePeriodLength } from './usage-args.js';
export type { UsageRow } from './usage-report.js';
export { UsageReporter } from './usage-reporter.js';
export { UsageModule } from './usage.module.js';
