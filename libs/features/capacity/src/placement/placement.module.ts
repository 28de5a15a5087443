import { Module } from '@nestjs/common';
import { ClustersModule } from '#core/clusters';
import { LiveModule } from '#core/live';
import { Placements } from './placements.js';

@Module({ imports: [ClustersModule, LiveModule], providers: [Placements], exports: [Placements] })
export class PlacementModule {}
