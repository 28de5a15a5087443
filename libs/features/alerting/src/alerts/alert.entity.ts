import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import type { Labels } from '#core/processing';
import { ComponentColumns } from '#core/storage';
import type { Severity } from '#features/notifications';
import type { AlertState, AlertStatus } from '../alert-status.js';
import type { ResolvedReason } from './resolved-reason.js';
import type { SharedFilesystem } from './shared-filesystem.js';

const time = {
  type: 'timestamptz',
  transformer: {
    to: (ms: unknown) => (typeof ms === 'number' ? new Date(ms) : ms),
    from: (date: Date | null) => date?.getTime() ?? null,
  },
} as const;

/**
 * One period in which one subject breached one rule. It copies what it needs from both, because it outlives them. Its
 * `labels` include those that the subject inherits, and come from the last round in which the rule was breached.
 */
@Entity('alert')
@Index('alert_active', ['clusterId', 'ruleId', 'key'], { unique: true, where: 'resolved_at IS NULL' })
@Index('alert_resolved', ['clusterId', 'resolvedAt'])
export class AlertEntity extends ComponentColumns implements AlertStatus {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  /** Comes from the sequence `alert_id`. */
  @PrimaryColumn('bigint')
  id!: number;

  @Column('integer', { name: 'rule_id' })
  ruleId!: number;

  @Column('integer', { name: 'rule_generation' })
  ruleGeneration!: number;

  @Column('text', { name: 'rule_name' })
  ruleName!: string;

  @Column('jsonb', { name: 'rule_labels', default: {} })
  ruleLabels!: Labels;

  @Column('text')
  severity!: Severity;

  /** The labels that name the rule, cluster and subject to receivers. They never change once it fires. */
  @Column('jsonb')
  identity!: Record<string, string>;

  @Column('text')
  state!: AlertState;

  @Column({ ...time })
  since!: number;

  @Column('double precision', { name: 'pending_ms' })
  pendingMs!: number;

  @Column('double precision', { name: 'unknown_ms', default: 0 })
  unknownMs!: number;

  @Column({ ...time, name: 'fired_at', nullable: true })
  firedAt!: number | null;

  @Column({ ...time, name: 'resolved_at', nullable: true })
  resolvedAt!: number | null;

  @Column('text', { name: 'resolved_reason', nullable: true })
  resolvedReason!: ResolvedReason | null;

  /** The rule's condition at the last breach. It distinguishes an edit of the rule from a recovery. */
  @Column('text', { name: 'rule_condition', nullable: true })
  ruleCondition!: string | null;

  /** The summary, value and incident come from the last round in which the rule was breached. */
  @Column('text')
  summary!: string;

  @Column('double precision', { nullable: true })
  value!: number | null;

  @Column('bigint', { name: 'incident_id', nullable: true })
  incidentId!: number | null;

  /** Set for a PVC whose filesystem other PVCs may share. The subject columns keep the PVC that started the alert. */
  @Column('jsonb', { nullable: true })
  shared!: SharedFilesystem | null;
}
