export { Backfill, type Moment } from './backfill.js';
export { CollectionState, type CollectionStatus } from './collection-status.js';
export { CollectionStatuses } from './collection-statuses.js';
export { CollectionModule } from './collection.module.js';
export { Collector } from './collector.js';
export { claimState, type ClaimState, type ClusterState, type PodState } from './inventory/cluster-state.js';
export { claimTraits } from './inventory/troubles.js';
export { isDisrupted, type NodeStatus } from './inventory/node-statuses.js';
export type { Autoscaled } from './inventory/autoscalers.js';
export type { ClusterSpecs, NodeSizes, PolicyRules, WorkloadTemplate } from './inventory/cluster-specs.js';
export { ReplayedInventory } from './inventory/replayed-inventory.js';
export { hasOnlyReplicas } from './inventory/pod-role.js';
export type { LimitRule, Quota } from './inventory/policies.js';
export type { ContainerTemplate, QuotaScope } from './inventory/templates.js';
export type { Lease } from './leases/lease.js';
export {
  Observers,
  type ObjectObserver,
  type ObservedCluster,
  type RoundObserver,
  type RoundReport,
  type SpecReport,
} from './observers.js';
export type { RoundTally } from './round-tally.js';
