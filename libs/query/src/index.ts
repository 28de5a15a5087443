export { QueryModule } from './query.module.js';
export { batched, Memo } from './history/batch.js';
export type { ClusterHistory } from './history/cluster-history.js';
export { Histories } from './history/histories.js';
export { Component } from './schema/component.js';
