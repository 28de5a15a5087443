import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClusterChanges } from './cluster-changes.js';
import { ClusterClients } from './cluster-clients.js';
import { ClusterEditor } from './cluster-editor.js';
import { ClusterRegistry } from './cluster-registry.js';
import { ClusterEntity } from './cluster.entity.js';
import { ClustersResolver } from './clusters.resolver.js';
import { ConnectionTestResolver } from './connection-test/connection-test.resolver.js';
import { ConnectionTester } from './connection-test/connection-tester.js';
import { CredentialCipher } from './credential-cipher.js';

@Module({
  imports: [TypeOrmModule.forFeature([ClusterEntity])],
  providers: [
    ClusterChanges,
    ClusterClients,
    ClusterEditor,
    ClusterRegistry,
    ClustersResolver,
    ConnectionTester,
    ConnectionTestResolver,
    CredentialCipher,
  ],
  exports: [ClusterRegistry, ClusterClients, CredentialCipher],
})
export class ClustersModule {}
