import { Module } from '@nestjs/common';
import { ClustersModule } from '#clusters';
import { StorageModule } from '#storage';
import { ClusterHistoryResolver, ComponentResolver, SeriesResolver } from './history.resolvers.js';
import { FillForecast } from './history/fill-forecast.js';
import { Histories } from './history/histories.js';
import { WindowPlanner } from './history/window-planner.js';

@Module({
  imports: [ClustersModule, StorageModule],
  providers: [
    FillForecast,
    Histories,
    WindowPlanner,
    ClusterHistoryResolver,
    ComponentResolver,
    SeriesResolver,
  ],
  exports: [FillForecast, Histories],
})
export class QueryModule {}
