import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Catalog } from './catalog/catalog.js';
import { ContainerGroups } from './catalog/container-groups.js';
import { Absence, PastLabelsEntity, Shard, ComponentEntity } from './catalog/entities.js';
import { LabelHistory } from './catalog/label-history.js';
import { NameSearch } from './catalog/name-search.js';
import { HistoryCache } from './history-cache.js';
import { HistoryStore } from './history-store.js';
import { PartReader } from './reading/part-reader.js';
import { ColumnReader } from './reading/column-reader.js';
import { ExcerptReader } from './reading/excerpt-reader.js';
import { PopulationReader } from './reading/population-reader.js';
import { PartialRollups } from './reading/partial-rollups.js';
import { PercentileReader } from './reading/percentile-reader.js';
import { PieceReader } from './reading/piece-reader.js';
import { Ranker } from './reading/ranker.js';
import { ReadingsReader } from './reading/readings-reader.js';
import { RestartCountReader } from './reading/restart-count-reader.js';
import { RoundReader } from './reading/round-reader.js';
import { SampleReader } from './reading/sample-reader.js';
import { Scanner } from './reading/scanner.js';
import { SeriesReader } from './reading/series-reader.js';
import { SumReader } from './reading/sum-reader.js';
import { TotalReader } from './reading/total-reader.js';
import { Day, Hour } from './rounds/calendar.entities.js';
import { Calendar } from './rounds/calendar.js';
import { Round } from './rounds/round.entity.js';
import { Rounds } from './rounds/rounds.js';
import { resourceEntities } from './tables/entities.js';
import { Partitions } from './tables/partitions.js';
import {
  CpuRepository,
  GpuRepository,
  MemoryRepository,
  NetworkRepository,
  ResourceRepositories,
  StatusRepository,
  StorageRepository,
} from './tables/resource-repositories.js';
import { ClockSkew } from './maintenance/clock-skew.js';
import { ConfirmedTime } from './maintenance/confirmed-time.js';
import { FutureRounds } from './maintenance/future-rounds.js';
import { Retention } from './maintenance/retention.js';
import { RollupRebuilder } from './maintenance/rollup-rebuilder.js';
import { Sealer } from './maintenance/sealer.js';
import { SealingGauges } from './maintenance/sealing-gauges.js';
import { Maintenance } from './maintenance/maintenance.js';
import { WriteActivity } from './writing/write-activity.js';

const repositories = [
  CpuRepository,
  MemoryRepository,
  NetworkRepository,
  StorageRepository,
  GpuRepository,
  StatusRepository,
  ResourceRepositories,
];
const exported = [
  Retention,
  ContainerGroups,
  Catalog,
  LabelHistory,
  NameSearch,
  Calendar,
  Rounds,
  HistoryCache,
  HistoryStore,
  SeriesReader,
  Ranker,
  PopulationReader,
  RoundReader,
  RestartCountReader,
  SampleReader,
  ColumnReader,
  SumReader,
  TotalReader,
  PartReader,
  PercentileReader,
  ReadingsReader,
  Maintenance,
  ClockSkew,
  ConfirmedTime,
  FutureRounds,
];

@Module({
  imports: [
    DiscoveryModule,
    TypeOrmModule.forFeature([
      ...resourceEntities,
      ComponentEntity,
      Absence,
      PastLabelsEntity,
      Shard,
      Round,
      Hour,
      Day,
    ]),
  ],
  providers: [
    ...repositories,
    Partitions,
    Scanner,
    PartialRollups,
    PieceReader,
    ExcerptReader,
    RollupRebuilder,
    Sealer,
    SealingGauges,
    WriteActivity,
    ...exported,
  ],
  exports: exported,
})
export class StorageModule {}
