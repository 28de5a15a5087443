// A round is one scrape of every node of a cluster. Read the folders in this order:
//   leases/      which replica collects each cluster
//   scheduling/  when each cluster's rounds start
//   rounds/      how a round is read, processed and stored; begin with round-runner.ts
//   observers/   how features follow collection
//   health/      how the rounds are going
//   api/         the GraphQL resolvers
export { CollectionModule } from './collection.module.js';
export { CollectionStatuses } from './health/collection-statuses.js';
export type { RoundCounts } from './health/round-counts.js';
export type { ClusterLease } from './leases/cluster-lease.js';
export {
  ObservesObjects,
  ObservesRounds,
  ObservesSpecs,
  type GuardedWrite,
  type ObjectObserver,
  type ObjectObserverFactory,
  type ObservedCluster,
  type RoundObserver,
  type RoundObserverFactory,
  type RoundReport,
  type SpecObserver,
  type SpecReport,
} from './observers/observer-types.js';
export { Observers } from './observers/observers.js';
export { Backfill } from './rounds/backfill.js';
export { CadvisorSchedule } from './rounds/cadvisor-schedule.js';
export { Collector } from './scheduling/collector.js';
