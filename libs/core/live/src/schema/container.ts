import type { V1Container, V1ContainerStateTerminated, V1ContainerStatus } from '@kubernetes/client-node';
import { Field, ObjectType, registerEnumType } from '@nestjs/graphql';
import { componentKeys } from '#core/processing';
import { AllFields, LocatedBy } from '#platform/api';
import { textOrNull } from '#platform/common';
import { toResources, type PodResources, type V1Pod } from '#platform/kubernetes';
import {
  count,
  flag,
  kubeletMessage,
  optionalCount,
  optionalText,
  optionalTime,
  text,
  toMessage,
  toTime,
} from './fields.js';
import type { NamespacedObject } from './live-object.js';
import { Resources } from './resources.js';

/** The part of `Pod` that a container uses. Importing `Pod` itself would create an import cycle. */
interface ParentPod extends NamespacedObject<V1Pod> {
  readonly resources: PodResources;
  readonly componentKey: string;
}

export enum ContainerRole {
  INIT = 'INIT',
  SIDECAR = 'SIDECAR',
  REGULAR = 'REGULAR',
}
registerEnumType(ContainerRole, {
  name: 'ContainerRole',
  description: "A container's role in its pod.",
  valuesMap: {
    INIT: { description: 'Runs to completion before the next container starts.' },
    SIDECAR: { description: 'Starts among the init containers, and keeps running.' },
    REGULAR: { description: 'Starts once the pod has been initialized.' },
  },
});

enum ContainerState {
  WAITING = 'WAITING',
  RUNNING = 'RUNNING',
  TERMINATED = 'TERMINATED',
}
registerEnumType(ContainerState, {
  name: 'ContainerState',
  description: 'What a container is doing.',
  valuesMap: {
    WAITING: { description: 'It is waiting to start or restart.' },
    RUNNING: { description: 'Its process is running.' },
    TERMINATED: { description: 'Its process has ended.' },
  },
});

@ObjectType({ description: 'How one run of a container ended.' })
@AllFields('viewer')
class Termination {
  @optionalText('The cause, such as OOMKilled, Error or Completed.')
  reason!: string | null;

  @count('The exit code of its process. 137 means that it was killed.')
  exitCode!: number;

  @optionalTime('When the run began.')
  startedAt!: number | null;

  @optionalTime('When the run ended.')
  finishedAt!: number | null;
}

function toTermination({ reason, exitCode, startedAt, finishedAt }: V1ContainerStateTerminated): Termination {
  return {
    reason: toMessage(reason),
    exitCode,
    startedAt: toTime(startedAt),
    finishedAt: toTime(finishedAt),
  };
}

@ObjectType({ description: 'A container of a live pod. Its command and environment are never served.' })
@AllFields('viewer')
@LocatedBy(({ pod }: Container) => pod)
export class Container {
  @Field(() => ContainerRole, { description: 'Its role in its pod.' })
  readonly role: ContainerRole;

  /** The status is undefined until the kubelet has reported on the container. */
  readonly status: V1ContainerStatus | undefined;

  constructor(
    readonly pod: ParentPod,
    private readonly spec: V1Container,
    role: ContainerRole,
  ) {
    const { initContainerStatuses = [], containerStatuses = [] } = pod.object.status ?? {};
    this.status = [...initContainerStatuses, ...containerStatuses].find(({ name }) => name === spec.name);
    this.role = role;
  }

  get componentKey(): string {
    return componentKeys.container(this.pod.componentKey, this.name);
  }

  @text('Its name, which is unique in its pod.')
  get name(): string {
    return this.spec.name;
  }

  @text("The image in the pod's spec.")
  get image(): string {
    return this.spec.image ?? '';
  }

  @optionalText('The image that was pulled, usually with its digest. Null until it is pulled.')
  get imageId(): string | null {
    return textOrNull(this.status?.imageID);
  }

  @Field(() => Resources, {
    description: 'Its requests. During a resize, the larger of the old and new values.',
  })
  get requests(): Resources {
    return this.pod.resources.containers.get(this.name)?.requests ?? toResources(null);
  }

  @Field(() => Resources, {
    description: 'Its limits. During a resize, the larger of the old and new values.',
  })
  get limits(): Resources {
    return this.pod.resources.containers.get(this.name)?.limits ?? toResources(null);
  }

  @flag('Whether it passes its readiness probe.')
  get ready(): boolean {
    return this.status?.ready ?? false;
  }

  @optionalCount('How often it has been restarted. Null until its node has reported on it.')
  get restarts(): number | null {
    return this.status?.restartCount ?? null;
  }

  @Field(() => ContainerState, {
    nullable: true,
    description: 'What it is doing. Null until its node has reported on it.',
  })
  get state(): ContainerState | null {
    const { running, terminated, waiting } = this.status?.state ?? {};
    if (running) return ContainerState.RUNNING;
    if (terminated) return ContainerState.TERMINATED;
    return waiting ? ContainerState.WAITING : null;
  }

  @optionalText('Why it is not running, such as ImagePullBackOff or Completed.')
  get reason(): string | null {
    const { waiting, terminated } = this.status?.state ?? {};
    return toMessage((waiting ?? terminated)?.reason);
  }

  @kubeletMessage('A human-readable description of why it is waiting.')
  get message(): string | null {
    return toMessage(this.status?.state?.waiting?.message);
  }

  @optionalTime('When its current run began. Null while it is waiting.')
  get startedAt(): number | null {
    const { running, terminated } = this.status?.state ?? {};
    return toTime((running ?? terminated)?.startedAt);
  }

  @Field(() => Termination, {
    nullable: true,
    description: 'Its most recent termination, whether or not it has restarted since.',
  })
  get lastTermination(): Termination | null {
    const terminated = this.status?.state?.terminated ?? this.status?.lastState?.terminated;
    return terminated ? toTermination(terminated) : null;
  }
}
