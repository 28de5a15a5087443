export { CollectionModule } from './collection.module.js';
export { Collector } from './collector.js';
