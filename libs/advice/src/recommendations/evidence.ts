import type { ContainerTemplate } from '#collection';
import type { ContainerResources } from '#kubernetes';
import type { StoredComponent } from '#storage';

/** What is known of the containers of one name in all the pods of one workload, over the window. */
export interface Evidence {
  workload: StoredComponent;
  container: string;
  pods: number;
  /** How many run: now, or for batch work on average. */
  replicas: number;
  /** For how long any was measured. */
  historySeconds: number;
  /** The largest of the pods' percentiles. */
  cpuCores: number | null;
  peakBytes: number | null;
  /** Of the newest pod, in its last round; or the template's, if that round shows none. */
  current: ContainerResources;
  oomKill: { limitBytes: number | null } | null;
  /** Which of cpu and memory an autoscaler scales on by utilisation. Null if autoscalers were never listed. */
  autoscaled: readonly string[] | null;
  /** Which of them the pod sets for all its containers together. */
  pooled: readonly string[];
  /** Its entry in the pod template. Null if it has none, or no template is known. */
  listed: ContainerTemplate | null;
}
