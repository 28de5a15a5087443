import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { AlertNotification } from '../alert-notification.js';

const GROUP_KEY = { primaryKeyConstraintName: 'outbox_group_pkey' };
const ENTRY_KEY = { primaryKeyConstraintName: 'outbox_entry_pkey' };

/** The alerts of one cluster for one receiver, which are sent together. Lock this row before changing its entries. */
@Entity('outbox_group')
export class OutboxGroupEntity {
  @PrimaryColumn('integer', { name: 'cluster_id', ...GROUP_KEY })
  clusterId!: number;

  @PrimaryColumn('integer', { name: 'receiver_id', ...GROUP_KEY })
  receiverId!: number;

  /** The name is copied here, because the last resolutions are sent after a cluster is deleted. */
  @Column('text', { name: 'cluster_name' })
  clusterName!: string;

  /** A hash of the cluster's name and the receiver's firing alerts, so that a round without changes reads no entries. */
  @Column('text')
  digest!: string;

  /** When the summaries of its firing entries were last brought up to date. */
  @Column('timestamptz', { name: 'refreshed_at' })
  refreshedAt!: Date;

  @Column('timestamptz', { name: 'sent_at', nullable: true })
  sentAt!: Date | null;

  /** When a message last announced a critical alert. */
  @Column('timestamptz', { name: 'critical_at', nullable: true })
  criticalAt!: Date | null;

  /** How long after `sentAt` changes are held back. */
  @Column('integer', { name: 'pause_ms' })
  pauseMs!: number;

  /** When the next message is due, or null if there is nothing to send or repeat. */
  @Column('timestamptz', { name: 'due_at', nullable: true })
  dueAt!: Date | null;
}

/**
 * One alert's delivery state for one receiver. Messages are built from entries at send time, so messages never pile
 * up.
 */
@Entity('outbox_entry')
export class OutboxEntryEntity {
  @PrimaryColumn('integer', { name: 'cluster_id', ...ENTRY_KEY })
  clusterId!: number;

  @PrimaryColumn('integer', { name: 'receiver_id', ...ENTRY_KEY })
  receiverId!: number;

  @PrimaryColumn('bigint', { name: 'alert_id', ...ENTRY_KEY })
  alertId!: number;

  /** Distinguishes the entries of one alert. It has one for each set of labels that it is sent under. */
  @PrimaryColumn('integer', { default: 0, ...ENTRY_KEY })
  variant!: number;

  /** A muted alert is still firing, but is silenced or has to be compared with the receiver's new filter. */
  @Column('text')
  state!: 'firing' | 'muted' | 'ended';

  @Column('jsonb', { name: 'notice' })
  notification!: AlertNotification;

  /** Whether the receiver has been notified that the alert fired. */
  @Column('boolean')
  told!: boolean;

  /** When the unsent change was queued, or null if there is none. */
  @Column('timestamptz', { name: 'queued_at', nullable: true })
  queuedAt!: Date | null;
}

/** An alert in the outbox. `queued` means that it has a change that has not been sent. */
export type OutboxEntry = Pick<OutboxEntryEntity, 'notification' | 'told'> & { queued: boolean };
