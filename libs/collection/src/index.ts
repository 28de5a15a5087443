export { Backfill, type Moment } from './backfill.js';
export { CollectionModule } from './collection.module.js';
export { Collector } from './collector.js';
export { Recovery } from './recovery.js';
