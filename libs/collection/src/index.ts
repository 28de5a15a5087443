export { Backfill, type Moment } from './backfill.js';
export { CollectionModule } from './collection.module.js';
export { Collector } from './collector.js';
export type { ClusterState } from './inventory/cluster-state.js';
export {
  Observers,
  type ObjectObserver,
  type ObservedCluster,
  type RoundObserver,
  type RoundReport,
} from './observers.js';
export { Recovery } from './recovery.js';
