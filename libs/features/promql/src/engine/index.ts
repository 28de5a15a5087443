export { PromqlError } from './errors.js';
export { DEFAULT_LIMITS, type QueryResult } from './query.js';
export type { Matcher, SeriesSource } from './source.js';
export { instantQuery, rangeQuery } from './engine.js';
export { formatValue } from './formatting.js';
export { parseDuration } from './parsing/literals.js';
export { parseSelector } from './parsing/parser.js';
