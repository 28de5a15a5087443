import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { DataSource } from 'typeorm';
import type { Cluster } from '#core/clusters';
import type { ClusterSpecs, ClusterState, Inventory } from '#core/inventory';
import type { Slot } from '#core/storage';
import { Log } from '#platform/config';
import {
  ObservesObjects,
  ObservesRounds,
  ObservesSpecs,
  type GuardedWrite,
  type ObjectObserver,
  type ObservedCluster,
  type RoundObserver,
} from './observer-types.js';

/** Calls the providers that observe collection. Observers of the same kind must not depend on each other's order. */
@Injectable()
export class Observers {
  constructor(
    private readonly discovery: DiscoveryService,
    private readonly dataSource: DataSource,
    private readonly log: Log,
  ) {}

  createObjectObservers(observed: ObservedCluster): ObjectObserver[] {
    return ObservesObjects.providers(this.discovery).map((factory) => factory.observeObjects(observed));
  }

  /** Lets the observers of specs listen to a new inventory. */
  followSpecs(inventory: Inventory): void {
    for (const observer of ObservesSpecs.providers(this.discovery))
      inventory.subscribe(observer.followSpecs?.(inventory.specs, () => inventory.now()) ?? []);
  }

  /**
   * Combines the observers of a live round into one that never throws. An observer that throws misses the rest of the
   * round.
   */
  async beginRound(cluster: Cluster, state: ClusterState | null): Promise<RoundObserver> {
    const logFailure = (error: unknown): void =>
      this.log.error({ cluster: cluster.name, err: error }, 'An observer of a round failed');
    const observers = new Set<RoundObserver>();
    for (const factory of ObservesRounds.providers(this.discovery))
      await factory.observeRound(cluster, state).then((observer) => observers.add(observer), logFailure);
    return {
      sample(sample) {
        for (const observer of observers) {
          try {
            observer.sample(sample);
          } catch (error) {
            observers.delete(observer);
            logFailure(error);
          }
        }
      },
      finished: async (report) => {
        // Round observers go first, so that alerts do not wait while a large cluster's specs are stored.
        for (const observer of observers) await observer.finished(report).catch(logFailure);
        const { lease, slot, specs } = report;
        if (!specs) return;
        const write: GuardedWrite = (work) =>
          this.dataSource.transaction(async (transaction) => {
            if (await lease.holds(transaction)) await work(transaction);
          });
        for (const observer of ObservesSpecs.providers(this.discovery))
          await observer.observeSpecs({ clusterId: cluster.id, slot, specs, write }).catch(logFailure);
      },
    };
  }

  /** Rejects if an observer fails. There is no lease to check, because only a paused cluster is backfilled. */
  async reportBackfilledSpecs(clusterId: number, slot: Slot, specs: ClusterSpecs): Promise<void> {
    const write: GuardedWrite = async (work) => {
      await this.dataSource.transaction(work);
    };
    for (const observer of ObservesSpecs.providers(this.discovery))
      await observer.observeSpecs({ clusterId, slot, specs, write });
  }
}
