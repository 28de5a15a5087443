import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { Cluster } from '#core/clusters';
import { EventType, kubeletMessage, Resources } from '#core/live';
import { Level } from '#core/processing';
import type { ClusterHistory } from '#core/query';
import {
  AllFields,
  DateTimeScalar,
  LocatedBy,
  logScope,
  seesPlace,
  type Place,
  OptionalText,
  PageOf,
  WithheldIf,
} from '#platform/api';
import { IncidentKind } from '../incident-kind.js';
import type { StoredIncident } from '../storage/incident-reader.js';

const OptionalTime = (description: string) => Field(() => DateTimeScalar, { nullable: true, description });

@ObjectType({ description: 'A Kubernetes event, as it was when an incident was recorded.' })
@AllFields('viewer')
@LocatedBy(({ place }: IncidentEvent) => place)
export class IncidentEvent {
  /** Where its incident is. */
  place!: Place;

  @Field(() => EventType, {
    nullable: true,
    description: 'Whether it is a normal event or a warning. Null if the event has no type.',
  })
  type!: EventType | null;

  @OptionalText('What happened, in one word such as BackOff.')
  reason!: string | null;

  @kubeletMessage('A human-readable description of what happened.')
  message!: string | null;

  @OptionalText('What reported it, such as kubelet.')
  source!: string | null;

  @OptionalText('The container that it is about, if it names one.')
  container!: string | null;

  @Field(() => Int, { description: 'How often it had happened.' })
  count!: number;

  @OptionalTime('When it first happened.')
  firstSeenAt!: number | null;

  @OptionalTime('When it last happened.')
  lastSeenAt!: number | null;
}

@ObjectType({
  description: "A container's or pod's death, or a node's outage, with what was known at the time.",
})
@AllFields('viewer')
@LocatedBy(placeOf)
export class Incident {
  constructor(
    readonly history: ClusterHistory,
    readonly stored: StoredIncident,
  ) {}

  @Field(() => ID, { description: "The incident's id, which is unique across clusters and never reused." })
  get id(): number {
    return this.stored.id;
  }

  @Field(() => IncidentKind, { description: 'What went wrong.' })
  get kind(): IncidentKind {
    return this.stored.kind;
  }

  @Field(() => Cluster, { description: 'Where it happened.' })
  get cluster(): Cluster {
    return this.history.cluster;
  }

  @Field(() => DateTimeScalar, { description: "When it happened, by the cluster's clock." })
  get at(): Date {
    return this.stored.at;
  }

  @Field(() => Int, {
    description:
      'How many deaths or outages it represents. In a crash loop or a mass failure, others of the same kind, workload ' +
      'and hour are counted here, and the other fields describe the latest one for this component.',
  })
  get count(): number {
    return this.stored.count;
  }

  @Field(() => DateTimeScalar, {
    description: 'When the earliest of the deaths or outages that it represents happened.',
  })
  get firstAt(): Date {
    return this.stored.firstAt;
  }

  @OptionalTime('When the node was ready again. Null until then, and for the other kinds.')
  get endedAt(): Date | null {
    return this.stored.endedAt;
  }

  @OptionalTime("When the container's failed run started. Null if it never started, and for a node.")
  get startedAt(): number | null {
    return this.stored.details.startedAt;
  }

  @OptionalText(
    "The container that the exit code, image and logs belong to. For an eviction, the container that the kubelet blamed, or else the pod's first.",
  )
  get container(): string | null {
    return this.stored.details.container;
  }

  @OptionalText("The container's image.")
  get image(): string | null {
    return this.stored.details.image;
  }

  @Field(() => Int, {
    nullable: true,
    description: "The container's exit code. 137 means SIGKILL, and 143 means SIGTERM.",
  })
  get exitCode(): number | null {
    return this.stored.details.exitCode;
  }

  @OptionalText('The reason that Kubernetes gave, such as OOMKilled, Error or Evicted.')
  get reason(): string | null {
    return this.stored.details.reason;
  }

  // A container's termination message may be the end of its log.
  @OptionalText(
    "The termination message, the probe's result, the cause of the eviction or the node's condition.",
  )
  @WithheldIf(
    (caller, incident: Incident) =>
      incident.stored.subject.level === Level.CONTAINER && !seesPlace(logScope(caller), placeOf(incident)),
  )
  get message(): string | null {
    return this.stored.details.message;
  }

  @Field(() => Resources, {
    nullable: true,
    description: "The component's requests at the time. Null for a node.",
  })
  get requests(): Resources | null {
    return this.stored.details.resources?.requests ?? null;
  }

  @Field(() => Resources, {
    nullable: true,
    description: "The component's limits at the time. Null for a node.",
  })
  get limits(): Resources | null {
    return this.stored.details.resources?.limits ?? null;
  }

  @OptionalText('A sentence on why `logs` is null. Null if there are logs.')
  get whyNoLogs(): string | null {
    return this.stored.whyNoLogs;
  }
}

@ObjectType({ description: 'A page of incidents, the newest first.' })
@AllFields('viewer')
export class IncidentPage extends PageOf(Incident) {
  @Field(() => Int, { description: 'The sum of the counts of the incidents that match, over all pages.' })
  readonly occurrenceCount!: Promise<number>;
}

export function placeOf({ cluster, stored }: Incident): Place {
  return { cluster, namespace: stored.subject.namespace };
}
