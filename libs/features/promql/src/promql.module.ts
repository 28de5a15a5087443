import { Module } from '@nestjs/common';
import { Streamer } from '#features/export';
import { PromqlController } from './http/promql.controller.js';
import { ObjectStatesModule } from './series/objects/object-states.module.js';

@Module({ imports: [ObjectStatesModule], controllers: [PromqlController], providers: [Streamer] })
export class PromqlModule {}
