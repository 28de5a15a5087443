import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Catalogue } from './catalogue/catalogue.js';
import { Absence, Shard, StoredComponent } from './catalogue/entities.js';
import { CpuFrame, MemoryFrame, NetworkFrame, StorageFrame } from './frames/frame.entity.js';
import { Partitions } from './frames/partitions.js';
import {
  CpuRepository,
  MemoryRepository,
  NetworkRepository,
  ResourceRepositories,
  StorageRepository,
} from './frames/resource-repositories.js';
import { HistoryStore } from './history-store.js';
import { HistoryReader } from './reading/history-reader.js';
import { Round } from './rounds/round.entity.js';
import { Rounds } from './rounds/rounds.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([CpuFrame, MemoryFrame, NetworkFrame, StorageFrame]),
    TypeOrmModule.forFeature([StoredComponent, Absence, Shard, Round]),
  ],
  providers: [
    CpuRepository,
    MemoryRepository,
    NetworkRepository,
    StorageRepository,
    ResourceRepositories,
    Partitions,
    Catalogue,
    Rounds,
    HistoryStore,
    HistoryReader,
  ],
  exports: [Catalogue, Rounds, HistoryStore, HistoryReader],
})
export class StorageModule {}
