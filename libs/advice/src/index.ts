export { AdviceModule } from './advice.module.js';
export { Adviser } from './recommendations/adviser.js';
export { Recommendation, RecommendationsArgs } from './recommendations/recommendation.js';
export { UsageReporter } from './usage/usage-reporter.js';
export { UsageArgs, UsageGrouping, UsagePeriodLength } from './usage/usage-args.js';
export type { UsageReport, UsageRow } from './usage/usage-report.js';
export { FIGURES } from './usage/figures.js';
