import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ReplicasModule } from '#platform/replicas';
import { SecretsModule } from '#platform/secrets';
import { ClusterChanges } from './cluster-changes.js';
import { ClusterClients } from './cluster-clients.js';
import { ClusterEditor } from './cluster-editor.js';
import { ClusterRegistry } from './cluster-registry.js';
import { ClusterEntity } from './cluster.entity.js';
import { ClustersResolver } from './clusters.resolver.js';
import { ConnectionTestResolver } from './connection-test/connection-test.resolver.js';
import { ConnectionTester } from './connection-test/connection-tester.js';
import { FileConnections } from './file-connection/file-connections.js';
import { OwnCluster } from './own-cluster/own-cluster.js';
import { OwnClusterRegistrar } from './own-cluster/registrar.js';
import { RelayEndpoint } from './relay/relay-endpoint.js';
import { RelayResolver } from './relay/relay.resolver.js';
import { Relays } from './relay/relays.js';
import { FileClusters } from './file-clusters.js';

@Module({
  imports: [ReplicasModule, SecretsModule, TypeOrmModule.forFeature([ClusterEntity])],
  providers: [
    FileClusters,
    ClusterChanges,
    ClusterClients,
    ClusterEditor,
    ClusterRegistry,
    ClustersResolver,
    ConnectionTester,
    ConnectionTestResolver,
    FileConnections,
    OwnCluster,
    OwnClusterRegistrar,
    RelayEndpoint,
    RelayResolver,
    Relays,
  ],
  exports: [FileClusters, ClusterRegistry, ClusterClients, FileConnections, RelayEndpoint, Relays],
})
export class ClustersModule {}
