import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import pLimit from 'p-limit';
import type { Subscription } from 'rxjs';
import { ClusterClients, ClusterRegistry, type Cluster } from '#clusters';
import { Clock, Log, Settings } from '#config';
import { Processing } from '#processing';
import { Rounds, Upkeep, type Problem } from '#storage';
import { ClusterCollector, type CollectorServices } from './cluster-collector.js';
import { FinishedRounds } from './finished-rounds.js';
import { HistoryEraser } from './history-eraser.js';
import { Observers } from './observers.js';
import { ReadPool } from './read-pool.js';
import { Recovery } from './recovery.js';
import { Timing } from './timing.js';

const TICK_MS = 250;
/** Changes to the registry arrive as events; this makes up for one that met a database outage. */
const RESYNC_MS = 15_000;

/** Keeps a collector for each enabled cluster, and starts the rounds that are due. */
@Injectable()
export class Collector implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly collectors = new Map<number, ClusterCollector>();
  private readonly oneAtATime = pLimit(1);
  private readonly services: CollectorServices;
  private changes: Subscription | null = null;

  constructor(
    private readonly settings: Settings,
    private readonly processing: Processing,
    private readonly eraser: HistoryEraser,
    private readonly upkeep: Upkeep,
    registry: ClusterRegistry,
    clients: ClusterClients,
    rounds: Rounds,
    observers: Observers,
    recovery: Recovery,
    pool: ReadPool,
    finished: FinishedRounds,
    clock: Clock,
    log: Log,
  ) {
    this.services = { registry, clients, rounds, observers, recovery, pool, finished, clock, log };
  }

  onApplicationBootstrap(): void {
    this.changes = this.services.registry.changes.subscribe(() => void this.followRegistry());
    void this.followRegistry();
  }

  async onModuleDestroy(): Promise<void> {
    this.changes?.unsubscribe();
    this.changes = null;
    await this.oneAtATime(() => this.collectOnly([]));
    await this.upkeep.stop();
    await this.eraser.idle();
  }

  @Interval(TICK_MS)
  startDueRounds(): void {
    for (const collector of this.collectors.values()) collector.startIfDue();
  }

  @Interval(RESYNC_MS)
  async followRegistry(): Promise<void> {
    const { registry, recovery, log } = this.services;
    // One that has not begun yet will see every change made so far.
    if (this.oneAtATime.pendingCount > 0) return;
    try {
      await this.oneAtATime(async () => {
        if (!this.changes) return;
        // Read first, so that none of these still has a collector when its history is erased.
        const deleted = await registry.deletedIds();
        const clusters = await registry.list();
        await this.collectOnly(clusters.filter(({ enabled }) => enabled));
        this.startDueRounds();
        this.eraser.erase(deleted);
        await recovery.finishRoundsOf(clusters.filter(({ enabled }) => !enabled));
      });
    } catch (error) {
      log.warn({ err: error }, 'Cannot read the list of clusters');
    }
  }

  storageProblem(clusterId: number): Problem | null {
    return this.collectors.get(clusterId)?.storageProblem ?? null;
  }

  /** Resolves when the changes, rounds and erasures under way have ended. */
  async idle(): Promise<void> {
    await this.oneAtATime(() => undefined);
    await Promise.all([
      this.eraser.idle(),
      ...[...this.collectors.values()].map((collector) => collector.idle()),
    ]);
  }

  private async collectOnly(clusters: readonly Cluster[]): Promise<void> {
    const versions = new Map(clusters.map(({ id, connectionVersion }) => [id, connectionVersion]));
    const outdated = [...this.collectors.values()].filter(
      ({ cluster }) => versions.get(cluster.id) !== cluster.connectionVersion,
    );
    await Promise.all(outdated.map((collector) => collector.stop()));
    for (const { cluster } of outdated) this.collectors.delete(cluster.id);

    for (const cluster of clusters) {
      const collector = this.collectors.get(cluster.id);
      if (collector) {
        collector.cluster = cluster;
      } else {
        const timing = new Timing(this.settings.intervalMs, cluster.id);
        const processor = this.processing.createProcessor();
        this.collectors.set(cluster.id, new ClusterCollector(cluster, timing, processor, this.services));
      }
    }
  }
}
