export const PROVIDERS = ['eks', 'gke', 'aks', 'karpenter', 'kops'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The labels with which each provider marks a node's pool, and whether it is a spot instance. */
export const POOL_LABELS: Record<Provider, (pool: string, isSpot: boolean) => Record<string, string>> = {
  eks: (pool, isSpot) => ({
    'eks.amazonaws.com/nodegroup': pool,
    'eks.amazonaws.com/capacityType': isSpot ? 'SPOT' : 'ON_DEMAND',
  }),
  gke: (pool, isSpot) => ({
    'cloud.google.com/gke-nodepool': pool,
    ...(isSpot && { 'cloud.google.com/gke-spot': 'true' }),
  }),
  aks: (pool, isSpot) => ({
    agentpool: pool,
    'kubernetes.azure.com/agentpool': pool,
    ...(isSpot && { 'kubernetes.azure.com/scalesetpriority': 'spot' }),
  }),
  karpenter: (pool, isSpot) => ({
    'karpenter.sh/nodepool': pool,
    'karpenter.sh/capacity-type': isSpot ? 'spot' : 'on-demand',
  }),
  kops: (pool, isSpot) => ({
    'kops.k8s.io/instancegroup': pool,
    ...(isSpot && { 'node-role.kubernetes.io/spot-worker': 'true' }),
  }),
};
