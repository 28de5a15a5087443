import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { Labels, Level, ComponentInfo } from '#core/processing';
import { Distributed } from '#platform/database';

/** Sorts by bytes, which is the same on every PostgreSQL server and is the order that kubectl uses. */
const byteOrder = { type: 'text', collation: 'C' } as const;

/** The columns that describe a component. Any table that has them can be filtered with `componentTerms`. */
export abstract class ComponentColumns implements ComponentInfo {
  @Column({ ...byteOrder })
  key!: string;

  @Column({ ...byteOrder })
  level!: Level;

  @Column({ ...byteOrder })
  name!: string;

  @Column({ ...byteOrder, nullable: true })
  node!: string | null;

  @Column({ ...byteOrder, nullable: true })
  namespace!: string | null;

  @Column({ ...byteOrder, name: 'workload_kind', nullable: true })
  workloadKind!: string | null;

  @Column({ ...byteOrder, nullable: true })
  workload!: string | null;

  @Column({ ...byteOrder, nullable: true })
  pod!: string | null;

  @Column('jsonb', { nullable: true })
  labels!: Labels | null;

  @Column('boolean', { name: 'host_network' })
  hostNetwork!: boolean;
}

/** A catalog entry. The row is written when the component appears, changes or disappears, not in every round. */
@Entity('component')
@Distributed()
@Index('component_key', ['clusterId', 'key'], { unique: true })
@Index('component_name', ['clusterId', 'level', 'name'])
@Index('component_gone', ['clusterId', 'level', 'goneAt'])
@Index('component_pod', ['clusterId', 'pod'])
@Index('component_node', ['clusterId', 'node'])
@Index('component_workload', ['clusterId', 'namespace', 'workload'])
@Index('component_newest_pod', ['clusterId', 'namespace', 'workload', 'id'], { where: "level = 'POD'" })
export class ComponentEntity extends ComponentColumns {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  /** Comes from the sequence `component_id`, so it is never reused. */
  @PrimaryColumn('bigint')
  id!: number;

  @Column({ ...byteOrder, nullable: true })
  role?: string | null;

  @Column({ ...byteOrder, nullable: true })
  run?: string | null;

  /** The labels under which a namespace, workload or PVC is reported for the hours that 0.1.0 collected. */
  @Column('jsonb', { name: 'frozen_labels', nullable: true, select: false })
  frozenLabels?: Labels | null;

  /** The shard that stores its samples. See shards.ts. */
  @Column('integer')
  shard!: number;

  /** The start of the first round that measured it or recorded its status. */
  @Column('timestamptz', { name: 'first_seen_at' })
  firstSeenAt!: Date;

  /**
   * The start of the last round that measured it. Null while every round of its shard measures it; use the shard's
   * `lastSlot` then.
   */
  @Column('timestamptz', { name: 'last_seen_at', nullable: true })
  lastSeenAt!: Date | null;

  /** The end of the last round that measured it or recorded its status. Null while the component exists. */
  @Column('timestamptz', { name: 'gone_at', nullable: true })
  goneAt!: Date | null;

  /**
   * An idle component has status but is not measured, like a Pending pod or a workload that is scaled to zero. This is
   * the end of the last round that measured it, or the epoch if none did. Null unless it is idle, or was when it went.
   */
  @Column('timestamptz', { name: 'idle_since', nullable: true })
  idleSince!: Date | null;

  /** Why a pod or container is not running normally, such as CrashLoopBackOff. */
  @Column('text', { nullable: true })
  status!: string | null;
}

/** A period during which a component was missing before it came back, such as a CronJob between its runs. */
@Entity('component_absence')
@Distributed()
export class Absence {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  @PrimaryColumn('bigint', { name: 'component_id' })
  componentId!: number;

  @PrimaryColumn('timestamptz', { name: 'ends_at' })
  endsAt!: Date;

  @Column('timestamptz', { name: 'starts_at' })
  startsAt!: Date;

  /** Whether the component existed during the period, and only was not measured. */
  @Column('boolean', { default: false })
  idle!: boolean;
}

/** Labels that a component had until they were replaced. They applied from the end of its previous row, if it has one. */
@Entity('past_labels')
@Distributed()
export class PastLabelsEntity {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  @PrimaryColumn('bigint', { name: 'component_id' })
  componentId!: number;

  /** The start of the first round with other labels. */
  @PrimaryColumn('timestamptz', { name: 'ends_at' })
  endsAt!: Date;

  /** Null if they were unknown. */
  @Column('jsonb', { nullable: true })
  labels!: Labels | null;
}

/** Records the newest round that a shard has frames for. */
@Entity('shard')
@Distributed()
export class Shard {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  @PrimaryColumn('integer')
  shard!: number;

  @Column('timestamptz', { name: 'last_slot' })
  lastSlot!: Date;

  /** The length of the last slot. */
  @Column('integer')
  seconds!: number;
}
