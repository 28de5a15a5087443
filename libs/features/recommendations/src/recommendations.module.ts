import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#core/clusters';
import { CollectionModule } from '#core/collection';
import { QueryModule } from '#core/query';
import { StorageModule } from '#core/storage';
import { IncidentsModule } from '#features/incidents';
import { PricesModule } from '#features/prices';
import { TimelineModule } from '#features/timeline';
import { Recommender } from './recommender.js';
import { EvidenceReader } from './evidence/evidence-reader.js';
import { EvidenceVersion } from './evidence/evidence-version.js';
import { PodFinder } from './evidence/pod-finder.js';
import { Autoscaling, ClusterPolicy, NamespacePolicy } from './policies/entities.js';
import { PolicyReader } from './policies/policy-reader.js';
import { PolicyRecorder } from './policies/policy-recorder.js';
import { RecommendationsResolver } from './recommendations.resolver.js';
import { SettingsReader } from './evidence/settings-reader.js';
import { ThrottlingReader } from './evidence/throttling-reader.js';
import { WorkloadRecommendationsResolver } from './workload-recommendations.resolver.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([Autoscaling, NamespacePolicy, ClusterPolicy]),
    ClustersModule,
    CollectionModule,
    IncidentsModule,
    PricesModule,
    QueryModule,
    StorageModule,
    TimelineModule,
  ],
  providers: [
    Recommender,
    EvidenceReader,
    EvidenceVersion,
    PodFinder,
    PolicyReader,
    PolicyRecorder,
    SettingsReader,
    ThrottlingReader,
    RecommendationsResolver,
    WorkloadRecommendationsResolver,
  ],
  exports: [Recommender],
})
export class RecommendationsModule {}
