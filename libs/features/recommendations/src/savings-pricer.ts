import { Injectable } from '@nestjs/common';
import { meanBy, uniq } from 'es-toolkit';
import type { Span } from '#core/storage';
import { PricedNodes, type PriceList } from '#features/prices';
import type { ContainerEvidence } from './evidence/evidence.js';

/** What a core and a GiB of one replica cost for an hour. */
export interface ReplicaRates {
  coreHour: number;
  gibHour: number;
}

/** Prices the resources of containers by the nodes that they run on. */
@Injectable()
export class SavingsPricer {
  constructor(private readonly nodes: PricedNodes) {}

  /**
   * Returns a lookup of the mean rates of a container's replicas, at the end of the span. It gives null if none of
   * their nodes has a price.
   */
  async open(
    prices: PriceList,
    clusterId: number,
    containers: readonly ContainerEvidence[],
    span: Span,
  ): Promise<(container: ContainerEvidence) => ReplicaRates | null> {
    if (prices.isEmpty || containers.length === 0) return () => null;
    const names = uniq(containers.flatMap(({ nodes }) => nodes));
    const nodes = await this.nodes.named(clusterId, names, span);
    const ratesOn = (name: string) => prices.ratesAt(clusterId, nodes.get(name) ?? null, span.end - 1);
    const byNode = new Map(names.map((name) => [name, ratesOn(name)]));
    return (container) => {
      const rates = container.nodes.flatMap((name) => byNode.get(name) ?? []);
      if (rates.every(({ coreHour }) => coreHour === null)) return null;
      // As in usage reports, a replica on a node without a price costs nothing.
      return {
        coreHour: meanBy(rates, ({ coreHour }) => coreHour ?? 0),
        gibHour: meanBy(rates, ({ gibHour }) => gibHour ?? 0),
      };
    };
  }
}
