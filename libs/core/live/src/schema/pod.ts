import { Field, ObjectType, registerEnumType } from '@nestjs/graphql';
import { podKey } from '#core/processing';
import { AllFields, CostWeight, PageOf } from '#platform/api';
import { textOrNull } from '#platform/common';
import {
  isConditionTrue,
  kubeletUid,
  podResources,
  summarizePod,
  type PodResources,
  type V1Pod,
} from '#platform/kubernetes';
import { pendingReason } from '../objects/pending-reason.js';
import { ObjectCondition, toConditions } from './condition.js';
import { Container, ContainerRole } from './container.js';
import {
  count,
  flag,
  kubeletMessage,
  LIVE_PAGE_WEIGHT,
  optionalText,
  optionalTime,
  text,
  texts,
  toMessage,
  toTime,
} from './fields.js';
import { NamespacedObject } from './live-object.js';
import { Resources } from './resources.js';

export enum PodPhase {
  PENDING = 'Pending',
  RUNNING = 'Running',
  SUCCEEDED = 'Succeeded',
  FAILED = 'Failed',
  UNKNOWN = 'Unknown',
}
registerEnumType(PodPhase, {
  name: 'PodPhase',
  description: "The phase of a pod's lifecycle.",
  valuesMap: {
    PENDING: { description: 'It waits for a node, an image or its init containers.' },
    RUNNING: { description: 'At least one container is running or being restarted.' },
    SUCCEEDED: { description: 'All its containers have terminated successfully and will not restart.' },
    FAILED: {
      description: 'All its containers have terminated and will not restart, and at least one failed.',
    },
    UNKNOWN: { description: 'Its state could not be determined.' },
  },
});

@ObjectType({ description: 'A pod, as the API server has it now.' })
@AllFields('viewer')
export class Pod extends NamespacedObject<V1Pod> {
  readonly kind = 'Pod';
  private knownResources: PodResources | undefined;

  get resources(): PodResources {
    return (this.knownResources ??= podResources(this.object));
  }

  get componentKey(): string {
    return podKey(this.nodeName ?? '', kubeletUid(this.object));
  }

  @Field(() => PodPhase, {
    description: 'Its phase. A pod that keeps crashing is still RUNNING.',
  })
  get phase(): PodPhase {
    return (
      Object.values(PodPhase).find((phase: string) => phase === this.object.status?.phase) ?? PodPhase.UNKNOWN
    );
  }

  @text('The STATUS column of kubectl get pods in Kubernetes 1.34, such as CrashLoopBackOff.')
  get status(): string {
    return toMessage(summarizePod(this.object).status) ?? PodPhase.UNKNOWN;
  }

  @count('The RESTARTS column of kubectl get pods. Plain init containers count only until they are done.')
  get restarts(): number {
    return summarizePod(this.object).restarts;
  }

  @count("The first number in kubectl's READY column.")
  get readyContainers(): number {
    return summarizePod(this.object).ready;
  }

  @count("The second number in kubectl's READY column: regular containers and sidecars.")
  get totalContainers(): number {
    return summarizePod(this.object).total;
  }

  @flag('Whether its Ready condition is True, so that Services send it traffic.')
  get ready(): boolean {
    return isConditionTrue(this.object, 'Ready');
  }

  @kubeletMessage(
    "Why it is PENDING: the scheduler's message, or what keeps a container from starting. Null in other phases.",
  )
  get pendingReason(): string | null {
    return toMessage(pendingReason(this.object));
  }

  @optionalText("The pod's status message, such as why it was evicted.")
  get message(): string | null {
    return toMessage(this.object.status?.message);
  }

  @optionalText('Its primary IP address. Null until it has one.')
  get ip(): string | null {
    return textOrNull(this.object.status?.podIP);
  }

  @optionalText('The name of its node. Null until it has been scheduled.')
  get nodeName(): string | null {
    return textOrNull(this.object.spec?.nodeName);
  }

  @optionalText('The node on which other pods are being preempted to make room for it.')
  get nominatedNodeName(): string | null {
    return textOrNull(this.object.status?.nominatedNodeName);
  }

  @texts('The additional condition types that must be True before it is ready.')
  get readinessGates(): string[] {
    return this.object.spec?.readinessGates?.map(({ conditionType }) => conditionType) ?? [];
  }

  @flag("Whether it uses its node's network.")
  get hostNetwork(): boolean {
    return this.object.spec?.hostNetwork ?? false;
  }

  @optionalText('Guaranteed, Burstable or BestEffort.')
  get qosClass(): string | null {
    return textOrNull(this.object.status?.qosClass);
  }

  @optionalTime('When the kubelet acknowledged it.')
  get startedAt(): number | null {
    return toTime(this.object.status?.startTime);
  }

  @Field(() => [ObjectCondition], { description: 'Its conditions, such as PodScheduled and Ready.' })
  get conditions(): ObjectCondition[] {
    return toConditions(this.object.status?.conditions);
  }

  @Field(() => Resources, {
    description:
      'Its requests as the scheduler counts them, including init containers, sidecars and overhead.',
  })
  get requests(): Resources {
    return this.resources.requests;
  }

  @Field(() => Resources, {
    description:
      'The limits of the whole pod. An amount is null if a container has no limit, unless a pod-level limit is set.',
  })
  get limits(): Resources {
    return this.resources.limits;
  }

  @Field(() => [Container], {
    description: 'Its containers in start order, including init containers and sidecars, each with its role.',
  })
  get containers(): Container[] {
    const { initContainers = [], containers = [] } = this.object.spec ?? {};
    return [
      ...initContainers.map(
        (spec) =>
          new Container(
            this,
            spec,
            spec.restartPolicy === 'Always' ? ContainerRole.SIDECAR : ContainerRole.INIT,
          ),
      ),
      ...containers.map((spec) => new Container(this, spec, ContainerRole.REGULAR)),
    ];
  }

  @texts('The names of the PersistentVolumeClaims that it mounts, whether or not they exist.')
  get claimNames(): string[] {
    return pvcNamesOf(this.object);
  }
}

/** Returns the names of a pod's PVCs. Kubernetes names an ephemeral volume's PVC after the pod and the volume. */
export function pvcNamesOf({ metadata, spec }: V1Pod): string[] {
  const names = spec?.volumes?.map(
    ({ name, persistentVolumeClaim }) =>
      persistentVolumeClaim?.claimName ?? `${metadata?.name ?? ''}-${name}`,
  );
  return [...new Set(names)];
}

@ObjectType({ description: 'A page of pods, by namespace and name.' })
@AllFields('viewer')
@CostWeight(LIVE_PAGE_WEIGHT)
export class PodPage extends PageOf(Pod) {}
