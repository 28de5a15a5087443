import { ArgsType, Field, Float, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { DurationScalar, OptionalText, PageArgs, PageOf } from '#api';
import { DAY_MS } from '#config';
import type { Resources as Amounts } from '#kubernetes';
import { Resources } from '#live';
import { Component, ComponentFilter } from '#query';
import { Risk, type Advice } from './advise.js';
import type { Evidence } from './evidence.js';
import { cpuLimitFor, patchFor } from './patch.js';

registerEnumType(Risk, {
  name: 'Risk',
  description: 'A way in which a container has less than it needs.',
  valuesMap: {
    CPU_ABOVE_REQUEST: {
      description: 'Its percentile of CPU is above its request, so a busy node slows it.',
    },
    MEMORY_ABOVE_REQUEST: {
      description: 'Its peak is above its request, so it is among the first to be evicted.',
    },
    MEMORY_NEAR_LIMIT: { description: 'Its limit leaves less than the margin above its peak.' },
    OOM_KILLED: {
      description: 'It was killed for lack of memory, and its limit has not since been raised enough.',
    },
  },
});

const amount = (description: string) => Field(() => Float, { nullable: true, description });
const FREED = 'across its replicas. Negative if it needs more; null without advice.';

@ObjectType({
  description: 'Requests and limits for one container of a workload, from all of its pods in the history.',
})
export class Recommendation {
  @Field(() => Component, { description: 'The workload.' })
  readonly workload: Component;

  constructor(
    workload: Component,
    private readonly evidence: Evidence,
    private readonly advice: Advice,
  ) {
    this.workload = workload;
  }

  @Field({ description: "The container's name." })
  get container(): string {
    return this.evidence.container;
  }

  @Field(() => Resources, { description: 'The CPU and memory that its newest pod requests.' })
  get currentRequests(): Amounts {
    return this.evidence.current.requests;
  }

  @Field(() => Resources, { description: 'The CPU and memory that its newest pod is limited to.' })
  get currentLimits(): Amounts {
    return this.evidence.current.limits;
  }

  @Field(() => Resources, {
    nullable: true,
    description:
      'Null, with a reason, where the history does not support advice; so is a resource that an autoscaler scales on.',
  })
  get requests(): Amounts | null {
    const { cpuCores, memoryBytes } = this.advice;
    return cpuCores === null && memoryBytes === null
      ? null
      : { cpuCores, memoryBytes, ephemeralStorageBytes: null };
  }

  @Field(() => Resources, {
    nullable: true,
    description:
      'The memory that is to be requested, and no limit on CPU unless a LimitRange would impose a lower one.',
  })
  get limits(): Amounts | null {
    return this.requests && { ...this.requests, cpuCores: cpuLimitFor(this.evidence, this.advice) };
  }

  @Field({ description: 'What the advice rests on, or why there is none.' })
  get reason(): string {
    return this.advice.reason;
  }

  @Field(() => [Risk], { description: 'Empty unless it is under-provisioned.' })
  get risks(): Risk[] {
    return this.advice.risks;
  }

  @Field(() => Float, { description: 'For how many seconds of the window it was measured, in any pod.' })
  get historySeconds(): number {
    return this.evidence.historySeconds;
  }

  @Field(() => Int, { description: 'How many pods it was measured in, those that have gone included.' })
  get pods(): number {
    return this.evidence.pods;
  }

  @Field(() => Float, {
    description: 'How many run now; for a Job or CronJob, or while none does, how many ran on average.',
  })
  get replicas(): number {
    return this.evidence.replicas;
  }

  @amount("The largest of its pods' percentiles of CPU use, in cores.")
  get cpuPercentileCores(): number | null {
    return this.evidence.cpuCores;
  }

  @amount('The highest working set of any of its pods, in bytes.')
  get peakMemoryBytes(): number | null {
    return this.evidence.peakBytes;
  }

  @amount(`The cores that the advice frees ${FREED}`)
  get freedCpuCores(): number | null {
    return this.freed('cpuCores');
  }

  @amount(`The bytes of memory that the advice frees ${FREED}`)
  get freedMemoryBytes(): number | null {
    return this.freed('memoryBytes');
  }

  @OptionalText(
    'YAML for `kubectl patch --patch-file`; kubetide applies nothing. Null without advice, for a kind other than Deployment, StatefulSet, DaemonSet and CronJob, and for a container that is injected.',
  )
  get patch(): string | null {
    return patchFor(this.evidence, this.advice);
  }

  private freed(resource: 'cpuCores' | 'memoryBytes'): number | null {
    const { current, replicas } = this.evidence;
    const advised = this.advice[resource];
    return advised === null
      ? null
      : Number((((current.requests[resource] ?? 0) - advised) * replicas).toFixed(6));
  }
}

@ObjectType({ description: 'A page of recommendations, those that free most first.' })
export class RecommendationPage extends PageOf(Recommendation) {
  @Field(() => Float, { description: 'The cores freed by all the matches that free some, over all pages.' })
  freedCpuCores!: number;

  @Field(() => Float, {
    description: 'The bytes of memory freed by all the matches that free some, over all pages.',
  })
  freedMemoryBytes!: number;

  @Field(() => Int, { description: 'How many matches have a risk, over all pages.' })
  atRiskCount!: number;
}

@ArgsType()
export class RecommendationsArgs extends PageArgs {
  @Field(() => ComponentFilter, { nullable: true, description: 'Which workloads. It takes no `alive`.' })
  filter?: ComponentFilter | null;

  @Field(() => DurationScalar, {
    nullable: true,
    defaultValue: 14 * DAY_MS,
    description: 'How far back to look, widened to a whole hour. Samples that have expired are not seen.',
  })
  history!: number | null;

  @Field(() => Boolean, {
    nullable: true,
    description:
      'True: only those with a risk, OOM kills first and then those that lack most. False: only those without.',
  })
  atRisk?: boolean | null;
}

@ArgsType()
export class FleetRecommendationsArgs extends RecommendationsArgs {
  @OptionalText("A Kubernetes label selector for the clusters' own labels. All clusters, if omitted.")
  clusterSelector?: string | null;
}
