import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { Cluster } from '#core/clusters';
import { Level, type ComponentInfo } from '#core/processing';
import { Component, type ClusterHistory } from '#core/query';
import { Incident } from '#features/incidents';
import { AllFields, DateTimeScalar, LocatedBy, OptionalText, PageOf } from '#platform/api';
import { ChangeKind } from '../change-kind.js';
import type { ContainerChange } from '../rollouts/changes.js';
import { Rollout } from '../rollouts/rollout.js';
import type { FoundChange } from '../storage/change-reader.js';

const OBJECT_KINDS: Record<Level, string> = {
  CLUSTER: 'Cluster',
  NODE: 'Node',
  NAMESPACE: 'Namespace',
  WORKLOAD: 'Workload',
  POD: 'Pod',
  CONTAINER: 'Pod',
  CLAIM: 'PersistentVolumeClaim',
};

@ObjectType({
  description: 'An entry of the timeline. If it stands for several changes, it describes the latest.',
})
@AllFields('viewer')
@LocatedBy((change: Change) => change)
export class Change {
  @Field(() => ID, { description: 'An opaque id that is never reused.' })
  readonly id: string;

  @Field(() => ChangeKind, { description: 'What happened.' })
  readonly kind: ChangeKind;

  @Field(() => DateTimeScalar, {
    description: 'When it first happened. This is before the range if it was still repeating in the range.',
  })
  readonly at: Date;

  @Field(() => DateTimeScalar, { description: 'When it last happened.' })
  readonly lastAt: Date;

  @Field(() => Int, { description: 'How many changes or repeats were merged into this entry.' })
  readonly count: number;

  @Field({ description: 'One line, such as `Scaled from 1 to 3`. It may quote text from the cluster.' })
  readonly summary: string;

  @Field({ description: "The object's kind, such as Deployment, Pod or Node." })
  readonly objectKind: string;

  @OptionalText("The object's namespace. Null for a node.")
  readonly namespace: string | null;

  @Field({ description: "The object's name. An entry that covers several pods has their workload's." })
  readonly name: string;

  @OptionalText("The kind of the object's top controller, or its own if it has none.")
  readonly workloadKind: string | null;

  @OptionalText("The name of the object's top controller, or its own if it has none.")
  readonly workload: string | null;

  @OptionalText("A Warning event's reason, such as BackOff, or an incident's kind.")
  readonly reason: string | null;

  @Field(() => Int, { nullable: true, description: 'For SCALE, the number of replicas before.' })
  readonly replicasBefore: number | null;

  @Field(() => Int, { nullable: true, description: 'For SCALE, the number of replicas after.' })
  readonly replicasAfter: number | null;

  @OptionalText('For SCALE, the name of the HPA that did it, or KEDA. Null if neither is known to have.')
  readonly autoscaler: string | null;

  @Field(() => [String], { description: 'For ROLLOUT, RESIZE and NODE_CHANGED, the names of what changed.' })
  readonly fields: string[];

  readonly containerChanges: ContainerChange[];
  readonly subject: ComponentInfo;

  constructor(
    private readonly history: ClusterHistory,
    private readonly stored: FoundChange,
  ) {
    const { subject, details } = stored;
    this.id = stored.publicId;
    this.kind = stored.kind;
    this.at = stored.at;
    this.lastAt = stored.lastAt;
    this.count = stored.count;
    this.summary = stored.summary;
    this.subject = subject;
    this.objectKind =
      details.objectKind ??
      (subject.level === Level.WORKLOAD ? subject.workloadKind : null) ??
      OBJECT_KINDS[subject.level];
    this.namespace = subject.namespace;
    this.name = subject.pod ?? (subject.name || history.cluster.name);
    this.workloadKind = subject.workloadKind;
    this.workload = subject.workload;
    this.reason = details.reason ?? null;
    this.replicasBefore = details.replicasBefore ?? null;
    this.replicasAfter = details.replicasAfter ?? null;
    this.autoscaler = details.autoscaler ?? null;
    this.fields = details.fields ?? [];
    this.containerChanges = details.containerChanges ?? [];
  }

  @Field(() => Cluster, { description: 'Where it happened.' })
  get cluster(): Cluster {
    return this.history.cluster;
  }

  @Field(() => Component, {
    nullable: true,
    description: 'What it is about. Null if that was never measured.',
  })
  get component(): Promise<Component | null> {
    return this.history
      .componentByKey(this.subject.key)
      .then((stored) => (stored ? new Component(this.history, stored) : null));
  }

  @Field(() => Rollout, { nullable: true, description: 'For ROLLOUT, the rollout.' })
  get rollout(): Rollout | null {
    return this.stored.rollout ? Object.assign(new Rollout(this.history), this.stored.rollout) : null;
  }

  @Field(() => Incident, { nullable: true, description: 'For INCIDENT, the incident with its evidence.' })
  get incident(): Incident | null {
    return this.stored.incident ? new Incident(this.history, this.stored.incident) : null;
  }
}

@ObjectType({ description: 'A page of the timeline, the newest first.' })
@AllFields('viewer')
export class ChangePage extends PageOf(Change) {}
