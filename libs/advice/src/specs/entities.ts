import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { Autoscaled, ContainerTemplate } from '#collection';
import type { Labels } from '#processing';
import { SubjectColumns } from '#storage';
import type { Change } from '../rollouts/changes.js';

/** A workload's pod template as last seen. It outlasts the workload, for usage reports. */
@Entity('workload_spec')
export class WorkloadSpec {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  /** The workload's, as in the catalogue. */
  @PrimaryColumn({ type: 'text', collation: 'C' })
  key!: string;

  @Column('jsonb')
  containers!: ContainerTemplate[];

  @Column('jsonb', { name: 'pod_labels' })
  podLabels!: Labels;

  @Column('timestamptz', { name: 'changed_at' })
  changedAt!: Date;

  /** Kept for CronJobs only. */
  @Column('boolean', { default: false })
  deleted!: boolean;
}

@Entity('rollout')
@Index('rollout_workload', ['clusterId', 'namespace', 'workload', 'at'])
@Index('rollout_at', ['clusterId', 'at'])
export class RolloutEntity extends SubjectColumns {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  /** From the sequence rollout_id. */
  @PrimaryColumn('bigint')
  id!: number;

  @Column('timestamptz')
  at!: Date;

  @Column('jsonb')
  changes!: Change[];
}

/** What a cluster's HorizontalPodAutoscalers scale on, as last seen. It has no row until they have been listed. */
@Entity('autoscaling')
export class Autoscaling {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  @Column('jsonb')
  targets!: Autoscaled[];
}
