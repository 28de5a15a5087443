import { ArgsType, Field, Float, Int, IntersectionType, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Resources } from '#core/live';
import { Component, ComponentFilter } from '#core/query';
import { HOURS_PER_MONTH } from '#features/prices';
import {
  AllFields,
  ComputedAsReport,
  CostWeight,
  DurationScalar,
  LocatedBy,
  OptionalText,
  PageArgs,
  PageOf,
} from '#platform/api';
import { GIB } from '#platform/common';
import { DAY_MS } from '#platform/config';
import type { ResourceAmounts as Amounts } from '#platform/kubernetes';
import type { ContainerSizing } from './sizing/pod-sizer.js';
import type { ReplicaRates } from './replica-rates.js';
import { toMillionths } from './savings-total.js';
import type { ContainerEvidence } from './evidence/evidence.js';
import { managerOf } from './sizing/managed-by.js';
import { patchFor } from './sizing/patch.js';
import { Risk } from './sizing/risks.js';
import { CPU, MEMORY, type RequestAndLimit, type SizedResource } from './sizing/units.js';

registerEnumType(Risk, {
  name: 'Risk',
  description: 'A way in which a container is under-provisioned.',
  valuesMap: {
    CPU_ABOVE_REQUEST: {
      description:
        'The CPU usage percentile is above the request, so the container slows down on a busy node.',
    },
    MEMORY_ABOVE_REQUEST: {
      description: 'Peak memory is above the request, so the pod is among the first to be evicted.',
    },
    MEMORY_NEAR_LIMIT: {
      description: 'The memory limit is less than the peak multiplied by the memory margin.',
    },
    OOM_KILLED: {
      description: 'The container was OOM-killed, and its limit has not since been raised enough.',
    },
    POSSIBLY_OOM_KILLED: {
      description:
        'The container exited with code 137, and no failed probe or shutdown explains it. Some runtimes report OOM kills this way.',
    },
    CPU_THROTTLED: {
      description:
        'At its current CPU limit, the container was throttled in at least 10% of its CFS periods, and for at least 10 minutes of a day.',
    },
  },
});

const amount = (description: string) => Field(() => Float, { nullable: true, description });
const FREED =
  'across all replicas. Negative if the container needs more, and null if there is no recommendation.';

@ObjectType({
  description:
    'Recommended requests and limits for one container of a workload, based on the history of all its pods with the same role.',
})
@AllFields('viewer')
@LocatedBy(({ workload }: Recommendation) => workload)
export class Recommendation {
  @Field(() => Component, { description: 'The workload.' })
  readonly workload: Component;

  private readonly evidence: ContainerEvidence;
  /** Sorting and totals ask for these several times. */
  private readonly freed: Record<'cpuCores' | 'memoryBytes', number | null>;

  constructor(
    workload: Component,
    private readonly sizing: ContainerSizing,
    private readonly rates: ReplicaRates | null,
  ) {
    this.workload = workload;
    this.evidence = sizing.evidence;
    const { requests } = this;
    this.freed = {
      cpuCores: this.freedBy(requests, 'cpuCores'),
      memoryBytes: this.freedBy(requests, 'memoryBytes'),
    };
  }

  @OptionalText(
    "Which of the workload's pods this applies to, if they are not all replicas: a controller such as `StatefulSet/db-data`, or a step or part such as `extract`. Null if it applies to all of them.",
  )
  get role(): string | null {
    return this.sizing.pod.role;
  }

  @Field({ description: "The container's name." })
  get container(): string {
    return this.evidence.container;
  }

  @Field(() => Resources, { description: 'The CPU and memory requests in the newest pod.' })
  get currentRequests(): Amounts {
    return this.evidence.current.requests;
  }

  @Field(() => Resources, { description: 'The CPU and memory limits in the newest pod.' })
  get currentLimits(): Amounts {
    return this.evidence.current.limits;
  }

  @Field(() => Resources, {
    nullable: true,
    description:
      'The recommended requests. Null if there is no recommendation, and `reason` says why. A resource that a VPA controls is null. So is one that an HPA scales on, unless only its limit changes.',
  })
  get requests(): Amounts | null {
    return this.recommended('request');
  }

  @Field(() => Resources, {
    nullable: true,
    description:
      'The recommended limits. For a resource that has a recommended request, null means no limit.',
  })
  get limits(): Amounts | null {
    return this.recommended('limit');
  }

  @Field({ description: 'What the recommendation is based on, or why there is none.' })
  get reason(): string {
    return this.sizing.reason;
  }

  @Field(() => [Risk], { description: 'The ways in which the container is under-provisioned, if any.' })
  get risks(): Risk[] {
    return this.sizing.risks;
  }

  @Field(() => Float, {
    description: 'How many seconds of the history window the container was measured for, in any pod.',
  })
  get historySeconds(): number {
    return this.evidence.historySeconds;
  }

  @Field(() => Int, {
    description: 'How many pods the container was measured in, including pods that no longer exist.',
  })
  get pods(): number {
    return this.evidence.pods;
  }

  @Field(() => Float, {
    description:
      'How many replicas are running. For a batch job, or while none is running, it is the average over time.',
  })
  get replicas(): number {
    return this.evidence.replicas;
  }

  @amount("The highest of the pods' CPU usage percentiles, in cores.")
  get cpuPercentileCores(): number | null {
    return this.evidence.cpuCores;
  }

