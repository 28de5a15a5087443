import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import pLimit from 'p-limit';
import { filter, merge, type Subscription } from 'rxjs';
import { Relays, type Cluster } from '#core/clusters';
import { Maintenance, type RoundProblem } from '#core/storage';
import { Settings } from '#platform/config';
import { Membership } from '#platform/replicas';
import type { RoundCounts } from '../health/round-counts.js';
import { Leases, type HeldLease } from '../leases/leases.js';
import { RoundServices } from '../rounds/round-services.js';
import { Timing } from '../timing.js';
import { ClusterScheduler } from './cluster-scheduler.js';
import { HistoryEraser } from './history-eraser.js';

const TICK_MS = 250;
/** Changes to the registry and the leases arrive as events. A periodic resync makes up for any that are missed. */
const RESYNC_MS = 15_000;

type HeldCluster = HeldLease & { cluster: Cluster };

/** Keeps a scheduler for each enabled cluster whose lease this replica holds, and starts the rounds that are due. */
@Injectable()
export class Collector implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly schedulers = new Map<number, ClusterScheduler>();
  private readonly handovers = new Map<number, Promise<void>>();
  private readonly oneAtATime = pLimit(1);
  private changes: Subscription | null = null;

  constructor(
    private readonly settings: Settings,
    private readonly eraser: HistoryEraser,
    private readonly maintenance: Maintenance,
    private readonly leases: Leases,
    private readonly membership: Membership,
    private readonly relays: Relays,
    private readonly services: RoundServices,
  ) {}

  onApplicationBootstrap(): void {
    const { registry, broadcast } = this.services;
    this.changes = merge(
      registry.changes,
      broadcast.of('leases-changed'),
      this.membership.heartbeats.pipe(filter((members) => !this.leases.isSettledFor(members))),
    ).subscribe(() => void this.followRegistry());
    void this.followRegistry();
  }

  async onModuleDestroy(): Promise<void> {
    this.changes?.unsubscribe();
    this.changes = null;
    await this.oneAtATime(() => this.collectOnly([]));
    await Promise.all(this.handovers.values());
    await this.maintenance.stop();
    await this.eraser.idle();
  }

  @Interval(TICK_MS)
  startDueRounds(): void {
    for (const [id, scheduler] of this.schedulers) if (!this.handovers.has(id)) scheduler.startIfDue();
  }

  @Interval(RESYNC_MS)
  async followRegistry(): Promise<void> {
    // A reconciliation that is still queued will see every change made so far.
    if (this.oneAtATime.pendingCount > 0) return;
    await this.oneAtATime(() => this.changes && this.reconcile()).catch((error: unknown) =>
      this.services.log.warn({ err: error }, 'Cannot read the clusters, or take their leases'),
    );
  }

  isCollecting(clusterId: number): boolean {
    return this.schedulers.has(clusterId);
  }

  /** The round counts of the clusters that this replica collects, by cluster name. */
  roundCounts(): Map<string, RoundCounts> {
    return new Map([...this.schedulers.values()].map(({ cluster, health }) => [cluster.name, health.counts]));
  }

  storageProblem(clusterId: number): RoundProblem | null {
    return this.schedulers.get(clusterId)?.storageProblem ?? null;
  }

  /** Resolves when every change received so far has been reconciled. */
  async settled(): Promise<void> {
    await this.oneAtATime(() => undefined);
  }

  /** Resolves when the changes, rounds, handovers and erasures in progress have ended. */
  async idle(): Promise<void> {
    await this.settled();
    await Promise.all([
      this.eraser.idle(),
      ...this.handovers.values(),
      ...[...this.schedulers.values()].map((scheduler) => scheduler.idle()),
    ]);
  }

  /** The replica that holds a cluster's lease collects it, finishes its rounds if it is paused, or erases it if it is deleted. */
  private async reconcile(): Promise<void> {
    const { registry, recovery } = this.services;
    // Deleted ids are read before the list, so that none of them still has a scheduler when its history is erased.
    const deleted = await registry.deletedIds();
    const clusters = await registry.list();
    const connected = clusters.some(({ hasRelayToken }) => hasRelayToken)
      ? await this.relays.replicasByCluster()
      : null;
    const holdings = await this.leases.settle([
      ...deleted.map((clusterId) => ({ clusterId, collected: false, nodes: null })),
      ...clusters.map(({ id, enabled }) => ({
        clusterId: id,
        collected: enabled,
        nodes: this.schedulers.get(id)?.nodesExpected ?? null,
        connectedTo: connected?.get(id),
      })),
    ]);
    const held = clusters.flatMap((cluster) => {
      const holding = holdings.get(cluster.id);
      return holding ? { ...holding, cluster } : [];
    });
    const enabled = held.filter(({ cluster }) => cluster.enabled && !cluster.awaitsRelay);
    for (const holding of enabled) this.handOverIfDue(holding);
    await this.collectOnly(enabled);
    this.startDueRounds();
    this.eraser.erase(deleted.filter((id) => holdings.has(id)));
    await recovery.finishRoundsOf(held.filter(({ cluster }) => !cluster.enabled));
  }

  /** Starts and stops schedulers, so that exactly these clusters are collected. */
  private async collectOnly(held: readonly HeldCluster[]): Promise<void> {
    const wanted = new Map(held.map((holding) => [holding.cluster.id, holding]));
    const outdated = [...this.schedulers.values()].filter((scheduler) => {
      const now = wanted.get(scheduler.cluster.id);
      return !now || !scheduler.canContinueWith(now.cluster, now.lease);
    });
    await Promise.all(outdated.map((scheduler) => scheduler.stop()));
    for (const { cluster } of outdated) this.schedulers.delete(cluster.id);

    for (const { cluster, lease } of held) {
      const scheduler = this.schedulers.get(cluster.id);
      if (scheduler) {
        scheduler.cluster = cluster;
      } else if (!this.handovers.has(cluster.id)) {
        const timing = new Timing(this.settings.intervalMs, cluster.id);
        this.schedulers.set(
          cluster.id,
          new ClusterScheduler(cluster, lease, timing, this.leases, this.services),
        );
      }
    }
  }

  /** Lets a round in progress end first, so that the handover leaves no gap. */
  private handOverIfDue({ cluster, lease, successor }: HeldCluster): void {
    if (successor === null || this.handovers.has(cluster.id)) return;
    const { log } = this.services;
    const handOver = async (): Promise<void> => {
      await this.schedulers.get(cluster.id)?.betweenRounds;
      // This is queued, because a reconciliation that read the leases before the handover would restart collection.
      await this.oneAtATime(async () => {
        await this.schedulers.get(cluster.id)?.stop();
        this.schedulers.delete(cluster.id);
        await this.leases.handOver(lease, successor);
      });
      log.info({ cluster: cluster.name, to: successor }, 'Handed a cluster to another replica');
    };
    this.handovers.set(
      cluster.id,
      handOver()
        .catch((error: unknown) =>
          log.warn({ cluster: cluster.name, err: error }, 'Could not hand over a cluster'),
        )
        .finally(() => this.handovers.delete(cluster.id)),
    );
  }
}
