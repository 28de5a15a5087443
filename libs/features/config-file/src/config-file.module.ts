import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#core/clusters';
import { AlertingModule } from '#features/alerting';
import { AuthModule } from '#features/auth';
import { NotificationsModule } from '#features/notifications';
import { ReplicasModule } from '#platform/replicas';
import { SecretsModule } from '#platform/secrets';
import { AppliedConnections } from './applying/applied-connections.js';
import { ConfigApplier } from './applying/applier.js';
import { AppliedFile, ReplicaFile } from './applying/entities.js';
import { FileRecords } from './applying/file-records.js';
import { ConfigWatcher } from './applying/watcher.js';
import { ConfigFileResolver } from './config-file.resolver.js';
import { ConfigExporter } from './exporting/exporter.js';
import { ConfigStatus } from './status.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([AppliedFile, ReplicaFile]),
    AlertingModule,
    AuthModule,
    ClustersModule,
    NotificationsModule,
    ReplicasModule,
    SecretsModule,
  ],
  providers: [
    AppliedConnections,
    ConfigApplier,
    ConfigExporter,
    ConfigFileResolver,
    ConfigStatus,
    ConfigWatcher,
    FileRecords,
  ],
})
export class ConfigFileModule {}
