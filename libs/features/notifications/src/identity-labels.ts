const IDENTITY_LABELS = [
  'alertname',
  'severity',
  'cluster',
  'node',
  'namespace',
  'workload_type',
  'workload',
  'pod',
  'container',
  'persistentvolumeclaim',
] as const;

export type IdentityLabel = (typeof IDENTITY_LABELS)[number];

/** Whether kubetide uses this label name to say which rule, cluster and component an alert is about. */
export const isIdentityLabel = (name: string): boolean =>
  name.startsWith('cluster_label_') || IDENTITY_LABELS.some((label) => label === name);
