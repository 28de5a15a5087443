import { ObjectType, registerEnumType, Field } from '@nestjs/graphql';
import { AllFields, CostWeight, LocatedBy, PageOf } from '#platform/api';
import { textOrNull } from '#platform/common';
import type { ObjectOf } from '../objects/trimmers.js';
import type { LiveCluster } from '../reading/live-cluster.js';
import {
  count,
  kubeletMessage,
  LIVE_PAGE_WEIGHT,
  optionalText,
  optionalTime,
  text,
  toMessage,
  toTime,
} from './fields.js';

export enum EventType {
  NORMAL = 'Normal',
  WARNING = 'Warning',
}
registerEnumType(EventType, {
  name: 'EventType',
  description: 'Whether an event is normal or a warning.',
  valuesMap: {
    NORMAL: { description: 'A routine event.' },
    WARNING: { description: 'Something may be wrong.' },
  },
});

/** Kubernetes has two generations of events, which keep their times and counts in different fields. */
export function firstSeenAt({ firstTimestamp, eventTime, metadata }: ObjectOf['Event']): number | null {
  return toTime(firstTimestamp ?? eventTime ?? metadata?.creationTimestamp);
}

export function lastSeenAt(event: ObjectOf['Event']): number | null {
  return toTime(event.series?.lastObservedTime ?? event.lastTimestamp) ?? firstSeenAt(event);
}

@ObjectType({
  description: 'Something that happened to an object. Clusters keep events for an hour by default.',
})
@AllFields('viewer')
@LocatedBy(({ live, namespace }: Event) => ({ cluster: live.cluster, namespace }))
export class Event {
  constructor(
    readonly live: LiveCluster,
    readonly event: ObjectOf['Event'],
  ) {}

  @text("The event's own name, which is unique in its namespace.")
  get name(): string {
    return this.event.metadata?.name ?? '';
  }

  @text('The namespace of the involved object. For a cluster-scoped object, it is usually `default`.')
  get namespace(): string {
    return this.event.metadata?.namespace ?? '';
  }

  @Field(() => EventType, {
    nullable: true,
    description: 'Whether it is a normal event or a warning. Null if the event has no type.',
  })
  get type(): EventType | null {
    return Object.values(EventType).find((type: string) => type === this.event.type) ?? null;
  }

  @optionalText('What happened, in one word such as FailedScheduling.')
  get reason(): string | null {
    return toMessage(this.event.reason);
  }

  @kubeletMessage('A human-readable description of what happened.')
  get message(): string | null {
    return toMessage(this.event.message);
  }

  @count('How often it has happened.')
  get count(): number {
    return this.event.series?.count ?? this.event.count ?? 1;
  }

  @optionalTime('When it first happened.')
  get firstSeenAt(): number | null {
    return firstSeenAt(this.event);
  }

  @optionalTime('When it last happened.')
  get lastSeenAt(): number | null {
    return lastSeenAt(this.event);
  }

  @optionalText('What reported it, such as kubelet.')
  get source(): string | null {
    return toMessage(textOrNull(this.event.source?.component) ?? this.event.reportingComponent);
  }

  @optionalText('The kind of the object that it is about.')
  get objectKind(): string | null {
    return toMessage(this.event.involvedObject?.kind);
  }

  @optionalText('The name of the object that it is about.')
  get objectName(): string | null {
    return toMessage(this.event.involvedObject?.name);
  }

  @optionalText('The container that it is about, if it names one.')
  get container(): string | null {
    return toMessage(/^spec\.\w+\{(.+)\}$/.exec(this.event.involvedObject?.fieldPath ?? '')?.[1]);
  }
}

@ObjectType({ description: 'A page of events, the latest first.' })
@AllFields('viewer')
@CostWeight(LIVE_PAGE_WEIGHT)
export class EventPage extends PageOf(Event) {}
