import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { deleteInSteps, OwnsClusterData, type ClusterDataOwner } from '#core/storage';
import { RolloutEntity, WorkloadSpec } from '../specs/entities.js';
import { ChangeEntity, StateEntity } from './entities.js';

const isAbsentFrom = (table: string, key: string): string =>
  `NOT EXISTS (SELECT FROM ${table} WHERE cluster_id = :clusterId AND key = ${key})`;

/** Under an operator, the history belongs to the controller's owner. */
const WORKLOAD_OF_STATE = `coalesce(timeline_state.state ->> 'ownerKey', timeline_state.key)`;

/** Rollouts are kept as long as rollups, and the other changes as long as samples. */
@Injectable()
@OwnsClusterData()
export class TimelineRetention implements ClusterDataOwner {
  constructor(private readonly dataSource: DataSource) {}

  async expireWithSamples(clusterId: number, cutoff: Date, signal: AbortSignal): Promise<void> {
    const rows = this.dataSource.getRepository(ChangeEntity);
    await deleteInSteps(rows, 'last_at < :cutoff', { clusterId, cutoff }, signal);
  }

  async expireWithRollups(clusterId: number, cutoff: Date, signal: AbortSignal): Promise<void> {
    const parameters = { clusterId, cutoff, cutoffMs: cutoff.getTime() };
    const remove = (entity: new () => object, condition: string): Promise<void> =>
      deleteInSteps(this.dataSource.getRepository(entity), condition, parameters, signal);
    await remove(RolloutEntity, 'last_at < :cutoff');
    await remove(
      StateEntity,
      `key LIKE 'workload/%' AND CAST(state ->> 'at' AS bigint) < :cutoffMs
       AND ${isAbsentFrom('component', WORKLOAD_OF_STATE)}`,
    );
    await remove(
      WorkloadSpec,
      `changed_at < :cutoff AND ${isAbsentFrom('component', 'workload_spec.key')}
       AND ${isAbsentFrom('timeline_state', 'workload_spec.key')}`,
    );
  }

  async eraseCluster(clusterId: number, signal: AbortSignal): Promise<void> {
    for (const entity of [RolloutEntity, WorkloadSpec, ChangeEntity, StateEntity])
      await deleteInSteps(this.dataSource.getRepository(entity), 'true', { clusterId }, signal);
  }
}
