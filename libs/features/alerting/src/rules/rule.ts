import { Field, Float, ID, ObjectType } from '@nestjs/graphql';
import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import type { Cluster } from '#core/clusters';
import { Level, type Labels } from '#core/processing';
import { metricEnum, toComponentMatch } from '#core/query';
import type { ComponentMatch } from '#core/storage';
import {
  AlertFilter,
  Severity,
  confinedNamespaces,
  confineMatch,
  ScopeField,
  seesWhole,
  type Confinement,
} from '#features/notifications';
import { AllFields, DurationScalar, InConfigFileField, OptionalText, FilteredByScope } from '#platform/api';
import { matchesSelector, parseLabelSelector } from '#platform/kubernetes';
import { AlertSignal, Comparison } from './signals.js';

/** The field descriptions that the rule's GraphQL type and its input share. */
export const RULE_DESCRIPTIONS = {
  name: "The rule's name, which is unique, ignoring case. An alert's alertname is the name that its rule had when it fired.",
  description: 'A note about the rule, which is sent with its alerts.',
  labels:
    "Labels for the rule's alerts, which are sent with them. They override a component's labels in receivers' filters, silences and Query.alerts.",
  runbookUrl: 'An http or https link to what to do about an alert, which is sent with it.',
  enabled: 'Whether the rule is evaluated.',
  severity: "How urgent the rule's alerts are.",
  signal: 'What the rule watches for.',
  level: 'The kind of component that each of its alerts is about.',
  metric: 'For the signal METRIC: the metric to compare with the threshold.',
  comparison: 'For the signal METRIC: whether to alert above or below the threshold.',
  threshold: "For the signal METRIC: the threshold in the metric's unit, such as 0.9 for 90%.",
  within: 'For FILLING_UP, CREDENTIALS_EXPIRING and OOM_KILL: how far ahead or back to look.',
  duration: 'How long the condition must be met before an alert fires. Null fires at once.',
  filter: 'The components that the rule applies to.',
  clusterSelector: "A Kubernetes label selector for the clusters' own labels. Null selects all clusters.",
};

@Entity('alert_rule')
@Index('alert_rule_name_key', ['nameKey'], { unique: true })
@ObjectType({
  description: 'A condition that is evaluated after each round, for each component that it applies to.',
})
@AllFields('rules')
@FilteredByScope((rights, rule: AlertRule) => (seesWhole(rights, rule) ? rule : null))
export class AlertRule {
  @PrimaryGeneratedColumn({ primaryKeyConstraintName: 'alert_rule_pkey' })
  @Field(() => ID, { description: "The rule's id, which never changes and is never reused." })
  id!: number;

  @Column('text')
  @Field({ description: RULE_DESCRIPTIONS.name })
  name!: string;

  @Column('text', { name: 'name_key' })
  nameKey!: string;

  @Column('text', { nullable: true })
  @OptionalText(RULE_DESCRIPTIONS.description)
  description!: string | null;

  @Column('jsonb', { name: 'labels', default: {} })
  labelMap!: Labels;

  @Column('text', { name: 'runbook_url', nullable: true })
  @OptionalText(RULE_DESCRIPTIONS.runbookUrl)
  runbookUrl!: string | null;

  @Column('boolean')
  @Field({ description: RULE_DESCRIPTIONS.enabled })
  enabled!: boolean;

  @Column('text')
  @Field(() => Severity, { description: RULE_DESCRIPTIONS.severity })
  severity!: Severity;

  @Column('text')
  @Field(() => AlertSignal, { description: RULE_DESCRIPTIONS.signal })
  signal!: AlertSignal;

  @Column('text')
  @Field(() => Level, { description: RULE_DESCRIPTIONS.level })
  level!: Level;

  @Column('text', { nullable: true })
  @Field(() => metricEnum.type, { nullable: true, description: RULE_DESCRIPTIONS.metric })
  metric!: string | null;

  @Column('text', { nullable: true })
  @Field(() => Comparison, { nullable: true, description: RULE_DESCRIPTIONS.comparison })
  comparison!: Comparison | null;

  @Column('double precision', { nullable: true })
  @Field(() => Float, { nullable: true, description: RULE_DESCRIPTIONS.threshold })
  threshold!: number | null;

  @Column('double precision', { name: 'within_ms', nullable: true })
  @Field(() => DurationScalar, { nullable: true, description: RULE_DESCRIPTIONS.within })
  within!: number | null;

  @Column('double precision', { name: 'duration_ms', nullable: true })
  @Field(() => DurationScalar, { nullable: true, description: RULE_DESCRIPTIONS.duration })
  duration!: number | null;

  @Column('jsonb')
  @Field(() => AlertFilter, { description: RULE_DESCRIPTIONS.filter })
  filter!: AlertFilter;

  @Column('text', { name: 'cluster_selector', nullable: true })
  @OptionalText(RULE_DESCRIPTIONS.clusterSelector)
  clusterSelector!: string | null;

  @Column('jsonb', { nullable: true })
  @ScopeField()
  scope!: Confinement;

  @Column('boolean', { name: 'in_config_file', default: false })
  @InConfigFileField()
  inConfigFile!: boolean;

  /** Increases when the severity, signal, level or metric is edited. Alerts of an earlier generation then resolve. */
  @Column('integer')
  generation!: number;
}

export type RuleDefinition = Omit<AlertRule, 'id' | 'generation' | 'inConfigFile'>;

export const selectsCluster = ({ clusterSelector, scope }: RuleDefinition, cluster: Cluster): boolean =>
  matchesSelector(parseLabelSelector(clusterSelector ?? ''), cluster.labelMap) &&
  confinedNamespaces(scope, cluster)?.length !== 0;

/** The components of one cluster that a rule applies to. */
export const matchOf = ({ filter, level, scope }: RuleDefinition, cluster: Cluster): ComponentMatch =>
  confineMatch(toComponentMatch(filter, level), scope, cluster);

export const appliesTo = (rule: AlertRule, cluster: Cluster): boolean =>
  rule.enabled && cluster.enabled && selectsCluster(rule, cluster);
