import type { ComponentInfo, NodeClass } from '#core/processing';
import type { Span } from '#core/storage';
import type { LabelSources } from '#platform/kubernetes';
import type { UsageValues } from './usage-metrics.js';
import type { ReadScope } from './usage-reader.js';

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

/** Reads one cluster's shares. */
export interface ShareSource {
  /** How many components a read has to sum. */
  size: number;
  /** Returns a function that gives the shares of a part, by its index. */
  read(scope: ReadScope): Promise<(part: number) => Promise<Share[]>>;
}

/** The totals of a node class, or of all nodes in hours that have no classes. */
export interface NodeUsage {
  nodeClass: NodeClass | null;
  /** The allocated values and the GPU-hours hold what was allocatable. */
  values: UsageValues;
}

/** One cluster's usage over a span, divided into shares. */
export interface ClusterUsage {
  span: Span;
  shares: Share[];
  /** Empty for a key that is limited to some namespaces. */
  nodes: NodeUsage[];
}
