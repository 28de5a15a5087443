// What a cluster tells about its faults. Times are in ms since the epoch.

export const FAULT_KINDS = [
  'THROTTLING',
  'MEMORY_LEAK',
  'NOISY_NEIGHBOR',
  'BAD_ROLLOUT',
  'SCALE_DOWN',
  'FULL_DISK',
] as const;

export type FaultKind = (typeof FAULT_KINDS)[number];

export interface WorkloadName {
  kind: string;
  namespace: string;
  name: string;
}

/** What a person would ask about. `pod` is set for a pod or container, and `container` for a container. */
export interface Subject {
  level: 'WORKLOAD' | 'POD' | 'CONTAINER';
  workload: WorkloadName;
  pod?: string;
  container?: string;
}

/** A question for a diagnosis. `range` is what a person would drag over: it may begin early or late, or be too wide. */
export interface Trial {
  subject: Subject;
  range: { from: number; to: number };
}

export interface Fault extends Trial {
  kind: FaultKind;
  /** The workload that filled the node, for a noisy neighbor. Otherwise, the subject's own workload. */
  culprit: WorkloadName;
  /** When the cause began. For a bad rollout or a scale-down, when the workload's spec changed. */
  startedAt: number;
}
