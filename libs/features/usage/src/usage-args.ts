import { ArgsType, Field, Float, ID, InputType, registerEnumType } from '@nestjs/graphql';
import { TimeRange } from '#core/query';
import { OptionalText } from '#platform/api';

export enum UsageGrouping {
  CLUSTER = 'CLUSTER',
  NAMESPACE = 'NAMESPACE',
  WORKLOAD = 'WORKLOAD',
  LABEL = 'LABEL',
  POOL = 'POOL',
}

registerEnumType(UsageGrouping, {
  name: 'UsageGrouping',
  description: 'What the rows of a usage and cost report are grouped by.',
  valuesMap: {
    CLUSTER: {
      description:
        'The cluster. Without this grouping, groups with the same name in several clusters share a row.',
    },
    NAMESPACE: { description: 'The namespace.' },
    WORKLOAD: { description: 'The namespace, kind and name of the workload.' },
    LABEL: {
      description:
        'The value that `label` had at the time: on the workload or PVC, or else on the pod, or else on the namespace.',
    },
    POOL: {
      description: 'The node pool that the pods ran in, by the labels that its nodes had at the time.',
    },
  },
});

export enum UsagePeriodLength {
  DAY = 'DAY',
  MONTH = 'MONTH',
}

registerEnumType(UsagePeriodLength, {
  name: 'UsagePeriodLength',
  description: "A calendar period, in the report's time zone.",
  valuesMap: {
    DAY: { description: 'From midnight to midnight.' },
    MONTH: { description: 'From the first day of one month to the first day of the next.' },
  },
});

const price = (description: string) => Field(() => Float, { nullable: true, description });

@InputType({ description: 'Prices, all in one currency of your choice. An omitted price adds no cost.' })
export class Prices {
  @price('The price of one core allocated for an hour.')
  coreHour?: number | null;

  @price('The price of one GiB of memory allocated for an hour.')
  gibHour?: number | null;

  @price('The price of one GPU requested for an hour.')
  gpuHour?: number | null;

  @price('The price of one GiB of PersistentVolumeClaim (PVC) size for an hour.')
  claimGibHour?: number | null;

  @price('The price of one GiB that pods send, to any destination.')
  sentGib?: number | null;
}

@ArgsType()
export class UsageArgs {
  @Field(() => [UsageGrouping], {
    nullable: true,
    description: 'Any combination of groupings. The default is LABEL if `label` is given, or else NAMESPACE.',
  })
  groupBy?: UsageGrouping[] | null;

  @OptionalText('The key of the label to group by, such as team.')
  label?: string | null;

  @OptionalText(
    'A calendar month, such as 2026-11, or `last`, instead of `range`. The default is the current month so far.',
  )
  month?: string | null;

  @Field(() => TimeRange, {
    nullable: true,
    description:
      'The time range, which is widened to whole periods. Without `period`, its start and end are moved back to whole hours of UTC, so that consecutive ranges count each hour once.',
  })
  range?: TimeRange | null;

  @Field(() => UsagePeriodLength, {
    nullable: true,
    description: 'Splits the report into days or months. If omitted, the whole range is one period.',
  })
  period?: UsagePeriodLength | null;

  @Field(() => String, {
    nullable: true,
    defaultValue: 'UTC',
    description: 'An IANA time zone name, such as Europe/Berlin.',
  })
  timeZone?: string | null;

  @Field(() => ID, { nullable: true, description: 'Only this cluster, instead of `clusterSelector`.' })
  clusterId?: string | null;

  @OptionalText("A Kubernetes label selector for the clusters' own labels. All clusters, if omitted.")
  clusterSelector?: string | null;

  @Field(() => [String], {
    nullable: true,
    description: 'Only these namespaces. The report then has no SYSTEM or IDLE row.',
  })
  namespaces?: string[] | null;

  @OptionalText(
    'A Kubernetes label selector for pods and PVCs. It matches the labels that they had at the time, with the same precedence as the LABEL grouping. The report then has no SYSTEM or IDLE row.',
  )
  labelSelector?: string | null;

  @Field(() => Prices, {
    nullable: true,
    description: 'Prices for every node and hour, instead of the stored ones.',
  })
  prices?: Prices | null;

  @Field(() => Boolean, {
    nullable: true,
    description:
      'Shares the cost of idle capacity among the pods that ran on the same class of nodes, in proportion to what their CPU, memory and GPUs cost.',
  })
  shareIdle?: boolean | null;

  @Field(() => [String], {
    nullable: true,
    description:
      "Namespaces, such as kube-system, whose cost is shared among the other pods of their cluster, in proportion to what those pods' CPU, memory and GPUs cost. A name that none of your clusters has had is an error.",
  })
  sharedNamespaces?: string[] | null;
}
