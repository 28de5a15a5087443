import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClusterChanges } from './cluster-changes.js';
import { ClusterRegistry } from './cluster-registry.js';
import { ClusterEntity } from './cluster.entity.js';
import { CredentialCipher } from './credential-cipher.js';

@Module({
  imports: [TypeOrmModule.forFeature([ClusterEntity])],
  providers: [ClusterChanges, ClusterRegistry, CredentialCipher],
  exports: [ClusterRegistry],
})
export class ClustersModule {}
