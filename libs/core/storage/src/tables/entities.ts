import { Column, Entity, PrimaryColumn } from 'typeorm';
import { Distributed } from '#platform/database';

@Distributed({ separately: true })
abstract class ShardRow {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  @PrimaryColumn('integer')
  shard!: number;

  /** The start of the round's slot, the hour or the day. */
  @PrimaryColumn('timestamptz')
  start!: Date;

  @Column('bytea')
  data!: Buffer;
}

/** One round of one shard, until its hour has been sealed. */
export abstract class FrameRow extends ShardRow {
  /** The length of the slot. */
  @Column('integer')
  seconds!: number;

  @Column('timestamptz', { name: 'collected_at' })
  collectedAt!: Date;
}

/** One hour of one shard, with every sample. */
export abstract class BlockRow extends ShardRow {
  /** Where each part of `data` begins. */
  @Column('integer', { array: true })
  offsets!: number[];
}

/** The statistics of one hour or one day of one shard. */
export abstract class RollupRow extends BlockRow {
  /** The length of the rollup: an hour or a day. */
  @PrimaryColumn('integer')
  seconds!: number;

  /** Whether the row is kept after the samples expire. The shard determines this; the column selects the partition. */
  @PrimaryColumn('boolean')
  lasting!: boolean;
}

@Entity('cpu_frame')
export class CpuFrame extends FrameRow {}

@Entity('cpu_block')
export class CpuBlock extends BlockRow {}

@Entity('cpu_rollup')
export class CpuRollup extends RollupRow {}

@Entity('memory_frame')
export class MemoryFrame extends FrameRow {}

@Entity('memory_block')
export class MemoryBlock extends BlockRow {}

@Entity('memory_rollup')
export class MemoryRollup extends RollupRow {}

@Entity('network_frame')
export class NetworkFrame extends FrameRow {}

@Entity('network_block')
export class NetworkBlock extends BlockRow {}

@Entity('network_rollup')
export class NetworkRollup extends RollupRow {}

@Entity('storage_frame')
export class StorageFrame extends FrameRow {}

@Entity('storage_block')
export class StorageBlock extends BlockRow {}

@Entity('storage_rollup')
export class StorageRollup extends RollupRow {}

@Entity('gpu_frame')
export class GpuFrame extends FrameRow {}

@Entity('gpu_block')
export class GpuBlock extends BlockRow {}

@Entity('gpu_rollup')
export class GpuRollup extends RollupRow {}

@Entity('status_frame')
export class StatusFrame extends FrameRow {}

@Entity('status_block')
export class StatusBlock extends BlockRow {}

@Entity('status_rollup')
export class StatusRollup extends RollupRow {}

export const resourceEntities = [
  CpuFrame,
  CpuBlock,
  CpuRollup,
  MemoryFrame,
  MemoryBlock,
  MemoryRollup,
  NetworkFrame,
  NetworkBlock,
  NetworkRollup,
  StorageFrame,
  StorageBlock,
  StorageRollup,
  GpuFrame,
  GpuBlock,
  GpuRollup,
  StatusFrame,
  StatusBlock,
  StatusRollup,
];
