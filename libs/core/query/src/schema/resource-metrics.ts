import { Field, ObjectType } from '@nestjs/graphql';
import {
  cpu,
  FilesystemKind,
  filesystemOf,
  gpu,
  Level,
  memory,
  network,
  status,
  storage,
  type SeriesField,
} from '#core/processing';
import type { Device } from '#core/storage';
import { AllFields, DateTimeScalar } from '#platform/api';
import { ComponentSeries, Series, type SeriesScope } from './series.js';

/** One resource of a total that is computed when it is read. It has no interfaces or filesystems. */
interface ComputedScope {
  seriesOf: (field: SeriesField) => Series;
}

/** The base of the GraphQL types that expose one resource's series. */
abstract class ScopedMetrics<Scope extends SeriesScope | ComputedScope = SeriesScope | ComputedScope> {
  constructor(readonly scope: Scope) {}

  protected async eachDevice<Item>(toItem: (scope: SeriesScope, device: Device) => Item): Promise<Item[]> {
    const scope: SeriesScope | ComputedScope = this.scope;
    if ('seriesOf' in scope) return [];
    const { windowHistory, resource, component } = scope;
    const devices = await windowHistory.devices[resource.name](component);
    return devices.map((device) => toItem({ ...scope, device: device.name }, device));
  }
}

/** Gives a type one Series field for each declared field. */
function WithSeries(fields: readonly SeriesField[]) {
  return ({ prototype }: { prototype: ScopedMetrics }): void => {
    for (const field of fields) {
      Object.defineProperty(prototype, field.name, {
        get(this: ScopedMetrics) {
          return 'seriesOf' in this.scope
            ? this.scope.seriesOf(field)
            : new ComponentSeries(this.scope, field);
        },
      });
      Field(() => Series, { description: field.description })(prototype, field.name);
    }
  };
}

@ObjectType({ description: cpu.description })
@WithSeries(cpu.series)
@AllFields('viewer')
export class CpuMetrics extends ScopedMetrics {}

@ObjectType({ description: memory.description })
@WithSeries(memory.series)
@AllFields('viewer')
export class MemoryMetrics extends ScopedMetrics {}

@ObjectType({ description: gpu.description })
@WithSeries(gpu.series)
@AllFields('viewer')
export class GpuMetrics extends ScopedMetrics {}

@ObjectType({ description: status.description })
@WithSeries(status.series)
@AllFields('viewer')
export class StatusMetrics extends ScopedMetrics {}

@ObjectType({ description: 'The traffic of one network interface.' })
@WithSeries(network.measured)
@AllFields('viewer')
class InterfaceMetrics extends ScopedMetrics {
  @Field({ description: 'The name that the kubelet reports, such as eth0.' })
  readonly name: string;

  @Field({ description: "Whether it is part of the component's total." })
  readonly counted: boolean;

  constructor(scope: SeriesScope, { name, counted }: Device) {
    super(scope);
    this.name = name;
    this.counted = counted;
  }
}

@ObjectType({ description: network.description })
@WithSeries(network.series)
@AllFields('viewer')
export class NetworkMetrics extends ScopedMetrics {
  @Field(() => [InterfaceMetrics], {
    description: 'Every interface of a node or pod in the window. Empty for totals.',
  })
  get interfaces(): Promise<InterfaceMetrics[]> {
    return this.eachDevice((scope, device) => new InterfaceMetrics(scope, device));
  }
}

@ObjectType({
  description:
    "One filesystem, as reported. For rootfs, logs and emptyDir, the capacity is that of the node's disk, so do not sum it.",
})
@WithSeries(storage.measured)
@AllFields('viewer')
class FilesystemMetrics extends ScopedMetrics<SeriesScope> {
  @Field(() => FilesystemKind, { description: 'What the filesystem is for.' })
  get kind(): FilesystemKind {
    return filesystemOf(this.scope.device).kind;
  }

  @Field(() => String, { nullable: true, description: "A volume's name in its pod." })
  get volume(): string | null {
    return filesystemOf(this.scope.device).volume;
  }

  @Field(() => String, {
    nullable: true,
    description: 'The PersistentVolumeClaim (PVC) that backs the volume, if any.',
  })
  get claim(): string | null {
    return filesystemOf(this.scope.device).claim;
  }
}

@ObjectType({ description: storage.description })
@WithSeries(storage.series)
@AllFields('viewer')
export class StorageMetrics extends ScopedMetrics {
  @Field(() => DateTimeScalar, {
    nullable: true,
    description:
      "When the disk of a node or PersistentVolumeClaim (PVC) will be full, based on the trend of the six hours before the window's end. Null if that is more than a year away, or fewer than two of those hours were measured.",
  })
  get fullAt(): Promise<number | null> | null {
    if ('seriesOf' in this.scope) return null;
    const { windowHistory, component } = this.scope;
    if (component.level !== Level.NODE && component.level !== Level.CLAIM) return null;
    return windowHistory.forecast(component).then((forecast) => forecast?.fullAt ?? null);
  }

  @Field(() => [FilesystemMetrics], {
    description:
      'Every filesystem of a node, pod, container or PersistentVolumeClaim (PVC) in the window. Empty for totals.',
  })
  get filesystems(): Promise<FilesystemMetrics[]> {
    return this.eachDevice((scope) => new FilesystemMetrics(scope));
  }
}
