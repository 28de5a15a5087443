import { Module } from '@nestjs/common';
import { QueryModule } from '#core/query';
import { StorageModule } from '#core/storage';
import { GroupsModule } from '#features/groups';
import { PricesModule } from '#features/prices';
import { RecommendationsModule } from '#features/recommendations';
import { ClusterPoolsResolver, NodePoolResolver, NodesPoolResolver } from './capacity.resolvers.js';
import { PlacementModule } from './placement/placement.module.js';
import { PoolCosts } from './pool-costs.js';
import { PoolFinder } from './pool-finder.js';
import { PoolHistories } from './pool-histories.js';
import { PoolPlacements } from './pool-placements.js';
import { RecommendedRequests } from './recommended-requests.js';

@Module({
  imports: [GroupsModule, PlacementModule, PricesModule, QueryModule, RecommendationsModule, StorageModule],
  providers: [
    PoolCosts,
    PoolFinder,
    PoolHistories,
    PoolPlacements,
    RecommendedRequests,
    ClusterPoolsResolver,
    NodePoolResolver,
    NodesPoolResolver,
  ],
})
export class CapacityModule {}
