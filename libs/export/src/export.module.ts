import { Module } from '@nestjs/common';
import { AdviceModule } from '#advice';
import { ClustersModule } from '#clusters';
import { QueryModule } from '#query';
import { StorageModule } from '#storage';
import { ClusterChooser } from './cluster-chooser.js';
import { CsvController } from './csv/csv.controller.js';
import { MetricsTable } from './csv/metrics-table.js';
import { ReportTables } from './csv/report-tables.js';
import { Streamer } from './streamer.js';

@Module({
  imports: [AdviceModule, ClustersModule, QueryModule, StorageModule],
  controllers: [CsvController],
  providers: [ClusterChooser, MetricsTable, ReportTables, Streamer],
})
export class ExportModule {}
