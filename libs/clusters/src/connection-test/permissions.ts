import { INVENTORY_KINDS, type KindName } from '#kubernetes';

export interface Permission {
  group: string;
  resource: string;
  subresource?: string;
  verbs: string[];
  required: boolean;
  /** What follows from lacking it, as a clause. */
  loss: string;
  /** In place of the usual advice. */
  remedy?: string;
}

const LOSSES: Partial<Record<KindName, string>> = {
  Node: 'there are no nodes to read metrics from',
  Namespace: 'namespaces lack their labels',
  Pod: 'pods lack their workloads, labels, requests and limits, and host-network traffic is counted as theirs',
  PersistentVolumeClaim: 'claims lack their labels',
  ReplicaSet: 'pods are grouped by ReplicaSet and not by Deployment',
  Job: 'pods are grouped by Job and not by CronJob',
};

/** What every source needs for the inventory. */
export const inventoryPermissions: Permission[] = INVENTORY_KINDS.map(({ kind, group, resource }) => ({
  group,
  resource,
  verbs: ['list', 'watch'],
  required: kind === 'Node',
  loss: LOSSES[kind] ?? `${kind}s lack their labels and owners`,
}));
