import { Injectable } from '@nestjs/common';
import { sum } from 'es-toolkit';
import { cpu, gpu, memory, type Resource } from '#core/processing';
import { Statistic } from '#core/storage';
import { HOURS_PER_MONTH, PriceReader, type PriceList } from '#features/prices';
import { GIB } from '#platform/common';
import type { Pool } from './pool.js';

/** Prices the nodes of a pool as they are now. */
@Injectable()
export class PoolCosts {
  private readonly lists = new WeakMap<object, Promise<PriceList>>();

  constructor(private readonly prices: PriceReader) {}

  /** Returns what some nodes of the pool cost in a month. Null unless a node of the pool has a price. */
  async monthly(pool: Pool, names: readonly string[]): Promise<number | null> {
    const costs = await this.byNode(pool);
    return costs.size === 0 ? null : sum(names.map((name) => costs.get(name) ?? 0));
  }

  async countUnpriced(pool: Pool): Promise<number> {
    return pool.nodes.length - (await this.byNode(pool)).size;
  }

  /** Returns the monthly cost of each node that has a price and was read in the last hour. */
  private byNode({ request, history, name, nodes }: Pool): Promise<Map<string, number>> {
    return history.memoize(['node costs', name], async () => {
      const costs = new Map<string, number>();
      const list = await this.listFor(request);
      if (list.isEmpty) return costs;
      const lastHour = await history.inWindow({});
      const latest = async (resource: Resource, field: string) => {
        const request = { components: nodes, field: resource.seriesField(field) };
        return (await lastHour.columns[resource.name](request)).map(({ whole }) =>
          whole.get(Statistic.LATEST),
        );
      };
      const [cores, bytes, gpus] = await Promise.all([
        latest(cpu, 'allocatableCores'),
        latest(memory, 'allocatableBytes'),
        latest(gpu, 'allocatableGpus'),
      ]);
      for (const [index, node] of nodes.entries()) {
        const size = { cores: cores[index] ?? 0, gib: (bytes[index] ?? 0) / GIB, gpus: gpus[index] ?? 0 };
        // A virtual node has no size, and its pods pay for themselves.
        if (size.cores === 0) continue;
        const hourly = list.nodeHourAt(history.cluster.id, { labels: node.labels ?? {}, size }, history.now);
        if (hourly !== null) costs.set(node.name, hourly * HOURS_PER_MONTH);
      }
      return costs;
    });
  }

  private listFor(request: object): Promise<PriceList> {
    const list = this.lists.get(request) ?? this.prices.load();
    this.lists.set(request, list);
    return list;
  }
}