  @amount(
    "Throttled CFS periods divided by all periods, on the worst pod's worst day at `throttledLimitCores`, or over all of a batch job's runs. Null if throttling is unknown, or too slight to affect the recommendation.",
  )
  get throttledFraction(): number | null {
    return this.evidence.throttling[0]?.fraction ?? null;
  }

  @amount(
    'The highest CPU limit at which the container was throttled, in cores. Null if `throttledFraction` is.',
  )
  get throttledLimitCores(): number | null {
    return this.evidence.throttling[0]?.limitCores ?? null;
  }

  @amount('The highest working set of the container in any pod, in bytes.')
  get peakMemoryBytes(): number | null {
    return this.evidence.peakBytes;
  }

  @amount(`The cores that the recommendation frees ${FREED}`)
  get freedCpuCores(): number | null {
    return this.freed.cpuCores;
  }

  @amount(`The bytes of memory that the recommendation frees ${FREED}`)
  get freedMemoryBytes(): number | null {
    return this.freed.memoryBytes;
  }

  @amount(
    'What the freed CPU and memory cost in a month of 730 hours, at the current prices of the nodes that the replicas run on. Negative if the container needs more. Null if there is no recommendation, or those nodes have no price.',
  )
  get monthlySavings(): number | null {
    if (!this.rates || !this.requests) return null;
    const { coreHour, gibHour } = this.rates;
    const hourly = (this.freedCpuCores ?? 0) * coreHour + ((this.freedMemoryBytes ?? 0) / GIB) * gibHour;
    return toMillionths(hourly * HOURS_PER_MONTH);
  }

  @OptionalText(
    'YAML for `kubectl patch --patch-file`. kubetide never applies it. Null if there is no recommendation, the workload is not a Deployment, StatefulSet, DaemonSet or CronJob, an operator owns it, the container is injected, or new pods would be refused. `reason` says which.',
  )
  get patch(): string | null {
    return patchFor(this.sizing);
  }

  @OptionalText(
    'The operator or tool that may revert a change made with kubectl, judging by owners and labels.',
  )
  get managedBy(): string | null {
    return managerOf(this.sizing.pod);
  }

  private recommended(side: keyof RequestAndLimit): Amounts | null {
    const { settings } = this.sizing;
    const amountOf = ({ name, scale }: SizedResource): number | null => {
      const units = settings[name]?.[side] ?? null;
      return units === null ? null : units / scale;
    };
    return (settings.cpu ?? settings.memory)
      ? { cpuCores: amountOf(CPU), memoryBytes: amountOf(MEMORY), ephemeralStorageBytes: null }
      : null;
  }

  private freedBy(requests: Amounts | null, resource: 'cpuCores' | 'memoryBytes'): number | null {
    const { current, replicas } = this.evidence;
    const recommended = requests?.[resource] ?? null;
    return recommended === null
      ? null
      : toMillionths(((current.requests[resource] ?? 0) - recommended) * replicas);
  }
}

@ObjectType({ description: 'A page of recommendations, starting with those that save the most.' })
@AllFields('viewer')
@CostWeight(10_000)
@ComputedAsReport()
export class RecommendationPage extends PageOf(Recommendation) {
  @Field(() => Float, {
    description: 'The cores freed by the matches that are over-provisioned, over all pages.',
  })
  freedCpuCores!: number;

  @Field(() => Float, {
    description: 'The bytes of memory freed by the matches that are over-provisioned, over all pages.',
  })
  freedMemoryBytes!: number;

  @Field(() => Float, {
    description: 'The cores needed by the matches that are under-provisioned, over all pages.',
  })
  neededCpuCores!: number;

  @Field(() => Float, {
    description: 'The bytes of memory needed by the matches that are under-provisioned, over all pages.',
  })
  neededMemoryBytes!: number;

  @Field(() => Float, {
    description: "Freed minus needed, which is the sum of all the matches' `freedCpuCores`.",
  })
  netCpuCores!: number;

  @Field(() => Float, {
    description: "Freed minus needed, which is the sum of all the matches' `freedMemoryBytes`.",
  })
  netMemoryBytes!: number;

  @amount("The sum of all the matches' `monthlySavings`. Null if none of them has any.")
  netMonthlySavings!: number | null;

  @Field(() => Int, { description: 'How many matches have a risk, over all pages.' })
  atRiskCount!: number;
}

@ArgsType()
export class HistoryArgs {
  @Field(() => DurationScalar, {
    nullable: true,
    defaultValue: 14 * DAY_MS,
    description: 'How far back to look, extended to the start of an hour. Expired samples are not included.',
  })
  history!: number | null;
}

@ArgsType()
export class RecommendationsArgs extends IntersectionType(PageArgs, HistoryArgs) {
  @Field(() => ComponentFilter, {
    nullable: true,
    description: 'Selects the workloads. `alive` is not supported here.',
  })
  filter?: ComponentFilter | null;

  @Field(() => Boolean, {
    nullable: true,
    description:
      'If true, returns only containers with a risk: OOM kills first, then the most under-provisioned. If false, returns only containers without a risk.',
  })
  atRisk?: boolean | null;
}

@ArgsType()
export class FleetRecommendationsArgs extends RecommendationsArgs {
  @OptionalText("A Kubernetes label selector for the clusters' own labels. All clusters, if omitted.")
  clusterSelector?: string | null;
}
