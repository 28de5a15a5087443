import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { gpu } from '#core/processing';
import { Catalog } from './catalog/catalog.js';
import { LiveComponents } from './catalog/live-components.js';
import { Scanner } from './reading/scanner.js';
import { Calendar } from './rounds/calendar.js';
import { Rounds } from './rounds/rounds.js';
import { Partitions } from './tables/partitions.js';
import { ResourceRepositories } from './tables/resource-repositories.js';
import { HistoryWriter, type Fence } from './writing/history-writer.js';
import { WriteActivity } from './writing/write-activity.js';

/** Opens the writers through which collection stores its rounds. */
@Injectable()
export class HistoryStore {
  constructor(
    private readonly catalog: Catalog,
    readonly dataSource: DataSource,
    readonly repositories: ResourceRepositories,
    readonly partitions: Partitions,
    readonly rounds: Rounds,
    readonly calendar: Calendar,
    readonly scanner: Scanner,
    readonly activity: WriteActivity,
  ) {}

  /** A cluster must have only one writer at a time. The fence enforces that in each transaction. */
  async openWriter(clusterId: number, fence: Fence): Promise<HistoryWriter> {
    const live = await LiveComponents.load(this.catalog, clusterId);
    const gpus = { seen: await this.repositories.of(gpu).hasHistory(clusterId) };
    return new HistoryWriter(this, clusterId, fence, live, gpus);
  }
}
