import { Injectable } from '@nestjs/common';
import type { Cluster } from '#core/clusters';
import { cpu, gpu, Level, memory, type Resource } from '#core/processing';
import {
  Calendar,
  Catalog,
  floorTo,
  Statistic,
  TotalReader,
  type ComponentEntity,
  type Span,
} from '#core/storage';
import { DAY_MS } from '#platform/config';
import type { PricedNode } from './price-list.js';

/** Reads what the price of a node depends on. */
@Injectable()
export class PricedNodes {
  constructor(
    private readonly calendar: Calendar,
    private readonly totals: TotalReader,
    private readonly catalog: Catalog,
  ) {}

  /** Returns the nodes that a cluster has now. One that has not been read today or yesterday has no size. */
  async present(cluster: Cluster, now: number): Promise<Map<string, PricedNode>> {
    const alive = await this.catalog.inNameOrder(
      { cluster, level: Level.NODE, alive: true },
      Number.MAX_SAFE_INTEGER,
    );
    return this.read(cluster.id, alive, { start: floorTo(now - DAY_MS, DAY_MS), end: now + 1 });
  }

  /** Returns the nodes by name, with their newest labels and the most that they had allocatable in the span. */
  async read(
    clusterId: number,
    nodes: readonly ComponentEntity[],
    span: Span,
  ): Promise<Map<string, PricedNode>> {
    const storedForms = await this.calendar.storedForms(clusterId, span);
    const most = async (resource: Resource, name: string) => {
      const source = { clusterId, resource, storedForms };
      const [totals] = await this.totals.read(
        source,
        span,
        nodes,
        [resource.seriesField(name)],
        Statistic.MAX,
      );
      return (id: number): number => totals?.of(id)?.get(Statistic.MAX) ?? 0;
    };
    const [cores, bytes, gpus] = await Promise.all([
      most(cpu, 'allocatableCores'),
      most(memory, 'allocatableBytes'),
      most(gpu, 'allocatableGpus'),
    ]);
    return new Map(
      nodes.map(({ id, name, labels }) => [
        name,
        { labels: labels ?? {}, size: { cores: cores(id), gib: bytes(id) / 2 ** 30, gpus: gpus(id) } },
      ]),
    );
  }
}
