import { collectionTimesOf } from '../history/collection-times.js';
import { summaryValue, type Summary } from '../history/statistics.js';
import type { FleetCluster } from './fleet-query.js';

export type Capacity = Record<'used' | 'requested' | 'allocatable', number | null>;

/** Sums the capacity of the clusters that have a value. An amount is null if no cluster has one, as is GPU usage. */
export function capacityOf(
  clusters: FleetCluster[],
  resource: 'cpu' | 'memory' | 'gpu',
  past: boolean,
): Capacity {
  const seriesOf = ({ totals }: FleetCluster): Partial<Record<keyof Capacity, Summary>> =>
    totals?.[resource] ?? {};
  function sum(part: keyof Capacity): number | null {
    const known = clusters
      .map((cluster) => summaryValue(seriesOf(cluster)[part], collectionTimesOf(cluster), past))
      .filter((amount) => amount !== null);
    return known.length > 0 ? known.reduce((total, amount) => total + amount) : null;
  }
  return { used: sum('used'), requested: sum('requested'), allocatable: sum('allocatable') };
}

export function fractionsOfAllocatable({
  used,
  requested,
  allocatable,
}: Capacity): Omit<Capacity, 'allocatable'> {
  const share = (amount: number | null): number | null =>
    amount !== null && allocatable ? amount / allocatable : null;
  return { used: share(used), requested: share(requested) };
}
