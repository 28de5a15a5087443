import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Cluster } from '#core/clusters';
import {
  ObservesRounds,
  ObservesSpecs,
  type RoundObserver,
  type RoundObserverFactory,
  type RoundReport,
  type SpecObserver,
  type SpecReport,
} from '#core/collection';
import type { ClusterSpecs, ObjectListener } from '#core/inventory';
import { deleteInSteps, OwnsClusterData, type ClusterDataOwner } from '#core/storage';
import { ClusterRecorder } from './cluster-recorder.js';
import { ObjectStateEntity, READABLE_KINDS } from './object-state.entity.js';
import { StateChanges } from './state-changes.js';

/** Stores the states of every cluster's API objects, for as long as samples are kept. */
@Injectable()
@ObservesSpecs()
@ObservesRounds()
@OwnsClusterData()
export class StateRecorder implements SpecObserver, RoundObserverFactory, ClusterDataOwner {
  private readonly recorders = new WeakMap<ClusterSpecs, ClusterRecorder>();
  private readonly unreachable = new Set<number>();

  constructor(private readonly dataSource: DataSource) {}

  followSpecs(specs: ClusterSpecs): ObjectListener[] {
    const recorder = new ClusterRecorder();
    this.recorders.set(specs, recorder);
    return [recorder];
  }

  async observeSpecs(report: SpecReport): Promise<void> {
    await this.recorders.get(report.specs)?.store(report, this.unreachable.delete(report.clusterId));
  }

  observeRound({ id }: Cluster): Promise<RoundObserver> {
    return Promise.resolve({
      sample: () => undefined,
      finished: async (report) => {
        if (!report.specs) await this.markUnreachable(id, report);
      },
    });
  }

  eraseCluster(clusterId: number, signal: AbortSignal): Promise<void> {
    this.unreachable.delete(clusterId);
    return deleteInSteps(this.dataSource.getRepository(ObjectStateEntity), 'true', { clusterId }, signal);
  }

  expireWithSamples(clusterId: number, cutoff: Date, signal: AbortSignal): Promise<void> {
    const table = this.dataSource.getRepository(ObjectStateEntity);
    return deleteInSteps(table, 'ends_at <= :cutoff', { clusterId, cutoff }, signal);
  }

  private async markUnreachable(clusterId: number, { lease, slot }: RoundReport): Promise<void> {
    this.unreachable.add(clusterId);
    await this.dataSource.transaction(async (transaction) => {
      if (!(await lease.holds(transaction))) return;
      await new StateChanges(transaction, clusterId, slot.start).save(READABLE_KINDS, new Map([['', null]]));
    });
  }
}
