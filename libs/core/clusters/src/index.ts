export { CadvisorMode } from './cadvisor-mode.js';
export { ClusterClients } from './cluster-clients.js';
export { ClusterEditor } from './cluster-editor.js';
export { ClusterRegistry } from './cluster-registry.js';
export { withinScope, Cluster } from './cluster.js';
export { ClustersModule } from './clusters.module.js';
export { CredentialsError } from './credentials-error.js';
export { MetricSource } from './metric-source.js';
export { readOwnClusterSettings } from './own-cluster/own-cluster-settings.js';
