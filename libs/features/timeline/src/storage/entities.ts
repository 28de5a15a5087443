import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { ComponentColumns } from '#core/storage';
import { Distributed } from '#platform/database';
import type { ChangeKind } from '../change-kind.js';
import type { ContainerChange } from '../rollouts/changes.js';

/** What only some kinds of change have. */
export interface ChangeDetails {
  /** The object's kind, if it does not follow from the component. */
  objectKind?: string;
  reason?: string;
  replicasBefore?: number;
  replicasAfter?: number;
  autoscaler?: string;
  fields?: string[];
  containerChanges?: ContainerChange[];
}

/** One of the pods that an entry stands for. */
export interface MergedPod {
  name: string;
  uid: string;
  node: string | null;
  /** When it first and last happened to this pod, in ms since the epoch. */
  at: number;
  lastAt: number;
}

/** An entry of the timeline, other than a rollout or an incident, which have tables of their own. */
@Entity('timeline_change')
@Distributed()
@Index('timeline_change_at', ['clusterId', 'at'])
@Index('timeline_change_last_at', ['clusterId', 'lastAt'])
export class ChangeEntity extends ComponentColumns {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  /** Comes from the sequence `timeline_change_id`. */
  @PrimaryColumn('bigint')
  id!: number;

  @Column({ type: 'text', collation: 'C' })
  kind!: ChangeKind;

  /** When it first happened. This never changes, because pages are sorted by it. */
  @Column('timestamptz')
  at!: Date;

  @Column('timestamptz', { name: 'last_at' })
  lastAt!: Date;

  @Column('integer')
  count!: number;

  @Column('text')
  summary!: string;

  @Column('jsonb')
  details!: ChangeDetails;

  /** The key of its workload, or else its own. */
  @Column({ type: 'text', name: 'group_key', collation: 'C' })
  groupKey!: string;

  /** Changes with the same kind, group and topic are repeats. A change without a topic is never a repeat. */
  @Column({ type: 'text', collation: 'C', nullable: true })
  topic!: string | null;

  /** The pods that it happened to, so that it is found by pod and by node. */
  @Column('jsonb', { default: [] })
  pods!: MergedPod[];
}

/** What was last recorded of a workload, a node or a whole kind. A replica that starts compares its lists with this. */
@Entity('timeline_state')
@Distributed()
export class StateEntity {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  /** A component's key, `nodes` or `events`. */
  @PrimaryColumn({ type: 'text', collation: 'C' })
  key!: string;

  @Column('jsonb')
  state!: object;
}
