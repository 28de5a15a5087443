import { Module } from '@nestjs/common';
import { Placements } from './placements.js';

@Module({ providers: [Placements], exports: [Placements] })
export class PlacementModule {}
