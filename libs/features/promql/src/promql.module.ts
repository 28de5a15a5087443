import { Module } from '@nestjs/common';
import { ObjectStatesModule } from './series/objects/object-states.module.js';

@Module({ imports: [ObjectStatesModule] })
export class PromqlModule {}
