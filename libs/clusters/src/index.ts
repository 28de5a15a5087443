export { asSeenBy, Cluster } from './cluster.js';
export { ClusterClients } from './cluster-clients.js';
export { ClusterEditor } from './cluster-editor.js';

export { ClusterRegistry } from './cluster-registry.js';
export { ClustersModule } from './clusters.module.js';
export { CredentialCipher, CredentialsError, type Sealed } from './credential-cipher.js';
export { requireAtMost, unwrap } from './input/pasted-text.js';
export { parseCertificates } from './input/pem.js';
export { parseToken } from './input/token.js';
export { MetricSource } from './metric-source.js';
export { readOwnSetup } from './own-cluster/own-setup.js';
export { WrongSecretKeyError } from './secret-key/adopt-key.js';
export { holdSecretKey, isKeyOf } from './secret-key/key-record.js';
export { receiverAudience } from './secret-key/sealed-columns.js';
