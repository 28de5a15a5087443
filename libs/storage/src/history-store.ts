import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Catalogue } from './catalogue/catalogue.js';
import { Partitions } from './frames/partitions.js';
import { ResourceRepositories } from './frames/resource-repositories.js';
import { HistoryWriter } from './history-writer.js';
import { Rounds, type Claim } from './rounds/rounds.js';
import type { Slot } from './rounds/slot.js';

const SHARDS_PER_DELETE = 100;

/** The way in for collection. */
@Injectable()
export class HistoryStore {
  constructor(
    private readonly dataSource: DataSource,
    private readonly catalogue: Catalogue,
    private readonly repositories: ResourceRepositories,
    private readonly partitions: Partitions,
    private readonly rounds: Rounds,
  ) {}

  openWriter(clusterId: number): Promise<HistoryWriter> {
    const { dataSource, catalogue, repositories, rounds } = this;
    return HistoryWriter.open({ dataSource, catalogue, repositories, rounds }, clusterId);
  }

  /** Returns false if the slot has been collected already. */
  async beginRound(clusterId: number, slot: Slot, claim: Claim): Promise<boolean> {
    await this.partitions.ensure(slot.start);
    return this.rounds.claim(clusterId, slot, claim);
  }

  /** Removes a cluster's history in small steps. It can be stopped, and begun again, between any two. */
  async erase(clusterId: number, signal: AbortSignal): Promise<void> {
    const shards = [...(await this.catalogue.lastSlots(clusterId)).keys()];
    for (let hour; (hour = await this.rounds.oldestHour(clusterId));) {
      for (let start = 0; start < shards.length; start += SHARDS_PER_DELETE) {
        signal.throwIfAborted();
        const some = shards.slice(start, start + SHARDS_PER_DELETE);
        for (const repository of this.repositories.all) await repository.remove(clusterId, hour, some);
      }
      await this.rounds.removeBefore(clusterId, hour.end);
    }
    while (await this.catalogue.removeSome(clusterId)) signal.throwIfAborted();
  }
}
