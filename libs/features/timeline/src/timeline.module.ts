import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#core/clusters';
import { QueryModule } from '#core/query';
import { StorageModule } from '#core/storage';
import { SecretsModule } from '#platform/secrets';
import { ChangeRecorder } from './recording/change-recorder.js';
import { ComparisonResolver } from './rollouts/comparison.resolver.js';
import { RolloutsResolver } from './rollouts/rollouts.resolver.js';
import { RolloutEntity, WorkloadSpec } from './specs/entities.js';
import { ChangeReader } from './storage/change-reader.js';
import { ChangeEntity, StateEntity } from './storage/entities.js';
import { TimelineRetention } from './storage/timeline-retention.js';
import { Timeline } from './timeline.js';
import { ClusterTimelineResolver, ComponentTimelineResolver } from './timeline.resolvers.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([WorkloadSpec, RolloutEntity, ChangeEntity, StateEntity]),
    ClustersModule,
    QueryModule,
    SecretsModule,
    StorageModule,
  ],
  providers: [
    ChangeReader,
    ChangeRecorder,
    ClusterTimelineResolver,
    ComparisonResolver,
    ComponentTimelineResolver,
    RolloutsResolver,
    Timeline,
    TimelineRetention,
  ],
  exports: [TypeOrmModule, Timeline],
})
export class TimelineModule {}
