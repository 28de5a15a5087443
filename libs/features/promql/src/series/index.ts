export { StoredSeries } from './stored-series.js';
export { METADATA } from './table.js';
