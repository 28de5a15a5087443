export { argoRevisionOf } from './argo-revision.js';
export type { AutoscaledResource } from './autoscalers.js';
export { ClusterSpecs, type NodeSizes, type PolicyRules } from './cluster-specs.js';
export { pvcState, ClusterState, type PvcState, type PodState } from './cluster-state.js';
export type { ObjectReference } from './component-of.js';
export { trimPod, type PodEntry } from './entries.js';
export { Inventory, type InventoryNode } from './inventory.js';
export type { LabelFinder } from './label-finder.js';
export { isDisrupted, type NodeStatus } from './node-statuses.js';
export type { ObjectEntry } from './object-entry.js';
export type { ObjectListener } from './object-listener.js';
export { hasOnlyReplicas } from './pod-role.js';
export type { PodScheduling } from './pod-scheduling.js';
export type { LimitRule, Quota } from './policies.js';
export { ReplayedInventory, type PastCluster } from './replayed-inventory.js';
export {
  containersOf,
  podTemplateOf,
  quotaScopeOf,
  type ContainerTemplate,
  type QuotaScope,
} from './templates.js';
export { pvcTraits } from './troubles.js';
