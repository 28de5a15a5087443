export { PromqlError } from './errors.js';
export { createMatcher, labelValue, matchesAll } from './matchers.js';
export { DEFAULT_LIMITS, type QueryLimits, type QueryResult } from './query.js';
export type { Labels, Matcher, Series, SeriesSelection, SeriesSource } from './source.js';
