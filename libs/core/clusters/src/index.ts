export { CadvisorMode } from './cadvisor-mode.js';
export { ClusterClients } from './cluster-clients.js';
export { ClusterEditor } from './cluster-editor.js';
export { LabelInput } from './cluster-inputs.js';
export { ClusterRegistry } from './cluster-registry.js';
export { withinScope, Cluster } from './cluster.js';
export { ClustersModule } from './clusters.module.js';
export { CredentialsError } from './credentials-error.js';
export {
  namesCredentialFiles,
  FileConnection,
  type FileConnectionInput,
} from './file-connection/file-connection.js';
export { FileConnections } from './file-connection/file-connections.js';
export { readFileConnection } from './file-connection/read-file-connection.js';
export { readLabels } from './input/labels.js';
export { MetricSource } from './metric-source.js';
export { readOwnClusterSettings } from './own-cluster/own-cluster-settings.js';
export { RelayEndpoint } from './relay/relay-endpoint.js';
export { RELAY_AWAITED } from './relay/relay-problems.js';
export { Relays } from './relay/relays.js';
export { ClusterEntity } from './cluster.entity.js';
export { AuthenticationKind } from './credentials.js';
export { checkFileCluster, FileClusters, type FileClusterInput } from './file-clusters.js';
