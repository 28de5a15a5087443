import { Field, ObjectType } from '@nestjs/graphql';
import { cpu, gpu, memory, type Resource, type SeriesField } from '#core/processing';
import { CpuMetrics, GpuMetrics, MemoryMetrics, Window, type Series } from '#core/query';
import { GroupSeries, type GroupTotals } from '#features/groups';
import { AllFields, CostWeight } from '#platform/api';

@ObjectType({
  description:
    "A node pool's history over one window. Its latest values are those of the cluster's newest round in the window.",
})
@AllFields('viewer')
@CostWeight(10)
export class NodePoolMetrics {
  constructor(
    private readonly totals: GroupTotals,
    private readonly groupId: string,
  ) {}

  @Field(() => Window, { description: 'The time axis of its series.' })
  get window(): Window {
    return new Window(this.totals.window);
  }

  @Field(() => CpuMetrics, { description: 'Used, requested and allocatable CPU, in cores.' })
  get cpu(): CpuMetrics {
    return new CpuMetrics({ seriesOf: (field) => this.seriesOf(cpu, field) });
  }

  @Field(() => MemoryMetrics, { description: 'Used, requested and allocatable memory, in bytes.' })
  get memory(): MemoryMetrics {
    return new MemoryMetrics({ seriesOf: (field) => this.seriesOf(memory, field) });
  }

  @Field(() => GpuMetrics, { description: 'Requested and allocatable GPUs.' })
  get gpu(): GpuMetrics {
    return new GpuMetrics({ seriesOf: (field) => this.seriesOf(gpu, field) });
  }

  seriesOf(resource: Resource, field: SeriesField): Series {
    return new GroupSeries(this.totals, this.groupId, { resource, field });
  }
}
