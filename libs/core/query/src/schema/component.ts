import { Field, ID, ObjectType } from '@nestjs/graphql';
import { Cluster } from '#core/clusters';
import { Level } from '#core/processing';
import { UNSCHEDULED_SHARD, type ComponentEntity } from '#core/storage';
import {
  AllFields,
  DateTimeScalar,
  Label,
  LocatedBy,
  OptionalText,
  PageOf,
  toLabelList,
} from '#platform/api';
import type { ClusterHistory } from '../history/cluster-history.js';

@ObjectType({
  description:
    'A cluster, node, namespace, workload, pod, container or PersistentVolumeClaim (PVC) that has history. It remains after the Kubernetes object is deleted, until its data expires.',
})
@AllFields('viewer')
@LocatedBy((component: Component) => component)
export class Component {
  constructor(
    readonly history: ClusterHistory,
    readonly stored: ComponentEntity,
  ) {}

  @Field(() => ID, { description: 'An opaque id that is never reused.' })
  get id(): number {
    return this.stored.id;
  }

  @Field(() => Cluster, { description: 'The cluster that the component belongs to.' })
  get cluster(): Cluster {
    return this.history.cluster;
  }

  @Field(() => Level, { description: 'The kind of component.' })
  get level(): Level {
    return this.stored.level;
  }

  @Field(() => String, { description: "The component's own name." })
  get name(): string {
    return this.level === Level.CLUSTER ? this.cluster.name : this.stored.name;
  }

  @OptionalText("The node that the component runs on, or a node's own name.")
  get node(): string | null {
    return this.stored.node;
  }

  @OptionalText("The namespace that the component is in, or a namespace's own name.")
  get namespace(): string | null {
    return this.stored.namespace;
  }

  @OptionalText(
    "The top controller's kind as Kubernetes spells it (Deployment, CronJob, Rollout), or Pod if there is none. " +
      "Null until the pod's API object has been seen.",
  )
  get workloadKind(): string | null {
    return this.stored.workloadKind;
  }

  @OptionalText("The top controller's name, or the pod's if there is none.")
  get workload(): string | null {
    return this.stored.workload;
  }

  @OptionalText("The name of a container's pod, or a pod's own name.")
  get pod(): string | null {
    return this.stored.pod;
  }

  @Field(() => ID, {
    nullable: true,
    description: 'The component id of the pod named by the pod field. Null if the pod was never measured.',
  })
  get podId(): number | null | Promise<number | null> {
    if (this.level !== Level.CONTAINER) return this.level === Level.POD ? this.id : null;
    const podKey = this.stored.key.slice(0, -this.name.length - 1);
    return this.history.componentByKey(podKey).then((pod) => pod?.id ?? null);
  }

  @Field(() => [Label], { description: "The labels last seen. A container has its pod's." })
  get labels(): Label[] {
    return toLabelList(this.level === Level.CLUSTER ? this.cluster.labelMap : (this.stored.labels ?? {}));
  }

  @Field(() => DateTimeScalar, {
    description: 'The start of the first round that measured it or recorded its status.',
  })
  get firstSeenAt(): Date {
    return this.stored.firstSeenAt;
  }

  @Field(() => DateTimeScalar, {
    description:
      'The start of the last round that measured it or, if it has only status, that recorded its status.',
  })
  get lastSeenAt(): Date | Promise<Date | number> {
    const { lastSeenAt, goneAt, idleSince, shard, firstSeenAt } = this.stored;
    if (!idleSince)
      return lastSeenAt ?? this.history.lastSlot(shard).then((slot) => slot?.start ?? firstSeenAt);
    // Every round that has status writes the shard of unscheduled pods.
    return this.history
      .lastSlot(UNSCHEDULED_SHARD)
      .then(({ start, seconds } = { start: 0, seconds: 0 }) =>
        Math.max(firstSeenAt.getTime(), goneAt ? goneAt.getTime() - seconds * 1000 : start),
      );
  }

  @Field(() => Boolean, {
    description:
      'False once it has been deleted or has finished. A Pending or crash-looping pod is alive, and so is a workload that is scaled to zero, but their usage is null.',
  })
  get alive(): boolean {
    return this.stored.goneAt === null;
  }

  @OptionalText(
    'Why a pod or container is not running normally now, as kubectl shows it: Pending, ImagePullBackOff, CrashLoopBackOff, ' +
      'Terminating, Completed and so on, or NotReady for a running pod. Null if it is running normally, if it is not alive, ' +
      'while the pods cannot be listed, and at other levels.',
  )
  get status(): string | null {
    return this.stored.status;
  }
}

@ObjectType({ description: 'A page of components, in name order.' })
@AllFields('viewer')
export class ComponentPage extends PageOf(Component) {}
