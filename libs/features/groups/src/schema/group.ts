import { Field, ObjectType } from '@nestjs/graphql';
import { cpu, gpu, Level, memory, network, storage, type Resource, type SeriesField } from '#core/processing';
import { CpuMetrics, GpuMetrics, MemoryMetrics, NetworkMetrics, StorageMetrics, Window } from '#core/query';
import { AllFields, ComputedAsReport, CostWeight, PageOf } from '#platform/api';
import type { GroupValues } from '../group-keys.js';
import type { GroupTotals } from '../totals/group-totals.js';
import { GroupSeries } from './group-series.js';

@ObjectType({
  description:
    "The total of the components that had the same values. Its averages cover all the time in which its clusters were measured, and its latest values are those of the newest round, so groups add up. A ratio divides the group's sums. Where samples have expired, an hour's average stands for its samples.",
})
@AllFields('viewer')
@CostWeight(10)
export class Group {
  @Field(() => [String], {
    nullable: 'items',
    description: 'One for each key in `by`; null where the members have none.',
  })
  readonly values: GroupValues;

  constructor(
    values: GroupValues,
    private readonly id: string,
    private readonly totals: GroupTotals,
  ) {
    this.values = values;
  }

  @Field(() => CpuMetrics, { description: 'CPU usage, requests and limits, in cores.' })
  get cpu(): CpuMetrics {
    return new CpuMetrics(this.scope(cpu));
  }

  @Field(() => MemoryMetrics, { description: 'Memory usage, requests and limits, in bytes.' })
  get memory(): MemoryMetrics {
    return new MemoryMetrics(this.scope(memory));
  }

  @Field(() => NetworkMetrics, {
    nullable: true,
    description:
      'Network traffic. Null for containers and PersistentVolumeClaims (PVCs), which have no traffic of their own.',
  })
  get network(): NetworkMetrics | null {
    const { level } = this.totals;
    return level === Level.CONTAINER || level === Level.CLAIM
      ? null
      : new NetworkMetrics(this.scope(network));
  }

  @Field(() => StorageMetrics, { description: 'Disk usage, in bytes and inodes.' })
  get storage(): StorageMetrics {
    return new StorageMetrics(this.scope(storage));
  }

  @Field(() => GpuMetrics, {
    description: 'Requested and allocatable GPUs. It says nothing of their utilization.',
  })
  get gpu(): GpuMetrics {
    return new GpuMetrics(this.scope(gpu));
  }

  private scope(resource: Resource) {
    return { seriesOf: (field: SeriesField) => new GroupSeries(this.totals, this.id, { resource, field }) };
  }
}

@ObjectType({ description: 'A page of groups that share one window.' })
@AllFields('viewer')
@ComputedAsReport()
export class GroupPage extends PageOf(Group) {
  @Field(() => Window, {
    description:
      "The time axis of every item, on this page and the later ones. Its coverage is the mean of the clusters'.",
  })
  window!: Window;
}
