import { Module } from '@nestjs/common';
import { ClustersModule } from '#core/clusters';
import { QueryModule } from '#core/query';
import { logProviders } from './logs/providers.js';
import { LiveLimits } from './reading/limits.js';
import { LiveClusters } from './reading/live-clusters.js';
import { ReplyCache } from './reading/reply-cache.js';
import { PvcResolver } from './resolvers/pvc.resolver.js';
import { ClusterLiveResolver } from './resolvers/cluster.resolver.js';
import { ComponentLiveResolver } from './resolvers/component.resolver.js';
import { EventResolver } from './resolvers/event.resolver.js';
import { NamespaceResolver } from './resolvers/namespace.resolver.js';
import { ClusterNodeResolver } from './resolvers/node.resolver.js';
import { ContainerResolver, PodResolver } from './resolvers/pod.resolver.js';
import { ServiceResolver } from './resolvers/service.resolver.js';
import { WorkloadResolver } from './resolvers/workload.resolver.js';
import { PodWatches } from './watching/pod-watches.js';

@Module({
  imports: [ClustersModule, QueryModule],
  providers: [
    LiveClusters,
    LiveLimits,
    PodWatches,
    ReplyCache,
    PvcResolver,
    ClusterLiveResolver,
    ClusterNodeResolver,
    ComponentLiveResolver,
    ContainerResolver,
    EventResolver,
    NamespaceResolver,
    PodResolver,
    ServiceResolver,
    WorkloadResolver,
    ...logProviders,
  ],
  exports: [PodWatches],
})
export class LiveModule {}
