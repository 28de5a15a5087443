import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { StoredPrice } from './price-list.js';

const amount = (name: string) => Column('double precision', { name, nullable: true });

/** Edits hold `LOCKS.prices`, which keeps the cluster, selector and start of each row unique. */
@Entity('price')
export class PriceEntity implements StoredPrice {
  @PrimaryGeneratedColumn({ primaryKeyConstraintName: 'price_pkey' })
  id!: number;

  @Column('integer', { name: 'cluster_id', nullable: true })
  clusterId!: number | null;

  /** The requirements are sorted, so that equal selectors have the same text. */
  @Column('text', { name: 'node_selector', nullable: true })
  nodeSelector!: string | null;

  @Column('timestamptz', { name: 'applies_from' })
  from!: Date;

  @Column('boolean', { name: 'in_config_file', default: false })
  inConfigFile!: boolean;

  @amount('node_hour')
  nodeHour!: number | null;

  @amount('core_hour')
  coreHour!: number | null;

  @amount('gib_hour')
  gibHour!: number | null;

  @amount('gpu_hour')
  gpuHour!: number | null;

  @amount('claim_gib_hour')
  claimGibHour!: number | null;

  @amount('sent_gib')
  sentGib!: number | null;
}
