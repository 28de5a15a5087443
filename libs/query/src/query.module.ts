import { Module } from '@nestjs/common';
import { ClustersModule } from '#clusters';
import { StorageModule } from '#storage';
import { ClusterHistoryResolver, ComponentResolver, SeriesResolver } from './history.resolvers.js';
import { Histories } from './history/histories.js';
import { WindowPlanner } from './history/window-planner.js';

@Module({
  imports: [ClustersModule, StorageModule],
  providers: [Histories, WindowPlanner, ClusterHistoryResolver, ComponentResolver, SeriesResolver],
  exports: [Histories],
})
export class QueryModule {}
