import { clockOf } from '../history/clock.js';
import { headline } from '../history/figures.js';
import type { FleetCluster } from './fleet-query.js';

export type Capacity = Record<'used' | 'requested' | 'allocatable', number | null>;

/** Added up over the clusters that have a figure. Null where none has. */
export function capacityOf(clusters: FleetCluster[], resource: 'cpu' | 'memory', past: boolean): Capacity {
  function sum(part: keyof Capacity): number | null {
    const known = clusters
      .map((cluster) => headline(cluster.totals?.[resource][part], clockOf(cluster), past))
      .filter((amount) => amount !== null);
    return known.length > 0 ? known.reduce((total, amount) => total + amount) : null;
  }
  return { used: sum('used'), requested: sum('requested'), allocatable: sum('allocatable') };
}

export function sharesOf({ used, requested, allocatable }: Capacity): Omit<Capacity, 'allocatable'> {
  const share = (amount: number | null): number | null =>
    amount !== null && allocatable ? amount / allocatable : null;
  return { used: share(used), requested: share(requested) };
}
