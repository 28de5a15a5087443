import { Injectable } from '@nestjs/common';
import { sum } from 'es-toolkit';
import { HOURS_PER_MONTH, PricedNodes, PriceReader, type PriceList } from '#features/prices';
import type { Pool } from './pool.js';

/** Prices the nodes of a pool as they are now. */
@Injectable()
export class PoolCosts {
  private readonly lists = new WeakMap<object, Promise<PriceList>>();

  constructor(
    private readonly prices: PriceReader,
    private readonly nodes: PricedNodes,
  ) {}

  /** Returns what the pool's nodes, or some of them, cost in a month. Null if none of them has a price. */
  async monthly(
    pool: Pool,
    names: readonly string[] = pool.nodes.map(({ name }) => name),
  ): Promise<number | null> {
    const byNode = await this.byNode(pool);
    if (names.length === 0) return pool.nodes.some(({ name }) => byNode.has(name)) ? 0 : null;
    const costs = names.flatMap((name) => byNode.get(name) ?? []);
    return costs.length > 0 ? sum(costs) : null;
  }

  async countUnpriced(pool: Pool): Promise<number> {
    const byNode = await this.byNode(pool);
    return pool.nodes.filter(({ name }) => !byNode.has(name)).length;
  }

  /** Returns the monthly cost of each of the cluster's nodes that has a price. Its pools share the result. */
  private byNode({ request, history }: Pool): Promise<Map<string, number>> {
    return history.memoize(['node costs'], async () => {
      const costs = new Map<string, number>();
      const list = await this.listFor(request);
      if (list.isEmpty) return costs;
      for (const [name, node] of await this.nodes.present(history.cluster, history.now)) {
        // A virtual node has no size, and its pods pay for themselves.
        const hourly = node.size.cores > 0 ? list.nodeHourAt(history.cluster.id, node, history.now) : null;
        if (hourly !== null) costs.set(name, hourly * HOURS_PER_MONTH);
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
