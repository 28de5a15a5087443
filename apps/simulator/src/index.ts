export type { ClusterOptions } from './cluster-options.js';
export type { Fault, FaultKind, Trial } from './faults/fault.js';
export type { Summary } from './kubelet/stats.js';
export type { Series } from './peers/peer-view.js';
export { seriesName, type SeriesLevel } from './peers/series-name.js';
export { startSimulator, type Simulator, type SimulatorOptions } from './server/start-simulator.js';
export { SimulatedCluster } from './simulated-cluster.js';
