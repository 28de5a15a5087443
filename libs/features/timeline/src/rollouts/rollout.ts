import { ArgsType, Field, ID, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Cluster } from '#core/clusters';
import { Component, ComponentFilter, TimeRange, type ClusterHistory } from '#core/query';
import { AllFields, DateTimeScalar, LocatedBy, OptionalText, PageArgs, PageOf } from '#platform/api';
import { fieldsOf, labelOf, RolloutField, summaryOf, type ContainerChange } from './changes.js';

registerEnumType(RolloutField, {
  name: 'RolloutField',
  description: 'A container field that a rollout can change.',
  valuesMap: Object.fromEntries(
    Object.values(RolloutField).map((name) => [name, { description: `The container's ${labelOf(name)}.` }]),
  ),
});

@ObjectType({
  description: 'One thing that a rollout changed. Amounts are Kubernetes quantities, such as 250m.',
})
@AllFields('viewer')
class RolloutChange implements ContainerChange {
  @Field({ description: "The container's name." })
  container!: string;

  @Field(() => RolloutField, { description: 'The field that changed.' })
  field!: RolloutField;

  @OptionalText('The old value. Null if it was not set, or the container is new.')
  before!: string | null;

  @OptionalText('The new value. Null if it is no longer set, or the container was removed.')
  after!: string | null;
}

@ObjectType({
  description:
    'A change to the pod template of a Deployment, StatefulSet, DaemonSet, CronJob or Argo Rollout.',
})
@AllFields('viewer')
@LocatedBy((rollout: Rollout) => rollout)
export class Rollout {
  @Field(() => ID, { description: "The rollout's id, which is never reused." })
  id!: number;

  @Field(() => DateTimeScalar, { description: 'When kubetide saw it.' })
  at!: Date;

  @Field({ description: "The workload's namespace." })
  namespace!: string;

  @Field({ description: "The workload's kind." })
  workloadKind!: string;

  @Field({ description: "The workload's name." })
  workload!: string;

  @Field(() => [RolloutChange], { description: 'The images, requests and limits that changed, if any.' })
  changes!: RolloutChange[];

  otherFields!: string[];

  @Field(() => [String], {
    description: 'The name of every field that changed, such as `app: image` or `app: env LOG_LEVEL`.',
  })
  get fields(): string[] {
    return fieldsOf(this);
  }

  @Field(() => String, { description: 'What changed, in one line.' })
  get summary(): string {
    return summaryOf(this);
  }

  @Field(() => Component, {
    nullable: true,
    description: 'The workload. Null if it has never been measured.',
  })
  get component(): Promise<Component | null> {
    return this.history
      .componentByKey(this.key)
      .then((stored) => (stored ? new Component(this.history, stored) : null));
  }

  key!: string;

  @Field(() => Cluster, { description: "The workload's cluster." })
  get cluster(): Cluster {
    return this.history.cluster;
  }

  constructor(readonly history: ClusterHistory) {}
}

/** Selects the fields of a `Rollout` from the table `rollout`. */
export const ROLLOUT_COLUMNS = `cluster_id AS "clusterId", id, at, key, namespace, workload_kind AS "workloadKind",
  workload, changes, other_fields AS "otherFields"`;

@ObjectType({ description: 'A page of rollouts, the newest first.' })
@AllFields('viewer')
export class RolloutPage extends PageOf(Rollout) {}

@ArgsType()
export class RolloutsArgs extends PageArgs {
  @Field(() => ComponentFilter, {
    nullable: true,
    description: 'Only rollouts of matching workloads. `alive` is not allowed.',
  })
  filter?: ComponentFilter | null;

  @Field(() => TimeRange, {
    nullable: true,
    description: 'Only rollouts in this range. The last hour, if omitted.',
  })
  range?: TimeRange | null;
}

@ArgsType()
export class FleetRolloutsArgs extends RolloutsArgs {
  @OptionalText("A Kubernetes label selector for the clusters' own labels. All clusters, if omitted.")
  clusterSelector?: string | null;
}
