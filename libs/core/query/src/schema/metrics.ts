import { Field, ObjectType } from '@nestjs/graphql';
import { cpu, gpu, Level, memory, network, status, storage, WHOLE, type Resource } from '#core/processing';
import { AllFields, CostWeight, LocatedBy, PageOf } from '#platform/api';
import type { Listing } from '../history/page-columns.js';
import type { WindowHistory } from '../history/window-history.js';
import { Component } from './component.js';
import { Remainder } from './remainder.js';
import {
  CpuMetrics,
  GpuMetrics,
  MemoryMetrics,
  NetworkMetrics,
  StatusMetrics,
  StorageMetrics,
} from './resource-metrics.js';
import type { SeriesScope } from './series.js';
import { Window } from './window.js';

@ObjectType({ description: "One component's history over one window." })
@AllFields('viewer')
@LocatedBy(({ component }: Metrics) => component)
@CostWeight(10)
export class Metrics {
  @Field(() => Component, { description: 'The component that was measured.' })
  readonly component: Component;

  constructor(
    component: Component,
    private readonly windowHistory: WindowHistory,
  ) {
    this.component = component;
  }

  @Field(() => Window, { description: 'The time axis of its series.' })
  get window(): Window {
    return new Window(this.windowHistory);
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
      'Network traffic. Null for containers, PersistentVolumeClaims (PVCs) and host-network pods, which have no traffic of their own.',
  })
  get network(): NetworkMetrics | null {
    const { level, hostNetwork } = this.component.stored;
    if (hostNetwork || level === Level.CONTAINER || level === Level.CLAIM) return null;
    return new NetworkMetrics(this.scope(network));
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

  @Field(() => StatusMetrics, { description: 'Restarts, and numbers of ready, pending and desired pods.' })
  get status(): StatusMetrics {
    return new StatusMetrics(this.scope(status));
  }

  private scope(resource: Resource): SeriesScope {
    return { windowHistory: this.windowHistory, component: this.component.stored, resource, device: WHOLE };
  }
}

@ObjectType({ description: 'A page of histories that share one window.' })
@AllFields('viewer')
export class MetricsPage extends PageOf(Metrics) {
  @Field(() => Window, { description: 'The time axis of every item, on this page and the later ones.' })
  window!: Window;

  @Field(() => Remainder, {
    nullable: true,
    description:
      'The sum of the ranked metric over every match that is not on this page. Null unless rankBy names a metric that can be summed, such as cores or bytes used.',
  })
  others?: Remainder | null;

  listing!: Listing;
}
