export { Cluster } from './cluster.js';
export { ClusterClients } from './cluster-clients.js';
export { ClusterEditor } from './cluster-editor.js';

export { ClusterRegistry } from './cluster-registry.js';
export { ClustersModule } from './clusters.module.js';
export { CredentialsError } from './credential-cipher.js';
export { MetricSource } from './metric-source.js';
