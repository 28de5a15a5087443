import type { ComponentInfo, NodeClass } from '#core/processing';
import type { LabelSources } from '#platform/kubernetes';
import type { UsageValues } from './usage-metrics.js';

/** Whose usage a share is. */
export interface ShareOwner extends Pick<ComponentInfo, 'namespace' | 'workloadKind' | 'workload'> {
  /** The id of the component that it is read from. */
  id: number;
  labels: LabelSources;
  /** Null for PVCs, and in hours that version 0.1.0 collected. */
  nodeClass: NodeClass | null;
  /** Whether the pods ran on virtual nodes, and so used none of the cluster's allocatable resources. */
  virtual: boolean;
}

/** The smallest part of a cluster's usage that a report can attribute to a group. */
export interface Share {
  owner: ShareOwner;
  values: UsageValues;
}

/** The totals of a node class, or of all nodes in hours that have no classes. */
export interface NodeUsage {
  nodeClass: NodeClass | null;
  /** The allocated values and the GPU-hours hold what was allocatable. */
  values: UsageValues;
}

/** One cluster's usage over a span, divided into shares. */
export interface ClusterUsage {
  shares: Share[];
  /** Empty for a key that is limited to some namespaces. */
  nodes: NodeUsage[];
}
