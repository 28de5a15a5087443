import type { PricedNode, PriceList } from '#features/prices';
import type { ContainerEvidence } from './evidence/evidence.js';

/** What a core and a GiB of one replica cost for an hour. */
export interface ReplicaRates {
  coreHour: number;
  gibHour: number;
}

/**
 * Returns a lookup of the mean rates of a container's replicas at a time, by the nodes that they run on. It gives null
 * if none of their nodes has a price.
 */
export function replicaRates(
  prices: PriceList,
  clusterId: number,
  nodes: ReadonlyMap<string, PricedNode | null>,
  time: number,
): (container: ContainerEvidence) => ReplicaRates | null {
  const byNode = new Map([...nodes].map(([name, node]) => [name, prices.ratesAt(clusterId, node, time)]));
  return ({ nodes: names }) => {
    let [isPriced, coreHour, gibHour] = [false, 0, 0];
    for (const name of names) {
      const rates = byNode.get(name);
      isPriced ||= typeof rates?.coreHour === 'number';
      // As in usage reports, a replica on a node without a price costs nothing.
      coreHour += rates?.coreHour ?? 0;
      gibHour += rates?.gibHour ?? 0;
    }
    return isPriced ? { coreHour: coreHour / names.length, gibHour: gibHour / names.length } : null;
  };
}
