import { ArgsType, Field, Float, ID, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Cluster } from '#core/clusters';
import { Level, type ComponentInfo, type Labels } from '#core/processing';
import { ComponentFilter, TimeRange } from '#core/query';
import { Severity } from '#features/notifications';
import { AllFields, DateTimeScalar, LocatedBy, OptionalText, PageArgs, PageOf } from '#platform/api';
import { AlertState } from '../alert-status.js';
import { Silence } from '../silences/silence.js';

registerEnumType(AlertState, {
  name: 'AlertState',
  description: 'The state of an alert.',
  valuesMap: {
    PENDING: { description: "The rule's condition is met, but not yet for the rule's duration." },
    FIRING: { description: "The rule's condition has been met for the rule's duration, and still is." },
    RESOLVED: { description: 'The alert fired and has since ended.' },
  },
});

const time = (description: string) => Field(() => DateTimeScalar, { nullable: true, description });

@ObjectType({ description: "One period in which a cluster, or a component of it, met a rule's condition." })
@AllFields('viewer')
@LocatedBy((alert: Alert) => alert)
export class Alert implements Partial<ComponentInfo> {
  @Field(() => ID, { description: "The alert's id, which is never reused." })
  id!: number;

  @Field(() => ID, { description: "Its rule's id. The rule may have been deleted since." })
  ruleId!: number;

  @Field({ description: "Its rule's name. A resolved alert keeps the name that the rule had then." })
  ruleName!: string;

  @OptionalText("Its rule's runbook. Null if the rule has none, or was deleted.")
  runbookUrl!: string | null;

  @Field(() => Severity, { description: 'The severity that its rule had.' })
  severity!: Severity;

  @Field(() => AlertState, { description: 'Whether it is pending, firing or resolved.' })
  state!: AlertState;

  @Field(() => Cluster, { description: 'The cluster that it is in.' })
  cluster!: Cluster;

  @Field({ description: 'One line on what is wrong, from the last round in which the condition was met.' })
  summary!: string;

  @Field(() => Float, {
    nullable: true,
    description:
      "The value behind the summary: the metric's value, a count of restarts or missing replicas, or the seconds until a disk is full.",
  })
  value!: number | null;

  @Field(() => DateTimeScalar, {
    description: "The start of the first round in which the rule's condition was met.",
  })
  since!: number;

  @time('When it fired. Null while it is pending.')
  firedAt!: number | null;

  @time('When it resolved.')
  resolvedAt!: number | null;

  @Field(() => Silence, {
    nullable: true,
    description: 'The silence that currently mutes its notifications, if any.',
  })
  silence!: Silence | null;

  @Field(() => ID, {
    nullable: true,
    description: 'For an OOM kill, the id of the incident.',
  })
  incidentId!: number | null;

  @Field(() => Level, { description: 'The level of the component that it is about.' })
  level!: Level;

  @Field({ description: "The component's name." })
  name!: string;

  @OptionalText("The component's node. For a node, its own name.")
  node!: string | null;

  @OptionalText("The component's namespace. For a namespace, its own name.")
  namespace!: string | null;

  @OptionalText("The kind of the component's top-level controller.")
  workloadKind!: string | null;

  @OptionalText("The name of the component's top-level controller.")
  workload!: string | null;

  @OptionalText("The component's pod. For a pod, its own name.")
  pod!: string | null;

  @Field(() => [String], {
    description:
      'For an alert about a PersistentVolumeClaim (PVC), each PVC that it covers, as namespace/name. There are several when they share a filesystem.',
  })
  claims!: string[];

  key!: string;

  /** The labels that selectors match, which include the rule's. */
  labelMap!: Labels | null;

  ruleLabels!: Labels;
}

@ObjectType({ description: 'A page of alerts, the newest first.' })
@AllFields('viewer')
export class AlertPage extends PageOf(Alert) {}

@ArgsType()
export class AlertsArgs extends PageArgs {
  @Field(() => [AlertState], {
    nullable: true,
    defaultValue: [AlertState.FIRING],
    description: 'The states to list.',
  })
  states!: AlertState[] | null;

  @Field(() => ID, { nullable: true, description: "Only this cluster's alerts. All clusters, if omitted." })
  clusterId?: string | null;

  @OptionalText("A Kubernetes label selector for the clusters' own labels. All clusters, if omitted.")
  clusterSelector?: string | null;

  @Field(() => ID, { nullable: true, description: "Only this rule's alerts. All rules, if omitted." })
  ruleId?: string | null;

  @Field(() => ComponentFilter, {
    nullable: true,
    description:
      'Only alerts about matching components, at any level. A label selector sees inherited labels and those of the rule. `alive` is not allowed.',
  })
  filter?: ComponentFilter | null;

  @Field(() => TimeRange, {
    nullable: true,
    description: 'Only alerts that were pending or firing at some time in this range. Any time, if omitted.',
  })
  range?: TimeRange | null;
}
