export { PromqlError } from './errors.js';
export { createMatcher, labelValue, matchesAll } from './matchers.js';
export { DEFAULT_LIMITS, type QueryLimits, type QueryResult } from './query.js';
export type { Labels, Matcher, Series, SeriesSelection, SeriesSource } from './source.js';
export { instantQuery, rangeQuery } from './engine.js';
export { formatValue } from './formatting.js';
export { parseDuration } from './parsing/literals.js';
export { parseSelector } from './parsing/parser.js';
