import type { ContainerResources } from '#kubernetes';
import type { StoredComponent } from '#storage';

export type Compute = 'cpu' | 'memory';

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
  /** Of the newest pod, in its last round. */
  current: ContainerResources;
  oomKill: { limitBytes: number | null } | null;
  /** What an autoscaler scales on by utilisation. Null if the autoscalers cannot be read. */
  autoscaled: readonly Compute[] | null;
  /** Where the pod template lists it. Null if it does not, or none is known. */
  list: 'containers' | 'initContainers' | null;
}
