import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { ContainerTemplate, QuotaScope } from '#core/inventory';
import { ComponentColumns } from '#core/storage';
import { Distributed } from '#platform/database';
import type { ContainerChange } from '../rollouts/changes.js';

/**
 * A workload's pod template as last seen. It is kept after the workload is deleted, in case the workload is recreated
 * with changes.
 */
@Entity('workload_spec')
@Distributed()
export class WorkloadSpec {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  /** The workload's key in the `component` table. */
  @PrimaryColumn({ type: 'text', collation: 'C' })
  key!: string;

  @Column('jsonb')
  containers!: ContainerTemplate[];

  @Column('jsonb', { name: 'quota_scope', nullable: true })
  quotaScope!: QuotaScope | null;

  @Column('timestamptz', { name: 'changed_at' })
  changedAt!: Date;

  /** Whether the workload was deleted. This is tracked only for CronJobs. */
  @Column('boolean', { default: false })
  deleted!: boolean;
}

/** One change to a workload's pod template, or several if the hourly caps were reached. */
@Entity('rollout')
@Distributed()
@Index('rollout_workload', ['clusterId', 'namespace', 'workload', 'at'])
@Index('rollout_at', ['clusterId', 'at'])
@Index('rollout_last_at', ['clusterId', 'lastAt'])
export class RolloutEntity extends ComponentColumns {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  /** Comes from the sequence `rollout_id`. */
  @PrimaryColumn('bigint')
  id!: number;

  @Column('timestamptz')
  at!: Date;

  @Column('timestamptz', { name: 'last_at' })
  lastAt!: Date;

  @Column('integer', { default: 1 })
  count!: number;

  /** The images, requests and limits that changed. */
  @Column('jsonb')
  changes!: ContainerChange[];

  /** The names of the other fields that changed. Their values may be secrets, and are never stored. */
  @Column('jsonb', { name: 'other_fields', default: [] })
  otherFields!: string[];
}
