import { Column, Entity, PrimaryColumn } from 'typeorm';

/** One round of one shard: a node, or a group of totals or claims. The tables are partitioned by hour. */
export abstract class Frame {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  @PrimaryColumn('bigint')
  shard!: number;

  @PrimaryColumn('timestamptz')
  slot!: Date;

  @Column('bytea')
  data!: Buffer;
}

@Entity('cpu_frame')
export class CpuFrame extends Frame {}

@Entity('memory_frame')
export class MemoryFrame extends Frame {}

@Entity('network_frame')
export class NetworkFrame extends Frame {}

@Entity('storage_frame')
export class StorageFrame extends Frame {}
