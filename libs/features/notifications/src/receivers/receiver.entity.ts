import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import type { Identity } from '#platform/api';
import { LeasableRow } from '#platform/replicas';
import { SealedColumn, type Sealed } from '#platform/secrets';
import type { AlertFilter } from '../alert-filter.js';
import type { Severity } from '../alert-notification.js';
import type { Confinement } from '../confinement.js';
import type { ReceiverKind } from './receiver-kind.js';

/** The secret part of a receiver. */
export interface ReceiverAddress {
  url: string;
  token: string | null;
}

/** What a receiver's encrypted address is bound to. The prefix keeps it from decrypting as a cluster's credentials. */
export const receiverAudience = (origin: string): string => `receiver ${origin}`;

/** Only the replica that leases this row sends to the receiver. Lock the row before changing its outbox entries. */
@Entity('receiver')
@Index('receiver_name_key', ['nameKey'], { unique: true })
export class ReceiverEntity extends LeasableRow {
  @PrimaryGeneratedColumn({ primaryKeyConstraintName: 'receiver_pkey' })
  id!: number;

  @Column('text')
  name!: string;

  @Column('text', { name: 'name_key' })
  nameKey!: string;

  @Column('text')
  kind!: ReceiverKind;

  @Column('text')
  origin!: string;

  @Column('bytea', { name: 'sealed_address' })
  @SealedColumn({ contents: "receivers' URLs", boundTo: 'origin', audience: receiverAudience })
  sealedAddress!: Sealed<ReceiverAddress>;

  @Column('boolean', { name: 'has_token' })
  hasToken!: boolean;

  @Column('text', { name: 'certificate_authority', nullable: true })
  certificateAuthority!: string | null;

  @Column('boolean')
  enabled!: boolean;

  @Column('text', { name: 'minimum_severity' })
  minimumSeverity!: Severity;

  @Column('text', { name: 'cluster_selector', nullable: true })
  clusterSelector!: string | null;

  @Column('jsonb', { default: {} })
  filter!: AlertFilter;

  @Column('jsonb', { nullable: true })
  scope!: Confinement;

  /** Who last gave the URL. Null if it has no scope. */
  @Column('jsonb', { nullable: true })
  owner!: Identity | null;

  @Column('boolean', { name: 'in_config_file', default: false })
  inConfigFile!: boolean;

  @Column('timestamptz', { name: 'last_success_at', nullable: true })
  lastSuccessAt!: Date | null;

  @Column('text', { nullable: true })
  failure!: string | null;

  @Column('timestamptz', { name: 'failing_since', nullable: true })
  failingSince!: Date | null;

  /** The number of consecutive failed attempts. */
  @Column('integer', { name: 'failed_attempts' })
  failedAttempts!: number;

  @Column('timestamptz', { name: 'retry_at', nullable: true })
  retryAt!: Date | null;

  @Column('integer')
  dropped!: number;
}

export const NOT_FAILING = { failure: null, failingSince: null, failedAttempts: 0, retryAt: null };

export const UNREADABLE_ADDRESS =
  'cannot be decrypted, most likely because KUBETIDE_SECRET_KEY has changed. Enter the URL again, or restart with the current key and the old one as KUBETIDE_PREVIOUS_SECRET_KEY.';
