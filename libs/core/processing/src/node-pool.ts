import { isVirtualNode } from '#platform/kubernetes';
import type { Labels } from './sample.js';

/** Karpenter comes first, because its nodes may also carry a provider's label, such as an empty `agentpool` on AKS. */
const POOL_LABELS = [
  'karpenter.sh/nodepool',
  'karpenter.sh/provisioner-name',
  'eks.amazonaws.com/nodegroup',
  'alpha.eksctl.io/nodegroup-name',
  'cloud.google.com/gke-nodepool',
  'kubernetes.azure.com/agentpool',
  'agentpool',
  'kops.k8s.io/instancegroup',
];
const CONTROL_PLANE_LABELS = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];
const INSTANCE_TYPE_LABELS = ['node.kubernetes.io/instance-type', 'beta.kubernetes.io/instance-type'];

function firstValue(labels: Labels, keys: readonly string[]): string | undefined {
  return keys.map((key) => (Object.hasOwn(labels, key) ? labels[key] : '')).find(Boolean);
}

/**
 * Returns the name of a node's pool, or null if its labels name none. `poolLabels` is the setting of that name.
 * Virtual and control plane nodes are not grouped by instance type, because they have no room for ordinary pods.
 */
export function poolOf(labels: Labels, poolLabels: readonly string[]): string | null {
  const named = firstValue(labels, poolLabels) ?? firstValue(labels, POOL_LABELS);
  if (named) return named;
  if (isVirtualNode({ metadata: { labels } })) return 'virtual';
  if (CONTROL_PLANE_LABELS.some((key) => Object.hasOwn(labels, key))) return 'control-plane';
  return firstValue(labels, INSTANCE_TYPE_LABELS) ?? null;
}
