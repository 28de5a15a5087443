import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { StorageModule } from '#core/storage';
import { ObjectHistory } from './object-history.js';
import { ObjectStateEntity } from './storage/object-state.entity.js';
import { StateRecorder } from './storage/state-recorder.js';

@Module({
  imports: [TypeOrmModule.forFeature([ObjectStateEntity]), StorageModule],
  providers: [ObjectHistory, StateRecorder],
  exports: [ObjectHistory],
})
export class ObjectStatesModule {}
