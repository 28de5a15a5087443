import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#core/clusters';
import { QueryModule } from '#core/query';
import { StorageModule } from '#core/storage';
import { RecommendationsModule } from '#features/recommendations';
import { UsageModule } from '#features/usage';
import { ClusterChooser } from './cluster-chooser.js';
import { CsvController } from './csv/csv.controller.js';
import { LabelColumns } from './csv/label-columns.js';
import { MetricsTable } from './csv/metrics-table.js';
import { ReportTables } from './csv/report-tables.js';
import { Backlog } from './remote-write/backlog.js';
import { RemoteWriteCursor } from './remote-write/cursor.entity.js';
import { Cursors } from './remote-write/cursors.js';
import { RemoteWriteGauges } from './remote-write/remote-write-gauges.js';
import { RemoteWriter } from './remote-write/remote-writer.js';
import { RemoteWriteResolver } from './remote-write/status.resolver.js';
import { StepPlanner } from './remote-write/step-planner.js';
import { StepSender } from './remote-write/step-sender.js';
import { ScrapeController } from './scrape/scrape.controller.js';
import { ScrapeRenderer } from './scrape/scrape-renderer.js';
import { MeasurementReader } from './series/measurement-reader.js';
import { Streamer } from './streamer.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([RemoteWriteCursor]),
    RecommendationsModule,
    UsageModule,
    ClustersModule,
    QueryModule,
    StorageModule,
  ],
  controllers: [CsvController, ScrapeController],
  providers: [
    ClusterChooser,
    Backlog,
    Cursors,
    LabelColumns,
    MeasurementReader,
    MetricsTable,
    RemoteWriteGauges,
    RemoteWriter,
    RemoteWriteResolver,
    ReportTables,
    ScrapeRenderer,
    StepPlanner,
    StepSender,
    Streamer,
  ],
})
export class ExportModule {}
