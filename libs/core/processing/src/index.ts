export { ClusterProcessor } from './cluster-processor.js';
export type { PvcFacts, ClusterFacts, NodeFacts, PodFacts, PodReference, WorkloadFacts } from './facts.js';
export {
  valueAt,
  storedValue,
  type Resource,
  type ResourceName,
  type SeriesField,
  type StoredField,
  type SummedField,
  type Unit,
  type Values,
} from './fields.js';
export { filesystemDevices, FilesystemKind, filesystemOf, pvcNameOf, volumeDevice } from './filesystems.js';
export { poolOf } from './node-pool.js';
export { addZeroGpus } from './gpu-rows.js';
export { Processing, ProcessingModule } from './processing.module.js';
export {
  cpu,
  gpu,
  memory,
  network,
  nodeResources,
  perResource,
  resources,
  status,
  storage,
} from './resources/index.js';
export { RoundTotals } from './round-totals.js';
export { Level } from './level.js';
export {
  KUBELET_READING,
  RowFlag,
  USAGE_SHARE,
  WHOLE,
  type Labels,
  type Row,
  type Sample,
  type SampledComponent,
  type StoredLevel,
  type ComponentInfo,
} from './sample.js';
export {
  clusterComponent,
  componentKeys,
  containerComponent,
  isOneOff,
  namespaceComponent,
  nodeComponent,
  podKey,
  podComponent,
  pvcComponent,
  uidInPodKey,
  workloadComponent,
} from './components.js';
export type { StoredRestartCounts } from './status/restart-counter.js';
export type { ListedController, PodStatus, StatusFacts } from './status/status-facts.js';
export type { StatusRow } from './status/status-totals.js';
export { StatusTracker } from './status/status-tracker.js';
export { NotASummaryError } from './summary.js';
export {
  isPerNodeLabel,
  otherPerNodeLabels,
  roundGib,
  sizeInClassId,
  type NodeClass,
  type NodeSize,
} from './node-classes.js';
export { hasShareOf, nodeClassIdOf } from './usage-shares.js';
export { ShareKind } from './share-kind.js';
