import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#clusters';
import { CollectionModule } from '#collection';
import { IncidentsModule } from '#incidents';
import { QueryModule } from '#query';
import { StorageModule } from '#storage';
import { Adviser } from './recommendations/adviser.js';
import { EvidenceReader } from './recommendations/evidence-reader.js';
import { PodFinder } from './recommendations/pod-finder.js';
import { PolicyReader } from './recommendations/policy-reader.js';
import { RecommendationsResolver } from './recommendations/recommendations.resolver.js';
import { SettingsReader } from './recommendations/settings-reader.js';
import { WorkloadRecommendationsResolver } from './recommendations/workload-recommendations.resolver.js';
import { RolloutsResolver } from './rollouts/rollouts.resolver.js';
import {
  Autoscaling,
  ClusterPolicy,
  NamespacePolicy,
  RolloutEntity,
  WorkloadSpec,
} from './specs/entities.js';
import { PolicyRecorder } from './specs/policy-recorder.js';
import { SpecRecorder } from './specs/spec-recorder.js';
import { EarlyShares } from './usage/early-shares.js';
import { FigureReader } from './usage/figure-reader.js';
import { ShareReader } from './usage/share-reader.js';
import { UsageReporter } from './usage/usage-reporter.js';
import { UsageResolver } from './usage/usage.resolver.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([WorkloadSpec, RolloutEntity, Autoscaling, NamespacePolicy, ClusterPolicy]),
    ClustersModule,
    CollectionModule,
    IncidentsModule,
    QueryModule,
    StorageModule,
  ],
  providers: [
    Adviser,
    EvidenceReader,
    PodFinder,
    PolicyReader,
    SettingsReader,
    RecommendationsResolver,
    WorkloadRecommendationsResolver,
    RolloutsResolver,
    ShareReader,
    FigureReader,
    EarlyShares,
    PolicyRecorder,
    SpecRecorder,
    UsageReporter,
    UsageResolver,
  ],
  exports: [Adviser, UsageReporter],
})
export class AdviceModule {}
