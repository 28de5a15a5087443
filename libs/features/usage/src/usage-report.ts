import { Field, Float, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Cluster } from '#core/clusters';
import { AllFields, ComputedAsReport, CostWeight, DateTimeScalar, OptionalText } from '#platform/api';
import type { RowValues } from './usage-metrics.js';

/** The kinds are declared in the order in which a report lists them. */
export enum UsageRowKind {
  GROUP = 'GROUP',
  UNLABELLED = 'UNLABELLED',
  SYSTEM = 'SYSTEM',
  IDLE = 'IDLE',
  TOTAL = 'TOTAL',
}

registerEnumType(UsageRowKind, {
  name: 'UsageRowKind',
  description: 'What a row of a usage and cost report represents.',
  valuesMap: {
    GROUP: { description: 'The pods and PersistentVolumeClaims (PVCs) of one group.' },
    UNLABELLED: {
      description:
        'Pods and PVCs that lack the label. When grouping by WORKLOAD, this row also has the PVCs of a namespace, and its bare pods and ownerless Jobs that do not recur. When grouping by POOL, it has PVCs, and pods on nodes in no pool.',
    },
    SYSTEM: {
      description:
        'What nodes used beyond their pods (the kubelet, the runtime and the system), and the requests of pods that no kubelet had reported yet.',
    },
    IDLE: { description: 'What was allocatable and not allocated.' },
    TOTAL: { description: 'The sum of all the other rows.' },
  },
});

const valueField = (description: string) => Field(() => Float, { nullable: true, description });
const ALLOCATED =
  'It is the larger of usage and requests, for each workload on each class of nodes in each hour. For IDLE, it is the allocatable amount that remains.';

@ObjectType({
  description:
    'The usage and cost of one group in one period. A value that was never measured or set is null.',
})
@AllFields('viewer')
export class UsageRow implements RowValues {
  @Field(() => UsageRowKind, { description: 'What the row represents.' })
  kind!: UsageRowKind;

  @OptionalText("The cluster's name, when grouping by CLUSTER.")
  cluster!: string | null;

  @OptionalText('The node pool, when grouping by POOL.')
  pool!: string | null;

  @OptionalText('The namespace, when grouping by NAMESPACE or WORKLOAD.')
  namespace!: string | null;

  @OptionalText("The workload's kind, when grouping by WORKLOAD.")
  workloadKind!: string | null;

  @OptionalText("The workload's name, when grouping by WORKLOAD.")
  workload!: string | null;

  @OptionalText("The label's value, when grouping by LABEL.")
  labelValue!: string | null;

  @valueField('Cores in use, times hours.')
  usedCoreHours!: number | null;

  @valueField('Cores requested, times hours.')
  requestedCoreHours!: number | null;

  @valueField(`Core-hours allocated. ${ALLOCATED}`)
  allocatedCoreHours!: number | null;

  @valueField('GiB of working set, times hours.')
  usedGibHours!: number | null;

  @valueField('GiB of memory requested, times hours.')
  requestedGibHours!: number | null;

  @valueField(`GiB-hours of memory allocated. ${ALLOCATED}`)
  allocatedGibHours!: number | null;

  @valueField('The size in GiB of PVCs, times the hours for which they were bound, mounted or not.')
  claimGibHours!: number | null;

  @valueField('Bytes that pods sent, including to each other.')
  sentBytes!: number | null;

  @valueField(
    'GPUs requested, times hours. It does not say how busy they were, and leaves out GPUs from ResourceClaims. For IDLE, the GPUs that no pod requested.',
  )
  gpuHours!: number | null;

  @valueField(
    'The cost of allocated CPU, memory and GPUs, PVCs and bytes sent, plus `sharedCost`. Null if none of them had a price.',
  )
  cost!: number | null;

  @valueField(
    'The part of `cost` that comes from `shareIdle` and `sharedNamespaces`. It is negative in a row whose cost was shared out.',
  )
  sharedCost!: number | null;

  @valueField('The allocated core-hours on nodes that had no price, which `cost` leaves out.')
  unpricedCoreHours!: number | null;

  @valueField('The GPU-hours that had no price, which `cost` leaves out.')
  unpricedGpuHours!: number | null;
}

const COVERAGE =
  'The fraction of the elapsed period that was collected, from 0 to 1. Missing nodes and pods lower it too.';

@ObjectType({ description: 'How much of a period was collected from one cluster.' })
@AllFields('viewer')
export class ClusterCoverage {
  @Field(() => Cluster, { description: 'The cluster.' })
  cluster!: Cluster;

  @Field(() => Float, { description: COVERAGE })
  coverage!: number;
}

@ObjectType({
  description: 'One period of a usage and cost report. It begins and ends on whole hours of UTC.',
})
@AllFields('viewer')
class UsagePeriod {
  @Field({
    description:
      'A month or day, such as 2026-11 or 2026-11-30. For a whole range, it is the first and last day, separated by a slash.',
  })
  name!: string;

  @Field(() => DateTimeScalar, { description: 'The start of the period, inclusive.' })
  start!: number;

  @Field(() => DateTimeScalar, { description: 'The end of the period, exclusive.' })
  end!: number;

  @Field(() => Float, {
    description: `${COVERAGE} It is the mean over the clusters. Usage that was not collected is not in any row.`,
  })
  coverage!: number;

  @Field(() => [ClusterCoverage], {
    description: 'The coverage of each cluster. Clusters registered after the period are omitted.',
  })
  clusters!: ClusterCoverage[];

  @Field(() => [UsageRow], {
    description: 'The groups, largest first, followed by UNLABELLED, SYSTEM and IDLE.',
  })
  rows!: UsageRow[];

  @Field(() => UsageRow, {
    description:
      "The sum of the rows. In a report of whole clusters, its CPU and memory are the clusters' own totals, and its allocated hours are what was allocatable.",
  })
  total!: UsageRow;
}

@ObjectType({ description: 'A usage and cost report across clusters, for chargeback.' })
@AllFields('viewer')
@CostWeight(50_000)
@ComputedAsReport()
export class UsageReport {
  @Field({ description: 'The time zone of the days and months in the report.' })
  timeZone!: string;

  @Field(() => [UsagePeriod], { description: 'The periods that have begun, oldest first.' })
  periods!: UsagePeriod[];
}
